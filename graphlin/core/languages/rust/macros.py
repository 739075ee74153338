"""Reads the arguments of macros and attributes, which the grammar leaves as bare tokens. No macro is expanded."""

import re
from collections.abc import Iterator

import tree_sitter_rust
from tree_sitter import Language, Node, Parser, Range

from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import Expression, Items, Template, Text, either
from graphlin.core.facts.file import CallKind
from graphlin.core.languages.rust.expressions import RustExpressionWalker
from graphlin.core.languages.rust.library import NAMING_KEYS
from graphlin.core.languages.rust.names import UNWRAP, USE, macro_key
from graphlin.core.languages.rust.types import marked
from graphlin.core.limits import Limit

GRAMMAR = Language(tree_sitter_rust.language())
NESTING = Limit(40, "levels of nesting in a macro")
_SEPARATORS = frozenset({",", ";", "=>"})
_FORMATS = frozenset({"format", "format_args"})
_STANDARD = """assert assert_eq assert_ne dbg debug_assert debug_assert_eq debug_assert_ne eprint eprintln panic print
println todo unimplemented unreachable write writeln thread_local"""
_EVALUATED = frozenset(_STANDARD.split())
_UNEVALUATED = re.compile(r"cfg|(option_)?env|file|line|module_path|stringify|compile_error|include\w*|\w*quote\w*")
_ABOUT_THE_COMPILER = re.compile(
    r"allow|cfg|cfg_attr|cold|deny|deprecated|doc|expect|forbid|ignore|inline|macro_\w+|must_use|non_exhaustive"
    r"|path|repr|should_panic|test|track_caller|warn"
)
_FIELD = re.compile(r"(?<!(?<!\{)\{)\{(\w*)(?::[^{}]*)?\}")
_CAPTURED = re.compile(r"(?<!\{)\{([A-Z][A-Z0-9_]+)[:}]")
_PATH = re.compile(r"[A-Za-z_]\w*(::\w+)*")
_IN_PATHS = frozenset({"identifier", "::", "crate", "self", "super"})
_SIMPLE = frozenset({"identifier", "self", "string_literal", "raw_string_literal", "integer_literal"})


class RustMacroWalker(RustExpressionWalker):
    """A base class of Rust's walker, which parses the arguments of macros and attributes to find the calls in them."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._source = source + b";"
        end = (source.count(b"\n") + 1, 0)
        self._semicolon = Range(end, (end[0], 1), len(source), len(source) + 1)
        """The range of a semicolon that is parsed after each macro argument, to make a statement of it."""
        self._parser = Parser(GRAMMAR)
        self._nesting = 0

    def on_macro_definition(self, node: Node) -> None:
        self.provides.append((macro_key(self.field_text(node, "name")), ""))

    def on_macro_invocation(self, node: Node) -> Expression | None:
        written, tokens = node.child_by_field_name("macro"), node.children[-1]
        name = self.text(written).rpartition("::")[2]
        if _UNEVALUATED.fullmatch(name) or tokens.type != "token_tree" or not NESTING.allows(self._nesting):
            return None
        self._nesting += 1
        pieces = list(self._split(tokens))
        if name in _EVALUATED or name.endswith("matches"):
            self._note_tokens(tokens)
        elif pieces:
            self._note_captures(tokens)
        if name in ("select", "select_biased"):
            self._select(pieces)
            pieces = []
        elif name in _EVALUATED:  # Their values go nowhere, and without brackets there is no call.
            pieces = [piece for piece in pieces if any(each.type == "token_tree" for each in piece)]
        elif self.text(tokens.children[0]) == "{" and not (block := self._parse([tokens])).has_error:
            self.visit_children(block)
            pieces = []
        arguments, keywords = self._arguments(pieces[:1] if name.endswith("matches") else pieces)
        self._nesting -= 1
        if name in _FORMATS:
            return self._formatted(arguments, keywords)
        if name == "vec":
            is_repeated = any(each.type == ";" for each in tokens.children)
            return Items(tuple(arguments[:1] if is_repeated else arguments), not is_repeated)
        if name == "concat":
            return self.concatenation(arguments)
        if name in _EVALUATED or name == "matches":
            return None
        result = self.call(node, self.visit(written), arguments, keywords, name=written)
        self.calls[-1].name = f"{name}!"
        return result

    def declares_items(self, node: Node) -> list[Node]:
        """Parse the items that are written inside a macro call, such as `cfg_if!` or `lazy_static!`."""
        if self.field_text(node, "macro").endswith("include_proto"):
            self.import_path(node, USE, "tonic", glob=True)  # So the names that it generates count as a library's.
        tokens = node.children[-1]
        inner = tokens.children[1:-1] if tokens.type == "token_tree" else []
        if not inner or _UNEVALUATED.fullmatch(self.field_text(node, "macro").rpartition("::")[2]):
            return []
        is_conditional = self.text(inner[0]) == "if"
        bodies = [each.children[1:-1] for each in inner if self.text(each)[:1] == "{"] if is_conditional else [inner]
        roots = [self._parse(body) for body in bodies if body]
        return [each for root in roots if not root.has_error for each in parts(root)]

    def annotation(self, attribute: Node) -> int | None:
        """Record an attribute as a call. Its arguments run nothing, so only names and literals are kept."""
        path, tokens = attribute.named_child(0), attribute.child_by_field_name("arguments")
        if tokens is not None and not self.text(path).endswith(("derive", "cfg", "doc")):
            self._note_tokens(tokens, is_attribute=True)
        if _ABOUT_THE_COMPILER.fullmatch(self.text(path)):
            return None
        since = self.sizes()
        arguments: list[Expression | None] = []
        keywords: dict[str, Expression | None] = {}
        for piece in self._split(tokens) if tokens else ():
            value = self.visit(piece[-1]) if piece[-1].type in _SIMPLE else None
            if len(piece) > 2 and piece[1].type == "=":
                key = self.text(piece[0])
                keywords[key] = either(keywords.get(key), value)  # A key may be repeated, for several values.
            else:
                arguments.append(value)
        result = self.call(attribute, self.visit(path), arguments, keywords, kind=CallKind.ANNOTATION)
        self.use_table.forget(since)  # A bare word, as in `#[serde(default)]`, names no function.
        self.calls[-1].name = self.text(path).rpartition("::")[2]
        return result.call

    def _note_tokens(self, tokens: Node, is_attribute: bool = False) -> None:
        """Note the types and constants among tokens that are not parsed, and the functions that an attribute names."""
        self._note_captures(tokens)
        children, path, key = tokens.children, "", ""
        for at, token in enumerate(children):
            if token.type in _IN_PATHS:
                key = key if path else self.text(children[at - 2]) * (is_attribute and children[at - 1].type == "=")
                path += self.text(token)
                continue
            is_given = key and token.type != "!" and (key in NAMING_KEYS or token.type == "token_tree")
            if _PATH.fullmatch(path) and (is_given or not path.islower()) and token.type != "=":
                self.note_path(path, children[at - 1])
            path = ""
            if token.type == "token_tree" and NESTING.allows(self._nesting):
                self._nesting += 1
                self._note_tokens(token, is_attribute)
                self._nesting -= 1
            elif token.type == "string_literal" and is_attribute and children[at - 1].type == "=":
                endings = NAMING_KEYS.get(self.text(children[at - 2]), ())
                for ending in endings if _PATH.fullmatch(written := self.text(token)[1:-1]) else ():
                    self.note_path(written + ending, token)

    def _note_captures(self, tokens: Node) -> None:
        """Note the constants in a format string, such as `"{LIMIT} at most"`."""
        for token in tokens.named_children:
            for name in _CAPTURED.findall(self.text(token)) if token.type == "string_literal" else ():
                self.note_path(name, token)

    def _arguments(self, pieces: list[list[Node]]) -> tuple[list[Expression | None], dict[str, Expression | None]]:
        arguments: list[Expression | None] = []
        keywords: dict[str, Expression | None] = {}
        for piece in pieces:
            at = next((at for at, each in enumerate(piece[:-1]) if each.type in ("=", ":", "|", "||")), 0)
            if not at or piece[at].type in ("|", "||"):
                arguments.append(self._expression(piece))
                continue
            value = self._expression(piece[at + 1 :])
            if piece[at - 1].type == "identifier":
                keywords[self.text(piece[at - 1])] = value
        return arguments, keywords

    def _select(self, pieces: list[list[Node]]) -> None:
        """Visit the arms of a `select!` macro, which have the form `pattern = future => handler`."""
        self.scopes.open()
        for piece in pieces:
            at = next((at for at, each in enumerate(piece[:-1]) if each.type == "="), 0)
            value = self._expression(piece[at + 1 :] if at else piece)
            if at:
                self.scopes.close()
                self.scopes.open()
                self._bind_tokens(piece[:at], value)
        self.scopes.close()

    def _bind_tokens(self, pattern: list[Node], value: Expression | None) -> None:
        if len(pattern) == 2 and self.text(pattern[0]) in ("Some", "Ok"):
            pattern, value = pattern[1].children[1:-1], marked(value, UNWRAP)
        for token in pattern:
            if token.type == "token_tree":
                self._bind_tokens(token.children, None)
            elif token.type == "identifier":
                self.bind(token, value if len(pattern) == 1 else None)

    def _expression(self, tokens: list[Node]) -> Expression | None:
        if self.text(tokens[0]) in ("%", "?") and len(tokens) > 1:  # Sigils of the logging macros.
            tokens = tokens[1:]
        if len(tokens) == 1 and tokens[0].type != "token_tree":
            return self.visit(tokens[0]) if tokens[0].type in _SIMPLE else None
        root = self._parse(tokens)
        if not root.has_error and root.named_child_count:
            statement = root.named_children[0]
            return self.visit(statement.named_child(0)) if statement.type == "expression_statement" else None
        # Not Rust as a whole, such as an object in `json!`: expressions may still stand within its braces.
        for each in tokens:
            if each.type == "token_tree" and self.text(each)[:1] in "{[" and NESTING.allows(self._nesting):
                self._nesting += 1
                self._arguments(list(self._split(each)))
                self._nesting -= 1
        return None

    def _parse(self, tokens: list[Node]) -> Node:
        first, last = tokens[0], tokens[-1]
        span = Range(first.start_point, last.end_point, first.start_byte, last.end_byte)
        self._parser.included_ranges = [span, self._semicolon]
        return self._parser.parse(self._source).root_node

    def _formatted(self, arguments: list[Expression | None], keywords: dict[str, Expression | None]) -> Expression:
        text = arguments[0] if arguments else None
        if type(text) is not Text or text.value is None:
            return Text(None)
        split, positional = _FIELD.split(text.value), iter(arguments[1:])
        named = {str(at): each for at, each in enumerate(arguments[1:])} | keywords
        holes = [
            next(positional, None) if not name else named[name] if name in named else self.name(name)
            for name in split[1::2]
        ]
        return Template(tuple(split[::2]), tuple(holes))

    def _split(self, tokens: Node) -> Iterator[list[Node]]:
        """Split a macro's tokens at their separators. A closure's parameters and a turbofish keep their commas."""
        piece: list[Node] = []
        angles, in_parameters = 0, False
        kind = ""
        for token in tokens.children[1:-1]:
            previous, kind = kind, token.type
            if kind in _SEPARATORS and not (kind == "," and (angles or in_parameters)):
                if piece:
                    yield piece
                piece, angles, in_parameters = [], 0, False
            elif not piece and previous == "=>" and kind == "token_tree" and token.children[0].type == "{":
                yield [token]  # An arm's block needs no comma.
            elif not token.is_extra:
                if kind == "|":
                    in_parameters = not in_parameters and (not piece or self.text(piece[-1]) == "move")
                elif kind == "<" and (angles or (piece and piece[-1].type == "::")):
                    angles += 1
                elif kind in (">", ">>") and angles:
                    angles = max(0, angles - len(kind))
                piece.append(token)
        if piece:
            yield piece
