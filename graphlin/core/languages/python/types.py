"""Walks Python's type parameters, and narrows a variable's type after `isinstance`."""

import builtins
import re

from tree_sitter import Node

from graphlin.core.extract.scopes import Narrowing
from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import MODULE, Expression, Result, TypeArgument
from graphlin.core.languages.python.expressions import PythonExpressionWalker, any_of

BUILTINS = frozenset(vars(builtins))
_WORD = re.compile(r"\w+")
_LISTS_THEM = re.compile(r"\b(?:Generic|Protocol)\[([^]]*)")
_MAKES_A_TYPE = re.compile(
    r"(\w+\.)?((NewType|TypeAliasType|TypedDict|NamedTuple|namedtuple|(Int|Str)?Enum)\(|"
    r"(Union|Optional|Literal|Annotated|Callable|Awaitable|Iterable|Sequence|Mapping|(?i:list|dict|set|tuple|type))\[)"
)
_CLASS = r"(\w+\.)*([A-Z](?=\w*[a-z])\w*+|int|str|float|bool|bytes|list|dict)(\[[^|]*\])?"
_UNION = re.compile(rf"\(?\s*{_CLASS}(\s*\|\s*{_CLASS})++\s*\)?")


class PythonTypeWalker(PythonExpressionWalker):
    """A base class of the Python walker, which tracks type parameters and what `isinstance` says of a variable."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._type_variables: dict[str, Expression | None] = {}
        """Each with its bound."""

    def note_type_variable(self, target: Node, value: Expression | None) -> None:
        if type(value) is Result and (call := self.calls[value.call]).name == "TypeVar":
            self._type_variables[self.text(target)] = (
                None if self.type_parameters else (call.keywords or {}).get("bound")
            )

    def is_type_variable(self, target: Node) -> bool:
        return self.text(target) in self._type_variables

    def add_type_parameters(self, node: Node) -> list[TypeArgument]:
        """Bring the type parameters of a class or function, such as `T` in `def f[T]`, into scope."""
        bounds: dict[str, Expression | None] = {}
        outer, self.type_parameters = self.type_parameters, {}  # A bound is never generic.
        for child in parts(node.child_by_field_name("type_parameters")):
            constrained = child.named_children[0].named_children[1:] if child.named_child_count else []
            bounds[self.text(child).partition(":")[0].strip("* ")] = any_of(*map(self.visit, constrained))
        self.type_parameters = outer
        if self._type_variables and not bounds:
            header = " ".join(self.field_text(node, part) for part in ("superclasses", "parameters", "return_type"))
            listed = _LISTS_THEM.search(header) if node.type == "class_definition" else None
            names = (each for each in _WORD.findall(listed[1] if listed else header) if each in self._type_variables)
            bounds = {name: self._type_variables[name] for name in names if name not in self.type_parameters}
        added = {name: TypeArgument(MODULE, position, bound) for position, (name, bound) in enumerate(bounds.items())}
        if added:
            self.type_parameters = self.type_parameters | added
        return list(added.values())

    def narrow(self, condition: Node | None, holds: bool = True) -> list[Narrowing]:
        """Treat `x` as a `C` where a condition implies `isinstance(x, C)`. `holds` is False for the `else` branch."""
        if condition is None or self.owner == MODULE or "isinstance(" not in self.text(condition):
            return []
        kind, operands = condition.type, parts(condition)
        if kind in ("parenthesized_expression", "not_operator"):
            return self.narrow(operands[0], holds == (kind != "not_operator"))
        if kind == "boolean_operator" and self.field_text(condition, "operator") == ("and" if holds else "or"):
            return [each for operand in operands for each in self.narrow(operand, holds)]
        arguments = parts(operands[-1]) if kind == "call" and self.text(operands[0]) == "isinstance" else []
        if not holds or len(arguments) != 2 or (name := self.text(arguments[0])) in ("self", "cls"):
            return []
        variable, classes = self.scopes.local(name), _alternatives(arguments[1])
        if variable is None or not all(self._may_be_own_class(each) for each in classes):
            return []
        binding = self.binding(self.scopes.use(name), condition, any_of(*map(self.visit, classes)))
        return [self.scopes.narrow(variable, binding)]

    def _may_be_own_class(self, node: Node) -> bool:
        written = self.text(node)
        return written.replace(".", "").isidentifier() and written not in BUILTINS


def is_named_type(annotation: str, value: str) -> bool:
    """Whether an assignment, going by its text, names a type, as `NewType(…)`, `Union[A, B]` and `A | B` do."""
    return annotation.endswith("TypeAlias") or bool(_MAKES_A_TYPE.match(value) or _UNION.fullmatch(value))


def _alternatives(classes: Node) -> list[Node]:
    if classes.type not in ("tuple", "binary_operator", "parenthesized_expression"):
        return [classes]
    return [each for child in parts(classes) for each in _alternatives(child)]
