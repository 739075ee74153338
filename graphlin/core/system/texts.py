"""From values to the strings that they may hold, through constants, settings and the environment."""

import re
from itertools import islice, product

from attrs import frozen

from graphlin.core.facts.expressions import Expression, Items, Number, Template, Text
from graphlin.core.facts.file import FileFacts
from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.values import Foreign, Frame, Literal, Module, Site, Value, Values, trail
from graphlin.core.system.fields import FIELD, field_read
from graphlin.core.system.rules import Argument, Rule, RuleTable
from graphlin.core.system.strings import HOLE, PartialString, PartialStrings, Variable, interpolated, plain

MAX_ALTERNATIVES = 6
MAX_DEPTH = 8
MAX_PARTS = 40
MAX_STEPS = 400


_FIRST, _SECOND, _DEFAULT = Argument(0), Argument(1), Argument(1, "default defaultValue")


@frozen
class Lookup(Rule):
    """Reads a variable, named by its first argument."""

    fallback: Argument = _DEFAULT
    prefix: str = ""


@frozen
class Passes(Rule):
    """Gives the text of its receiver, or else of these arguments joined."""

    arguments: tuple[Argument, ...] = ()
    separator: str = ""


_DOTNET_CONFIGURATION = "*Configuration *Configuration() *ConfigurationManager* *.GetSection() *.GetRequiredSection()"
LOOKUPS = RuleTable(
    [
        Lookup("os os.environ", "getenv get Getenv LookupEnv"),
        Lookup("*System *Environment() *Environment", "getenv getProperty getRequiredProperty GetEnvironmentVariable"),
        Lookup("*System.getenv()", "get getOrDefault"),
        Lookup("std.env dotenv dotenvy Deno.env", "var get"),
        Lookup("environ.Env() environs.Env() environs.env", "str db db_url url cache cache_url list"),
        Lookup("environ environs", "Env() env"),
        Lookup("decouple starlette.config", "config Config()"),
        Lookup("@nestjs/config.ConfigService() config", "get getOrThrow"),
        Lookup("github.com/spf13/viper*", "GetString"),
        Lookup("flask*.config quart*.config", "get"),
        Lookup(_DOTNET_CONFIGURATION, "GetValue"),
        Lookup(_DOTNET_CONFIGURATION, "GetConnectionString", prefix="ConnectionStrings:"),
    ]
)
_PASSES = RuleTable(
    [
        Passes("*", "strip rstrip trim trimEnd TrimEnd Trim removesuffix toString ToString to_string to_owned as_str"),
        Passes("*", "unwrap expect into clone ok split Split replace lower toLowerCase href"),
        Passes("- *String *URI *Uri net/url *Url", "str String string valueOf create from Parse parse", (_FIRST,)),
        Passes("* -", "URI Uri encodeURI", (_FIRST,)),
        Passes("*RequestPredicates", "GET POST PUT PATCH DELETE path", (_FIRST,)),
        Passes("*RequestPredicates.*", "and"),
        Passes("flag", "String", (_SECOND,)),
        Passes("strings", "TrimSuffix TrimRight TrimSpace", (_FIRST,)),
        Passes("- url node:url", "URL", (_SECOND, _FIRST)),
        Passes("urllib.parse", "urljoin", (_FIRST, _SECOND), "/"),
        Passes("os.path posixpath path net/url", "join Join JoinPath", (_FIRST, _SECOND, Argument(2)), "/"),
        Passes("net", "JoinHostPort", (_FIRST, _SECOND), ":"),
        Passes(
            "*Dsn *Url sqlalchemy*URL",
            "build create",
            (Argument(0, "scheme drivername"), Argument(None, "host")),
            "://",
        ),
    ]
)
_OR_ELSE = frozenset({"unwrap_or", "unwrap_or_else", "orElse"})
_ENVIRONMENTS = ("process.env", "import.meta.env", "Bun.env", "<environment>")
_KEYED_SETTINGS = ("os.environ[]", "process.env[]", "Configuration[]", "Configuration()[]", "Section()[]", ".config[]")
_TEXT = re.compile(r"^@|IOptions|(string|ur[il])>?\(\)$", re.IGNORECASE)
_DJANGO_SETTINGS = "django.conf.settings."


class Texts:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._steps = 0

    def argument(self, site: Site, wanted: Argument) -> Values:
        calls, keywords = self._evaluator.calls, wanted.keywords
        for keyword in keywords:
            if site.call.keywords and keyword in site.call.keywords:
                return calls.argument(site, None, keyword)
        for position in range(len(site.call.arguments) if keywords else 0):
            for record in calls.argument(site, position):
                for keyword in keywords:
                    if type(record) is Literal and (found := containers.field(self._evaluator, record, keyword)):
                        return found
        values, passed = calls.argument(site, wanted.position), site.call.arguments
        if wanted.position is None or wanted.position >= len(passed):
            return values
        return self._with_field(values, site.file, passed[wanted.position], site.frame)

    def _with_field(self, values: Values, file: FileFacts, written: Expression | None, frame: Frame | None) -> Values:
        """Where the text is a settings class's field, its setting comes first."""
        may_be_text = all(
            type(each) is Literal or (type(each) is Foreign and _TEXT.search(each.name)) for each in values
        )
        return field_read(self._evaluator, file, written, frame) + values if may_be_text else values

    def of(self, values: Values, depth: int = 0) -> PartialStrings:
        """A variable followed by other values, as in `env.HOST or "db"`, takes the first of them for its fallback."""
        self._steps = self._steps + 1 if depth else 0
        if depth > MAX_DEPTH or self._steps > MAX_STEPS:
            return ()
        phrases: list[PartialString] = []
        for phrase in reversed(list(dict.fromkeys(each for value in values for each in self._of(value, depth + 1)))):
            only = phrase[0] if len(phrase) == 1 else None
            if phrases and isinstance(only, Variable) and only.fallback is None:
                phrases[0] = (Variable(only.name, phrases[0]),)
            else:
                phrases.insert(0, phrase)
        return tuple(phrases[:MAX_ALTERNATIVES])

    def _of(self, value: Value, depth: int) -> PartialStrings:
        if type(value) is Foreign:
            return self._of_foreign(value, depth)
        if type(value) is not Literal:
            return ()
        expression, evaluator = value.expression, self._evaluator
        if isinstance(expression, Text | Number):
            return () if expression.value is None else ((str(expression.value),),)
        if type(expression) is Items:
            return self.of(containers.items(evaluator, evaluator.resolver(value.file.language), value), depth)
        if type(expression) is not Template:
            return ()
        slots: list[PartialStrings] = [((expression.pieces[0],),)]
        for hole, piece in zip(expression.holes, expression.pieces[1:], strict=False):
            held = self._with_field(evaluator.evaluate(value.file, hole, value.frame), value.file, hole, value.frame)
            slots += [self.of(held, depth) or ((HOLE,),), ((piece,),)]
        return _joined(slots)

    def _of_foreign(self, value: Foreign, depth: int) -> PartialStrings:
        name, site = value.name, value.site
        if name.startswith(FIELD):
            return ((Variable(name.removeprefix(FIELD)),),)
        holder, _, last = name.rpartition(".")
        if holder.endswith(_ENVIRONMENTS) and last.isidentifier():
            return ((Variable(last),),)
        if name.endswith(_KEYED_SETTINGS) and value.arguments:
            return self._assigned(value, depth) or tuple(
                (Variable(self.section(value, depth) + plain(key)),) for key in self.of(value.arguments[0], depth)
            )
        if name.endswith("Section().Value"):
            return ((Variable(self.section(value, depth)[:-1]),),)
        if name.startswith(_DJANGO_SETTINGS):
            return self.of(self.django_setting(name.removeprefix(_DJANGO_SETTINGS)), depth)
        if site is None:
            return self.of((value.via,), depth) if name.endswith("[]") and value.via else ()
        if name == "@Value":
            written = self.of(self.argument(site, Argument(0, "value")), depth)
            return tuple(tuple(filter(None, interpolated(plain(each)))) for each in written)
        return self._of_result(value, site, depth)

    def section(self, value: Value, depth: int = 0) -> str:
        """The prefix of keys that .NET's `GetSection` calls have set on the way to a value."""
        sites = [step.site for step in trail(value) if type(step) is Foreign and step.name.endswith("Section()")]
        keys = (self.of(self.argument(site, _FIRST), depth) for site in reversed(sites) if site)
        return "".join(f"{plain(each[0])}:" for each in keys if each)

    def _assigned(self, item: Foreign, depth: int) -> PartialStrings:
        """What the file that reads a keyed setting also assigns to it."""
        key = containers.constant(item.arguments[0])
        asker = item.arguments[0][0] if key is not None else None
        if type(asker) is not Literal or item.via is None:
            return ()
        return self.of(self._evaluator.members.stored(asker.file, (item.via,), f"[{key}]"), depth)

    def _of_result(self, result: Foreign, site: Site, depth: int) -> PartialStrings:
        callee = result.name.removesuffix("()")
        receiver = result.via.via if type(result.via) is Foreign else None
        if lookup := LOOKUPS.match(callee):
            fallbacks = self.of(self.argument(site, lookup.fallback), depth) or (None,)
            keys = self.of(self.argument(site, Argument(0, "key")), depth)
            return tuple(
                (Variable(lookup.prefix + self.section(result, depth) + plain(key), fallbacks[0]),) for key in keys
            )
        if receiver is not None and callee.rpartition(".")[2] in _OR_ELSE:
            given = self.argument(site, _FIRST)
            return self.of((receiver, *self._evaluator.calls.produced(given)), depth)
        passes = _PASSES.match(callee)
        if passes is None:
            return ()
        if not passes.arguments:
            return self.of((receiver,), depth) if receiver else ()
        given_slots = [
            self.of(self.argument(site, each), depth) or ((HOLE,),)
            for each in passes.arguments
            if each.keywords or (each.position or 0) < len(site.call.arguments)
        ]
        return (
            _joined([slot for each in given_slots for slot in (((passes.separator,),), each)][1:])
            if given_slots
            else ()
        )

    def django_setting(self, name: str) -> Values:
        project = self._evaluator.project
        for home in project.lookup("py:settings"):
            for place in ("settings.py", "settings/__init__.py", "settings/base.py", "settings/common.py"):
                file = project.file(f"{home}/{place}".lstrip("/"))
                if file is not None and (values := self._evaluator.members.of(Module(file), name)):
                    return values
        return ()


def _joined(slots: list[PartialStrings]) -> PartialStrings:
    choices = islice(product(*slots), MAX_ALTERNATIVES)
    return tuple(tuple(part for phrase in choice for part in phrase if part)[:MAX_PARTS] for choice in choices)
