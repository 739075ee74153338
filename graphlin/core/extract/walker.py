"""The base of each language's walk over its syntax tree: it keeps the tables that become the file's facts."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from itertools import filterfalse
from operator import attrgetter
from typing import Any, ClassVar, TypeVar

from msgspec.structs import replace
from tree_sitter import Node

from graphlin.core.extract.closures import add_earlier_values
from graphlin.core.extract.flows import trace_calls
from graphlin.core.extract.labels import Label, label_of
from graphlin.core.extract.loops import is_endless
from graphlin.core.extract.overrides import override_keys
from graphlin.core.extract.path_tests import PathTests
from graphlin.core.extract.request_tests import add_request_tests
from graphlin.core.extract.scopes import Scope, Scopes
from graphlin.core.extract.uses import TableSizes, UseTable
from graphlin.core.facts.expressions import (
    KEYED,
    MODULE,
    Argument,
    Attribute,
    Defined,
    Either,
    Expression,
    Imported,
    Index,
    Items,
    Name,
    Number,
    Record,
    Result,
    Spread,
    Template,
    Text,
    record_key,
)
from graphlin.core.facts.file import (
    AttributeStore,
    Binding,
    Call,
    CallKind,
    Constant,
    Definition,
    FileFacts,
    Import,
    Parameter,
    Trait,
    UseKind,
    interface_key,
    store_key,
)
from graphlin.core.privacy import redact_name
from graphlin.core.snippets import digest_lines, snippet_hash
from graphlin.model.graph import Kind

MAX_NAME = 300
MAX_CALL_LINES = 12
MAX_NUMBER = 65535
MAX_COPIED = 64
"""A list or statement that grows in steps is copied up to this length. Past it, each step refers to the one before."""
MAX_STRING = 20_000
"""A longer string is no name and no address, so its text is kept only if it may be SQL."""
_LONG_CHAIN = 30
_ESCAPE = re.compile(r"\\([nrt\n\"'`\\/])")
_STATEMENT = re.compile(r"\s*(select|insert|update|delete|with|create|merge)\s", re.IGNORECASE)

_MAY_BE_CODE = frozenset({Name, Attribute, Defined, Either, Result})
_is_comment = attrgetter("is_extra")

Used = TypeVar("Used", bound=Expression | None)
Segments = Sequence[str | Expression | None]
Handler = Callable[[Any, Node], Expression | None]


class Walker:
    """Walks one file's syntax tree and collects its facts.

    A language's subclass has a method `on_<type>` for each type of syntax node that matters, which returns the node's
    value if any. Other nodes are walked through.

    The source is not redacted. So a string's text goes only into a `Text`, a `Template` or a `Record`'s keys, which are
    never stored, or else through `redact_name`.
    """

    # CPython looks up methods far more slowly on an object with 30 attributes or more outside its slots.
    __slots__ = (
        "__dict__",
        "_characters",
        "_handlers_by_id",
        "bindings",
        "calls",
        "definitions",
        "imports",
        "in_type",
        "scopes",
        "use_table",
    )

    hoisting: ClassVar[bool] = False
    """Whether a local variable's scope includes the code above its declaration."""
    ignored: ClassVar[frozenset[str]] = frozenset()
    """Types of node that are not walked at all."""
    call_type: ClassVar[str] = "call_expression"
    """The type of node for a call."""
    _handlers: ClassVar[dict[str, Handler]]

    def __init_subclass__(cls) -> None:
        handlers = {name[3:]: getattr(cls, name) for name in dir(cls) if name.startswith("on_")}
        cls._handlers = dict.fromkeys((*cls.ignored, "ERROR", "comment"), _ignore) | handlers
        if cls.call_type in handlers:
            cls._handlers[cls.call_type] = _for_long_chains(handlers[cls.call_type])

    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.scopes = Scopes(self.hoisting)
        self.definitions: list[Definition] = []
        self.bindings: list[Binding] = []
        self.calls: list[Call] = []
        self.imports: list[Import] = []
        self.use_table = UseTable(self.definitions, self.bindings, self.calls)
        self.in_type = False
        """Whether the node being visited is part of a type, such as an annotation."""
        self.stores: dict[str, tuple[AttributeStore, ...]] = {}
        self.provides: list[tuple[str, str]] = []
        self.namespace = ""
        self._characters = source.decode("latin-1")  # One character a byte, so that byte offsets index it.
        self._is_plain = source.isascii()
        self._handlers_by_id: dict[int, Handler | None] = {}
        self._signatures: dict[int, str] = {}
        self._lambdas: Counter[int] = Counter()
        self._own_names: dict[int, str | Label | None] = {}
        """What each definition adds to its parent's name on the map. None stands for a number."""
        self._visited_early: dict[int, Expression | None] = {}

    # Walking

    def visit(self, node: Node | None) -> Expression | None:
        if node is None:
            return None
        try:
            handler = self._handlers_by_id[node.kind_id]  # Twice as fast as by `type`, which makes a string.
        except KeyError:
            handler = self._handlers_by_id[node.kind_id] = self._handlers.get(node.type)
        if handler is not None:
            return handler(self, node)
        for child in node.named_children:
            self.visit(child)
        return None

    def note_loop(self, loop: Node, condition: str = "") -> None:
        """Mark the function being walked if this loop of its is endless."""
        if self.owner != MODULE and is_endless(loop, condition, self.text):
            self.definitions[self.owner].traits |= Trait.ENDLESS

    def field(self, node: Node, name: str) -> Expression | None:
        child = node.child_by_field_name(name)
        return None if child is None else self.visit(child)

    def visit_children(self, node: Node) -> Expression | None:
        """Visit a node's children and give the last one's value, which is what parentheses and the like stand for."""
        value = None
        for child in node.named_children:
            if not child.is_extra:
                value = self.visit(child)
        return value

    def visit_block(self, node: Node) -> Expression | None:
        self.scopes.open()
        value = self.visit_children(node)
        self.scopes.close()
        return value

    def branch(self, arms: Iterable[Node | None], exhaustive: bool = False) -> None:
        self.scopes.branch(arms, self.visit, exhaustive)

    # Text

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        piece = self._characters[node.start_byte : node.end_byte]
        return piece if self._is_plain or piece.isascii() else _decoded(piece)

    def between(self, start: int, end: int) -> str:
        piece = self._characters[start:end]
        return piece if piece.isascii() else _decoded(piece)

    def field_text(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def string(self, segments: Segments) -> Expression:
        """The expression for a string made of source text and interpolated values."""
        if len(segments) == 1 and type(text := segments[0]) is str and "\\" not in text:  # As most are.
            return Text(text if len(text) <= MAX_STRING or _may_be_sql(text) else None)
        return self._joined([_ESCAPE.sub(_unescape, each) if isinstance(each, str) else each for each in segments])

    def _joined(self, segments: Segments) -> Expression:
        pieces = [""]
        holes: list[Expression | None] = []
        for segment in segments:
            if isinstance(segment, str):
                pieces[-1] += segment
            else:
                holes.append(segment)
                pieces.append("")
        if sum(map(len, pieces)) > MAX_STRING and not _may_be_sql(pieces[0]):
            return Text(None)
        return Template(tuple(pieces), tuple(holes)) if holes else Text(pieces[0])

    def concatenation(self, values: Sequence[Expression | None]) -> Expression | None:
        """The expression for `a + b + …`, where the values may be strings."""
        if all(value is None or type(value) is Number for value in values):
            return None
        return self._statement(values) or Template(("",) * (len(values) + 1), tuple(values))

    def _statement(self, values: Sequence[Expression | None]) -> Expression | None:
        """Join an SQL statement that is written in pieces, so that it can be told by its first word."""
        first = values[0]
        start = _segments(self.value_of(first.name) if type(first) is Name else first)
        if len(start) > 4 * MAX_COPIED or not isinstance(start[0], str) or not _STATEMENT.match(start[0]):
            return None
        return self._joined([*start, *(each for value in values[1:] for each in _segments(value))])

    def key(self, expression: Expression | None) -> str | None:
        """The dictionary key that an expression stands for, as in `d["a"]`, if it is a constant string or number."""
        if type(expression) is Name:
            expression = self.value_of(expression.name)
        return (
            record_key(expression.value)
            if isinstance(expression, (Text, Number)) and expression.value is not None
            else None
        )

    def number(self, node: Node) -> Expression | None:
        digits = self.text(node)
        return Number(int(digits)) if len(digits) < 6 and digits.isdecimal() and int(digits) <= MAX_NUMBER else None

    def true(self, node: Node) -> Expression:
        """Record `true` as 1, so that a library's option can be seen to be on. `false` says nothing."""
        return Number(1)

    # Variables

    @property
    def owner(self) -> int:
        return self.scopes.current.owner

    def use(self, node: Node) -> Expression | None:
        return self.scopes.use(self.text(node))

    def binding(
        self, value: Expression | None, at: Node, declared: Expression | None = None, decorators: tuple[int, ...] = ()
    ) -> int:
        owner, line = self.scopes.current.owner, at.start_point[0] + 1
        self.bindings.append(Binding(value, declared, owner, line, decorators, is_conditional=self.scopes.is_in_branch))
        return len(self.bindings) - 1

    def hold(self, value: Expression | None, at: Node, declared: Expression | None = None) -> Name:
        """Store a value in a hidden temporary variable, so that it can be used twice or given a type."""
        return Name("", self.owner, (self.binding(value, at, declared),))

    def declare(
        self,
        name: str,
        value: Expression | None,
        at: Node,
        declared: Expression | None = None,
        *,
        hoisted: bool = False,
        scope: Scope | None = None,
    ) -> None:
        binding = self.binding(value, at, declared)
        self.scopes.declare(name, binding, declared, hoisted, scope or self.scopes.current)

    def assign(self, name: str, value: Expression | None, at: Node) -> None:
        """Give a new value to a variable that was declared elsewhere."""
        variable = self.scopes.local(name)
        if variable is None:
            self.assign_outer(name, value, at)
            return
        earlier = self.bindings[variable.reaching[-1]].constant if variable.reaching else None
        self.scopes.assign(variable, index := self.binding(value, at, variable.declared))
        if earlier and not earlier.may_be_alias:
            constant = self.bindings[index].constant = replace(earlier, calls=(), functions=())
            self.use_table.extend_constant(index, constant, at)

    def assign_outer(self, name: str, value: Expression | None, at: Node) -> None:
        """Give a new value to a variable of the code around this function. If that is a constant, this uses it."""
        self.scopes.assign_outer(name, self.binding(value, at))
        if (
            (variable := self.scopes.visible(name))
            and variable.reaching
            and self.bindings[variable.reaching[-1]].constant
        ):
            self.note_use(Name(name, self.owner, variable.reaching[-1:]), at)

    def set_item(self, base: Expression | None, key: str | None, value: Expression | None, at: Node) -> None:
        """Record `base[key] = value`, where the base is a variable that holds a literal, or an item of one."""
        if type(base) is Index and len(base.keys) == 1:
            self.set_item(base.base, self.key(base.keys[0]), Record((key,), (value,), (base,)), at)
        elif type(base) is Name:
            held = self.value_of(base.name)
            if type(held) is Record:
                self.assign(base.name, Record((key,), (value,), (base,)), at)
            elif type(held) is Items:
                replaced = tuple(value if record_key(at) == key else item for at, item in enumerate(held.items))
                is_known = held.ordered and replaced != held.items
                self.assign(base.name, Items(replaced) if is_known else Items((Spread(base), value), False), at)

    def add_item(self, base: Expression | None, value: Expression | None, at: Node) -> None:
        """Append to a variable that holds a literal list."""
        if type(base) is not Name or value is None or (variable := self.scopes.visible(base.name)) is None:
            return
        if type(held := self.value_of(base.name)) is Items and held.ordered and self.scopes.local(base.name):
            self.assign(base.name, appended(base, held, value), at)
        elif variable.reaching and all(type(self.bindings[each].value) is Items for each in variable.reaching):
            self.assign(base.name, Items((Spread(base), value), False), at)

    def add_member(self, definition: int, name: str, binding: int) -> None:
        owner = self.definitions[definition]
        if owner.members is None:
            owner.members = {}
        owner.members[name] = (*owner.members.get(name, ()), binding)

    def store(self, base: Expression | None, name: str, value: Expression | None, at: Node) -> None:
        if base is not None:
            self.stores[name] = (*self.stores.get(name, ()), AttributeStore(base, self.binding(value, at)))
        while isinstance(base, Attribute | Index):
            base = base.base
        for index in base.bindings[-1:] if type(base) is Name and self.owner == MODULE else ():
            if (constant := self.bindings[index].constant) and not constant.may_be_alias:
                self.use_table.extend_constant(index, constant, at)

    def store_item(self, base: Expression | None, key: str, value: Expression | None, at: Node) -> None:
        """Record `base["key"] = value`, to be found as the attribute `key` would be."""
        self.store(base and Index(base, (Text(key),)), KEYED, value, at)

    def value_of(self, name: str) -> Expression | None:
        """The one expression bound to `name` so far, if there is just one."""
        variable = self.scopes.visible(name)
        return self.bindings[variable.reaching[0]].value if variable and len(variable.reaching) == 1 else None

    # Uses and constants

    def note_use(self, expression: Used, at: Node, is_type: bool = False) -> Used:
        """Record that a name or an attribute is used here, and give it back. Locals and callees may be noted too."""
        if expression is not None:
            kind = UseKind.TYPE if is_type or self.in_type else UseKind.VALUE
            self.use_table.noted.append((expression, at, self.scopes.current.owner, kind))
        return expression

    def note_inline(self, value: Expression | None, at: Node) -> None:
        """If a value is a function that is written in place, as in `{ done() {} }`, let the code around it use it."""
        if type(value) is Defined and not self.definitions[value.definition].traits & (
            Trait.ANONYMOUS | Trait.GETTER | Trait.SETTER
        ):
            self.use_table.noted.append((value, at, self.owner, UseKind.INLINE))

    def visit_type(self, node: Node | None) -> Expression | None:
        """Visit a node in which every name is used only as a type."""
        outer, self.in_type = self.in_type, True
        value = self.visit(node)
        self.in_type = outer
        return value

    def sizes(self) -> TableSizes:
        return self.use_table.sizes()

    def add_constant(
        self,
        name: str,
        node: Node,
        since: TableSizes,
        until: TableSizes | None = None,
        *,
        is_type: bool = False,
        binding: int | None = None,
    ) -> None:
        """Make a binding, by default the latest, a constant or named type. Its value lies between two `sizes`."""
        kind, name = Kind.CLASS if is_type else Kind.CONSTANT, self._dotted(name, self.owner)
        constant = Constant(kind, name, self.owner, line_of(node), end_line_of(node))
        self.use_table.add_constant(
            len(self.bindings) - 1 if binding is None else binding, constant, since, until or self.sizes()
        )

    # Calls and imports

    def call(
        self,
        node: Node,
        callee: Expression | None,
        arguments: Sequence[Expression | None] = (),
        keywords: dict[str, Expression | None] | None = None,
        *,
        kind: int = CallKind.PLAIN,
        name: Node | None = None,
        type_arguments: Sequence[Expression | None] = (),
    ) -> Result:
        """Record a call, and give an expression for its result. Its evidence starts at `name`, the callee's name."""
        start, end = (name or node).start_point[0] + 1, end_line_of(node)
        end = end if start <= end < start + MAX_CALL_LINES else start
        called = callee.name if type(callee) is Name or type(callee) is Attribute else self.text(name)[:MAX_NAME]
        owner = self.scopes.current.owner
        self.calls.append(
            Call(callee, tuple(arguments), keywords or None, owner, start, end, kind, tuple(type_arguments), called)
        )
        return Result(len(self.calls) - 1)

    def run_on_access(self, function: Defined, name: str, at: Node) -> Result:
        """The value of a member whose reading or setting runs a function that is not itself declared as a getter."""
        result = self.call(at, function, kind=CallKind.IMPLICIT)
        self.calls[result.call].name = redact_name(name, may_be_generated=True)
        return result

    def credit_calls(self, first: int, bearer: int) -> None:
        """Give a definition the calls in its decorators or signature: this scope's, from the one numbered `first`."""
        for call in self.calls[first:]:
            if call.owner == self.scopes.current.owner:
                call.bearer = bearer

    def add_import(
        self, node: Node, specifier: str, member: str | None = None, *, wildcard: bool = False, style: str = ""
    ) -> Imported:
        specifier = redact_name(specifier, may_be_generated=True)
        self.imports.append(Import(specifier[:MAX_NAME], member, line_of(node), end_line_of(node), wildcard, style))
        return Imported(len(self.imports) - 1)

    # Definitions

    def define(self, node: Node, name: str | None, traits: int = 0, *, parent: int | None = None) -> int:
        """Record a class or function, and give its index. An anonymous one gets a name such as `<lambda1>`."""
        parent = self.owner if parent is None else parent
        if name:
            name = self._own_names[len(self.definitions)] = redact_name(name, may_be_generated=True)
        else:
            self._lambdas[parent] += 1
            name, traits = f"<lambda{self._lambdas[parent]}>", traits | Trait.ANONYMOUS
            is_local = parent != MODULE and not self.definitions[parent].traits & Trait.CLASS
            self._own_names[len(self.definitions)] = label_of(node, self.text, is_local=is_local)
        name = self._dotted(name, parent)
        self.use_table.move(node, self.owner, len(self.definitions))
        self.definitions.append(Definition(name, name, traits, parent, line_of(node), end_line_of(node)))
        return len(self.definitions) - 1

    def _dotted(self, name: str, parent: int) -> str:
        outer = "" if parent == MODULE else self.definitions[parent].name
        return _name_within(outer, redact_name(name, may_be_generated=True))

    def enter(self, definition: int) -> None:
        self.scopes.open(definition, is_class=bool(self.definitions[definition].traits & Trait.CLASS))

    def leave(self) -> None:
        scope = self.scopes.close()
        if scope.is_class:
            for name, variable in scope.variables.items():
                for binding in variable.reaching:
                    self.add_member(scope.owner, name, binding)

    def offer_interface(self, index: int) -> None:
        """List an interface that a class may fit without naming it. A lone `close()` says too little."""
        interface = self.definitions[index]
        values = ((name, self.bindings[at[0]].value) for name, at in (interface.members or {}).items())
        functions = {
            name: self.definitions[it.definition] for name, it in values if type(it) is Defined and name.isidentifier()
        }
        methods = {name: it for name, it in functions.items() if not it.traits & (Trait.GETTER | Trait.SETTER)}
        name = max(methods, key=len, default="")
        is_telling = len(methods) > 1 or (name and methods[name].parameters and not name.startswith("__"))
        if is_telling and interface.parent == MODULE:
            self.provides.append((interface_key(name), "\t".join((self.path, interface.name, *methods))))

    def add_parameter(self, parameter: Parameter, at: Node) -> Argument:
        """Add a parameter to the function being walked, and declare it as a variable if it has a name."""
        function = self.definitions[self.owner]
        argument = Argument(self.owner, len(function.parameters))
        function.parameters += (parameter,)
        if parameter.name:
            self.declare(parameter.name, argument, at)
        return argument

    def set_signature(self, definition: int, signature: str) -> None:
        """Note a method's signature, such as its parameter types, so that each overload gets an id of its own."""
        self._signatures[definition] = "".join(signature.split())

    def add_return(self, value: Expression | None) -> None:
        if value is not None and self.owner != MODULE:
            self.definitions[self.owner].returns += (value,)

    # The result

    def exports(self) -> dict[str, tuple[int, ...]]:
        """The names that other files can reach, with their bindings. By default that is every top-level name."""
        return {name: variable.final for name, variable in self.scopes.module.variables.items()}

    def top_level(self, root: Node) -> None:
        for child in root.named_children:
            self.visit(child)

    def facts(self, root: Node, blank: FileFacts) -> FileFacts:
        self.top_level(root)
        add_earlier_values(self.scopes.finish(), self.definitions, self.bindings, self.calls)
        self._assign_labels(blank.digests)
        self._assign_keys()
        trace_calls(self.definitions, self.bindings, self.calls)
        paths = PathTests(self._characters, self._top_level_name)
        add_request_tests(root, self._characters, paths, self.definitions, self.calls)
        exports = self.exports()
        for name, stores in self.stores.items():
            if name != KEYED and any(type(self.bindings[each.binding].value) in _MAY_BE_CODE for each in stores):
                self.provides.append((store_key(name), self.path))
        self.provides += ((key, self.path) for key in override_keys(self.definitions, self.bindings, self.calls))
        return replace(
            blank,
            namespace=self.namespace,
            definitions=tuple(self.definitions),
            bindings=tuple(self.bindings),
            calls=tuple(self.calls),
            uses=self.use_table.finish(),
            imports=tuple(self.imports),
            exports=exports,
            stores=self.stores,
            provides=(*blank.provides, *self.provides, *self.use_table.members()),
        )

    def _top_level_name(self, name: str) -> Name:
        variable = self.scopes.module.variables.get(name)
        return Name(name, MODULE, variable.final if variable else ())

    def _assign_labels(self, digests: bytes) -> None:
        """Give anonymous functions, and what is in them, their names on the map. Those with one name are numbered."""
        if not self._lambdas:
            return
        own_names, numbers = self._own_names, Counter[int]()
        taken = Counter({(self.definitions[at].parent, own): 1 for at, own in own_names.items() if type(own) is str})
        for index, own in own_names.items():
            definition, order = self.definitions[index], ""
            if type(own) is Label and not (own.quotes and self._is_redacted(own.quotes, digests)):
                definition.traits |= Trait.BOUND if own.is_wrapped_variable and definition.parent == MODULE else 0
                own = redact_name(own.text, may_be_generated=True)
                taken[definition.parent, own] += 1
                order = f"~{count}" if (count := taken[definition.parent, own]) > 1 else ""
            elif type(own) is not str:
                numbers[definition.parent] += 1
                own = f"<lambda{numbers[definition.parent]}>"
            outer = None if definition.parent == MODULE else self.definitions[definition.parent]
            label = _name_within(outer.label or outer.name if outer else "", own)
            definition.label = "" if label == definition.name else label
            definition.key = _name_within(outer.key if outer else "", own + order)

    def _is_redacted(self, literal: Node, digests: bytes) -> bool:
        """Whether the lines of a string literal hold a secret, going by the `digests` of the redacted file."""
        start, end = literal.start_byte - literal.start_point[1], self._characters.find("\n", literal.end_byte)
        lines = self._characters[start : end if end >= 0 else None].encode("latin-1")
        first, count = line_of(literal), lines.count(b"\n") + 1
        return snippet_hash(digest_lines(lines), 1, count) != snippet_hash(digests, first, first + count - 1)

    def _assign_keys(self) -> None:
        names = Counter(definition.key for definition in self.definitions)
        seen: Counter[str] = Counter()
        for index, definition in enumerate(self.definitions):
            if names[definition.key] > 1:
                signature = self._signatures.get(index) or ",".join(each.name for each in definition.parameters)
                if len(signature) > MAX_NAME // 3:
                    signature = blake2b(signature.encode(), digest_size=6).hexdigest()
                key = f"{definition.key}({signature})"
                seen[key] += 1
                definition.key = key if seen[key] == 1 else f"{key}~{seen[key]}"


def _name_within(outer: str, name: str) -> str:
    name = f"{outer}.{name}" if outer else name
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME // 2]}…{name[-MAX_NAME // 3 :]}"


def appended(variable: Expression | None, held: Items, *values: Expression | None) -> Items:
    """The list that a variable holds once some values are added to its end."""
    return (
        Items((*held.items, *values), held.ordered)
        if len(held.items) < MAX_COPIED
        else Items((Spread(variable), *values), False)
    )


def parts(node: Node | None) -> list[Node]:
    """A syntax node's named children, without comments."""
    return [] if node is None else list(filterfalse(_is_comment, node.named_children))


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def end_line_of(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else max(row, line_of(node))


def _decoded(piece: str) -> str:
    return piece.encode("latin-1").decode(errors="replace")


def _for_long_chains(on_call: Handler) -> Handler:
    """Have a long chain such as `a.b().c()` visited from its first call on, since recursion would overflow."""

    def handler(walker: Walker, node: Node) -> Expression | None:
        if node.descendant_count < 4 * _LONG_CHAIN:
            return on_call(walker, node)
        if node.id in walker._visited_early:
            return walker._visited_early.pop(node.id)
        links, inner = [], node
        while inner.descendant_count >= 4 * _LONG_CHAIN:
            links += [inner] if inner.kind_id == node.kind_id else []
            inner = inner.child(0) or inner
        for link in links[:0:-1] if len(links) > _LONG_CHAIN else ():
            walker._visited_early[link.id] = on_call(walker, link)
        return on_call(walker, node)

    return handler


def _ignore(walker: Walker, node: Node) -> None:
    return None


def _may_be_sql(text: str) -> bool:
    return any(map(_STATEMENT.match, text.split("\n", 50)))  # Comments may come first.


def _unescape(match: re.Match[str]) -> str:
    return "\n" if match[1] == "n" else " " if match[1] in "rt\n" else match[1]


def _segments(value: Expression | None) -> Segments:
    """Take a string's expression apart into its text and its interpolated values."""
    if type(value) is Template:
        return [value.pieces[0], *(each for pair in zip(value.holes, value.pieces[1:], strict=False) for each in pair)]
    return [value.value if type(value) is Text else value]
