"""Works out the strings that values may hold, through constants, settings and the environment."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, product
from math import prod

from graphlin.core.facts.expressions import Attribute, Expression, Items, Name, Number, Template, Text
from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.manifests import module_key
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.project import ProjectView
from graphlin.core.link.values import Foreign, Literal, Module, Site, Value, Values, trail
from graphlin.core.privacy import holds_secret
from graphlin.core.system.addresses import PLACEHOLDER, bare_address, is_url_name, resolved_url
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, RuleSet, matches
from graphlin.core.system.settings.environment import environment_field
from graphlin.core.system.settings.fields import FIELD, SettingsFields, url_setting
from graphlin.core.system.settings.rules import (
    EnvironmentFieldRule,
    SettingReadRule,
    SettingsModuleRule,
    SettingSourceRule,
    StringFunctionRule,
)
from graphlin.core.system.strings import HOLE, PartialString, PartialStrings, SettingRef, interpolated, plain

ALTERNATIVES = Limit(1_000, "possible texts of one string")
COMBINATIONS = Limit(256, "combinations of the pieces of one string")
DEPTH = Limit(100, "steps in building one string")
PARTS = Limit(2_000, "pieces of one string")
_FEW = 8
_NESTED_FIELD = re.compile(r"<environment>\.\w+\.\w+(\.|$)")


class StringReader:
    """Works out the text of values in the file being linked, leaving references to settings to be filled in later."""

    def __init__(self, evaluator: Evaluator, rules: RuleSet) -> None:
        self._evaluator = evaluator
        self._rules = rules
        self._sources = rules.all(SettingSourceRule)
        self._fields = rules.derived(SettingsFields)
        self._known: dict[Value, PartialStrings] = {}

    def argument(self, site: Site, wanted: ArgumentPlace) -> Values:
        """Find the possible values of a call's argument, passed by keyword, in an options object or by position."""
        calls, keywords = self._evaluator.calls, wanted.keywords
        for name in keywords:
            if site.call.keywords and name in site.call.keywords:
                return calls.argument(site, None, name)
        for position in range(len(site.call.arguments) if keywords else 0):
            for record in calls.argument(site, position):
                for name in keywords:
                    if type(record) is Literal and (found := containers.field(self._evaluator, record, name)):
                        return found
        values, passed = calls.argument(site, wanted.position), site.call.arguments
        if wanted.position is None or wanted.position >= len(passed):
            return values
        return self._fields.read(self._evaluator, values, site.file, passed[wanted.position], site.frame)

    def of(self, values: Values, depth: int = 0) -> PartialStrings:
        """The strings that values may be. In `env.HOST or "db"`, the second value becomes the variable's fallback."""
        for value in values:
            if value not in self._known and DEPTH.allows(depth):
                self._known[value] = ()  # For a string that is built from itself.
                self._known[value] = self._of(value, depth + 1)
        kept = self._without_class_defaults(values) if len(values) > 1 else values
        found = [each for value in kept for each in self._known.get(value, ())]
        self._evaluator.spend(sum(map(len, found)))
        strings: list[PartialString] = []
        distinct = [*dict.fromkeys(found)]
        if len(distinct) > _FEW and len(covering := _covering(distinct)) < len(distinct):
            distinct = distinct if _wants_every_combination(distinct, len(distinct)) else covering
        for string in reversed(ALTERNATIVES.cut(distinct)):
            only = string[0] if len(string) == 1 else None
            if strings and isinstance(only, SettingRef) and only.fallback is None:
                strings[0] = (SettingRef(only.name, strings[0], only.is_exact),)
            else:
                strings.insert(0, string)
        return tuple(strings if depth else map(bare_address, strings))

    def _without_class_defaults(self, values: Values) -> Iterator[Value]:
        """Leave out the default that follows a nested model's field, since the field's own strings end with theirs."""
        is_covered = False
        for value in values:
            if type(value) is Foreign and _NESTED_FIELD.match(value.name):
                is_covered = any(plain(each) != HOLE for each in self._known.get(value, ()))
                yield value
            elif not is_covered:
                yield value

    def items(self, listed: Literal) -> Values:
        """The values in a list that is written in the source."""
        return containers.items(self._evaluator, self._evaluator.resolver(listed.file.language), listed)

    def _of(self, value: Value, depth: int) -> PartialStrings:
        if type(value) is Foreign:
            return self._of_foreign(value, depth)
        if type(value) is not Literal:
            return ()
        expression, evaluator = value.expression, self._evaluator
        if isinstance(expression, Text | Number):
            return () if expression.value is None else ((str(expression.value),),)
        if type(expression) is Items:
            return self.of(self.items(value), depth)
        if type(expression) is not Template:
            return ()
        slots: list[PartialStrings] = [((expression.pieces[0],),)]
        for hole, piece in zip(expression.holes, expression.pieces[1:], strict=False):
            given = evaluator.evaluate(value.file, hole, value.frame)
            held = self._fields.read(evaluator, given, value.file, hole, value.frame)
            found = _unless_secret(hole, self.of(held, depth)) or url_setting(evaluator, value.file, hole)
            slots += [found or ((HOLE,),), ((piece,),)]
        return _joined(slots)

    def _of_foreign(self, value: Foreign, depth: int) -> PartialStrings:
        name, site = value.name, value.site
        if name.startswith(FIELD):
            return ((SettingRef(name.removeprefix(FIELD)),),)
        holder, _, last = name.rpartition(".")
        if name.startswith("<environment>.") and name.partition(".")[2].replace(".", "").isidentifier():
            *_, cls = trail(value)  # A field that is filled from the environment.
            options, path = self._rules.joined(EnvironmentFieldRule), name.split(".")[1:]
            return environment_field(self._evaluator, options, cls, path, lambda each: self.of(each, depth))
        for rule in self._sources:
            if holder.endswith(rule.attributes_of) and last.isidentifier():
                return ((self._setting(value, last),),)
            if value.arguments and name.endswith("[]") and name[:-2].endswith(rule.items_of):
                keys = (self.section(value, depth) + plain(key) for key in self.of(value.arguments[0], depth))
                return self._assigned(value, depth) or tuple((self._setting(value, key),) for key in keys)
            if last == rule.section_value and holder.endswith(rule.sections):
                return ((SettingRef(self.section(value, depth)[:-1]),),)
            if site is not None and name.startswith("@") and name[1:] in rule.annotations:
                written = self.of(self.argument(site, ArgumentPlace(0, ("value",))), depth)
                return tuple(tuple(filter(None, interpolated(plain(each)))) for each in written)
        for module in self._rules.all(SettingsModuleRule):
            if name.startswith(f"{module.name}."):
                return self.of(self.module_setting(module, name.removeprefix(f"{module.name}.")), depth)
        if site is None and last.isupper() and "_" in last and last.isidentifier() and is_url_name(last):
            return ((SettingRef(last),),)  # A field of what a library made of the environment, as in `env.API_URL`.
        if site is None:
            return self.of((value.via,), depth) if name.endswith("[]") and value.via else ()
        return self._of_result(value, site, depth)

    def _setting(self, read: Foreign, name: str, default: PartialString | None = None) -> SettingRef:
        return SettingRef(name, default, any(matches(read.name, rule.exact) for rule in self._sources))

    def section(self, value: Value, depth: int = 0) -> str:
        """Find the prefix, such as `Db:`, that calls like `GetSection("Db")` add to the key of a setting."""
        endings = tuple(each for rule in self._sources for each in rule.sections)
        sites = [step.site for step in trail(value) if type(step) is Foreign and step.name.endswith(endings)]
        keys = (self.of(self.argument(site, FIRST), depth) for site in reversed(sites) if site)
        return "".join(f"{plain(each[0])}:" for each in keys if each)

    def _assigned(self, item: Foreign, depth: int) -> PartialStrings:
        """The strings that a file assigns to a setting which it also reads, as in `app.config["URL"] = url`."""
        key = containers.constant(item.arguments[0])
        asker = item.arguments[0][0] if key is not None else None
        if type(asker) is not Literal or item.via is None:
            return ()
        with containers.unnamed_reads(self._evaluator, str(key)):
            assigned = self._evaluator.members.stored(asker.file, (item.via,), str(key))
        return self.of(assigned, depth)

    def _of_result(self, result: Foreign, site: Site, depth: int) -> PartialStrings:
        callee = result.name.removesuffix("()")
        receiver = result.via.via if type(result.via) is Foreign else None
        if read := self._rules.table(SettingReadRule).match(callee):
            default = next(iter(self.of(self.argument(site, read.default), depth)), None)
            keys = self.of(self.argument(site, read.key), depth)
            prefix = read.prefix + self.section(result, depth)
            return tuple((self._setting(result, prefix + plain(key), default),) for key in keys)
        rule = self._rules.table(StringFunctionRule).match(callee)
        if rule is None:
            return ()
        if rule.formats_from is not None:
            texts = self.argument(site, rule.arguments[0]) if rule.arguments else (receiver,) if receiver else ()
            return tuple(
                it for each in self.of(texts, depth) for it in self._filled(each, site, rule.formats_from, depth)
            )
        if rule.joins_path:
            return self._path_of((*self.argument(site, FIRST), *filter(None, [receiver])), depth)
        if not rule.arguments:
            defaults = self._evaluator.calls.produced(self.argument(site, rule.default)) if rule.default else ()
            return self.of((receiver, *defaults), depth) if receiver else ()
        given = [
            self.of(self.argument(site, each), depth) or ((HOLE,),)
            for each in rule.arguments
            if each.keywords or (each.position or 0) < len(site.call.arguments)
        ]
        if rule.template:
            pieces: list[PartialStrings] = [((each,),) for each in rule.template.split(HOLE)]
            return _joined([*chain(*zip(pieces, given, strict=False)), pieces[-1]])
        if rule.resolves_url and len(given) == 2:
            return tuple(resolved_url(base, relative) for base in given[0] for relative in given[1])
        return _joined([slot for each in given for slot in (((rule.separator,),), each)][1:]) if given else ()

    def _path_of(self, values: Values, depth: int) -> PartialStrings:
        """The path that a list's items make, if the values are that list and a slash, as in `[a, b].join("/")`."""
        lists = [each for each in values if type(each) is Literal and type(each.expression) is Items]
        if len(lists) != 1 or self.of(tuple(each for each in values if each not in lists), depth) != (("/",),):
            return ()
        items = containers.laid_out(self._evaluator, lists[0]) or ()
        given = [self.of(self._evaluator.evaluate(*each), depth) or ((HOLE,),) for each in items]
        return _joined([slot for each in given for slot in ((("/",),), each)][1:]) if given else ()

    def _filled(self, text: PartialString, site: Site, position: int, depth: int) -> PartialStrings:
        """Fill the placeholders of a format, such as `%s` or `{id}`, with a call's arguments from a position on."""
        slots: list[PartialStrings] = []
        for part in text:
            first, *rest = PLACEHOLDER.split(part) if isinstance(part, str) and part != HOLE else (part,)
            slots.append(((first,),))
            for placeholder, piece in zip(rest[::2], rest[1::2], strict=True):
                name = str(placeholder).strip("{}")
                given = self._evaluator.calls.argument(site, position if name in ("", "%s", "%d", "%v") else None, name)
                slots += [self.of(given, depth) or ((HOLE,),), ((piece,),)]
                position += 1
        return _joined(slots) if slots else ()

    def module_setting(self, rule: SettingsModuleRule, name: str) -> Values:
        """What the project's settings module, such as Django's `settings.py`, assigns to a name."""
        files = settings_modules(self._evaluator.project, self._rules, rule.name)
        return next(filter(None, (self._evaluator.members.of(Module(file), name) for file in files)), ())


def settings_modules(project: ProjectView, rules: RuleSet, name: str) -> Iterator[FileFacts]:
    """The modules of the project from which a library's object of this name takes its attributes, likeliest first."""
    for rule in (each for each in rules.all(SettingsModuleRule) if each.name == name):
        modules = dict.fromkeys(place.partition("/")[0].removesuffix(".py") for place in rule.files)
        homes = (home for module in modules for home in project.lookup(module_key(module)))
        files = (project.file(f"{home}/{place}".lstrip("/")) for home in homes for place in rule.files)
        yield from filter(None, files)


def _unless_secret(hole: Expression | None, strings: PartialStrings) -> PartialStrings:
    """The strings that fill a hole, with the variable's name in braces for one that holds a secret."""
    if not isinstance(hole, Name | Attribute):
        return strings
    return tuple((f"{{{hole.name}}}",) if holds_secret(hole.name, plain(each)) else each for each in strings)


def _wants_every_combination(strings: Iterable[PartialString], count: int) -> bool:
    """Whether pieces may add up to names. In a text with spaces, such as SQL, it is enough that each appears once."""
    has_spaces = any(type(part) is str and " " in part for string in strings for part in string)
    return not has_spaces and COMBINATIONS.allows(count)


def _covering(strings: list[PartialString]) -> list[PartialString]:
    """Keep the strings that have a piece which no earlier one has."""
    first_with = {part: string for string in reversed(strings) for part in string}
    return [*filter(set(first_with.values()).__contains__, strings)]


def _joined(slots: list[PartialStrings]) -> PartialStrings:
    """Concatenate a string's pieces in each possible way, where every slot lists the alternatives for one piece."""
    longest, count = max(map(len, slots)), prod(map(len, slots))
    choices: Iterable[Iterable[PartialString]] = product(*slots)
    if count > max(longest, _FEW) and not _wants_every_combination(chain(*slots), count):
        choices = ([slot[at % len(slot)] for slot in slots] for at in range(longest))  # Each alternative at least once.
    return tuple(PARTS.cut(part for string in choice for part in string if part) for choice in choices)
