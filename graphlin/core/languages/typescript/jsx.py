"""Walks JSX elements into facts."""

from collections.abc import Callable, Sequence
from functools import partial

from tree_sitter import Node

from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import (
    CHILDREN,
    COMPONENT,
    MODULE,
    Attribute,
    Either,
    Expression,
    Items,
    Name,
    Record,
    Spread,
)
from graphlin.core.languages.typescript.expressions import ScriptExpressionWalker
from graphlin.core.languages.typescript.names import ELEMENT

HOLDS_ELEMENT = "element"
_PLACES_CHILDREN = frozenset({"path", HOLDS_ELEMENT})


class ScriptJsxWalker(ScriptExpressionWalker):
    """A base class of the TypeScript walker, which records a JSX element as a call of its component.

    An element has a value only in a property named `element`, or below an element with that or a `path`. That is how
    pages are declared, and values for all elements would make the facts of a front end far larger.
    """

    keeps_elements = False

    def on_jsx_self_closing_element(self, node: Node) -> Expression | None:
        return self._element(node, ())

    def on_jsx_element(self, node: Node) -> Expression | None:
        opening, *inner = node.named_children
        return self._element(opening, inner)

    def keeping_elements(self, visit: Callable[[], Expression | None]) -> Expression | None:
        outer, self.keeps_elements = self.keeps_elements, True
        value = visit()
        self.keeps_elements = outer
        return value

    def _element(self, opening: Node, inner: Sequence[Node]) -> Expression | None:
        tag = opening.child_by_field_name("name")
        component, properties = None, None
        if tag is not None:
            is_built_in = tag.type != "member_expression" and not self.text(tag)[:1].isupper()
            component = None if is_built_in else self.visit(tag)
            properties = self._properties(opening, is_built_in)
            if not is_built_in or any(isinstance(value, (Name, Attribute)) for value in properties.values):
                self.call(opening, Name(ELEMENT, MODULE) if is_built_in else component, [properties], name=tag)
        if not self.keeps_elements and (properties is None or _PLACES_CHILDREN.isdisjoint(properties.keys)):
            for child in inner:
                self.visit(child)
            return None
        children = self.keeping_elements(lambda: Items(tuple(filter(None, map(self.visit, inner)))))
        if inner and component and properties:
            properties.keys, properties.values = (*properties.keys, CHILDREN), (*properties.values, children)
        # Within `Either`, the component does not count as referred to, which would double the edge of its call.
        shown = (component and Either((component,)), children)
        return placed_record(opening, (COMPONENT, CHILDREN), shown) if self.keeps_elements else None

    def _properties(self, opening: Node, is_built_in: bool) -> Record:
        keys, values, bases = [], [], []
        for child in opening.children_by_field_name("attribute"):
            given = parts(child)
            if child.type != "jsx_attribute":
                if type(spread := self.visit(child)) is Spread and spread.base is not None:
                    bases.append(spread.base)
            elif len(given) > 1 and not (is_built_in and given[1].type == "string"):
                key, written = self.text(given[0]), given[1]
                value = (
                    self.keeping_elements(partial(self.visit, written)) if key == HOLDS_ELEMENT else self.visit(written)
                )
                if not is_built_in or key.startswith("on") or key in ("ref", "action"):
                    keys.append(key)
                    values.append(value)
        return placed_record(opening, keys, values, bases)


def placed_record(
    at: Node, keys: Sequence[str | None], values: Sequence[Expression | None], bases: Sequence[Expression] = ()
) -> Record:
    row, column = at.start_point
    return Record(tuple(keys), tuple(values), tuple(bases), row + 1, column)
