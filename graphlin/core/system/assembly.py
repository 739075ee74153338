"""Builds the map of services, stores and queues from findings in code and deployment files, and updates it on edits."""

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from copy import copy
from typing import Any

from graphlin.core.facts.parsed import ParsedFile
from graphlin.core.limits import LimitNotes, noting_limits
from graphlin.core.link.file_links import FileUses, any_method
from graphlin.core.link.project import ProjectFacts
from graphlin.core.system.assignment import assign_modules, unimported_modules
from graphlin.core.system.deployment.plan import DeploymentPlan, make_plan
from graphlin.core.system.deployment.production import unneeded_parts
from graphlin.core.system.dispatch.findings import MessageHandler, SentMessage
from graphlin.core.system.dispatch.matching import HandlerIndex
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, ProgramStart, SettingInCode, WorkerTask
from graphlin.core.system.membership import Membership
from graphlin.core.system.packs.rules import RuleSet
from graphlin.core.system.parts import Part
from graphlin.core.system.recognisers import RECOGNISERS
from graphlin.core.system.routes.findings import FoundRoute, Mount
from graphlin.core.system.rpc.findings import RpcServed
from graphlin.core.system.system_context import SystemContext
from graphlin.core.system.testing.finding import FindingInTest
from graphlin.core.system.testing.targets import EntryMatcher
from graphlin.core.system.tooling import tooling_modules
from graphlin.model.graph import DEVELOPMENT, Claims
from graphlin.model.ids import NodeId, SourceId

Findings = tuple[tuple[Any, ...], ...]
"""One file's findings, as a tuple for each recogniser. It is empty if there are none at all."""


def find(context: FileContext) -> Findings:
    """Collect one file's findings, such as the routes it serves and the tables it uses, from every recogniser."""
    findings: list[dict[object, None]] = [{} for _ in RECOGNISERS]
    with context.evaluator.budget(context.file):
        for recogniser, found in zip(RECOGNISERS, findings, strict=True):
            found.update((each, None) for each in recogniser.find(context))
    return tuple(map(tuple, findings)) if any(findings) else ()


def mounted(findings: Findings) -> list[str]:
    """The keys of the routers that a file mounts. A key is a path, or starts with one and `@`."""
    return [each.child for recogniser in findings for each in recogniser if type(each) is Mount]


class Assembly:
    """Keeps the system view's claims up to date. The linker tells it what has changed, then calls `assemble`."""

    def __init__(self, files: ProjectFacts, rules: RuleSet) -> None:
        self.members: dict[str, tuple[NodeId, ...]] = {}
        """The services that run each module."""
        self._files = files
        self._rules = rules
        self._links: dict[str, FileUses] = {}
        self._findings: dict[str, Findings] = {}
        self._product: set[str] = set()
        self._claims: dict[SourceId, Claims] = {}
        self._plan = DeploymentPlan()
        self._runners: Mapping[str, tuple[Part, ...]] = {}
        self._tooling: Set[str] = frozenset()
        self._unimported: Set[str] = frozenset()
        self._consulted: Set[NodeId] = frozenset()
        self._notes: Mapping[str, LimitNotes] = {}
        """The limits that each step of `assemble` exceeded when it last ran."""
        self._in_tests: dict[str, Sequence[FindingInTest]] = {}
        self._changed_tests: set[str] = set()
        """The files whose tests' edges must be drawn again. That takes no new drawing of the system view."""
        self._matcher, self._listeners = EntryMatcher({}, {}), HandlerIndex()
        self._must_plan = True
        self._must_assign = self._must_draw = False

    def copy(self, files: ProjectFacts) -> "Assembly":
        other = copy(self)
        other._files, other._links, other._findings = files, dict(self._links), dict(self._findings)
        other._product, other._in_tests = set(self._product), dict(self._in_tests)
        other._changed_tests = set(self._changed_tests)
        return other

    def rules_changed(self, rules: RuleSet) -> None:
        self._rules, self._must_plan = rules, True

    def file_changed(self, before: ParsedFile | None, after: ParsedFile | None) -> None:
        if self._must_plan or before is None or after is None:
            self._must_plan = True
            return
        old, new = before.heading(), after.heading()
        if (
            old.settings
            or new.settings
            or (old.skipped, old.unparsed) != (new.skipped, new.unparsed)
            or old.namespace != new.namespace
            or self._plan.deciding_mentions & (old.mentions.keys() ^ new.mentions)
        ):
            self._must_plan = True
        elif not self._plan.mentions.isdisjoint((*old.mentions, *new.mentions)):
            self._must_draw = True
        elif self._consulted and not self._must_draw:
            is_consulted = f"module:{new.path}" in self._consulted
            self._must_draw = _definitions(before, is_consulted) != _definitions(after, is_consulted)

    def file_linked(self, path: str, links: FileUses | None, findings: Findings, *, is_product: bool) -> None:
        if is_product != (path in self._product):
            self._product ^= {path}
            self._must_plan = True
        old_links, old_findings = self._links.pop(path, None), self._findings.pop(path, ())
        if links is not None:
            self._links[path] = links
        if findings:
            self._findings[path] = findings
        if not self._must_plan:
            self._must_plan = _programs([old_findings]) != _programs([findings])
            self._must_plan |= _has(old_findings, FoundRoute) != _has(findings, FoundRoute)
            self._must_assign |= _has(old_findings, WorkerTask) != _has(findings, WorkerTask)
            self._must_assign |= (old_links and old_links.imports) != (links and links.imports)
            self._must_draw |= old_findings != findings or self._calls(old_links) != self._calls(links)

    def tests_linked(self, path: str, findings: Sequence[FindingInTest]) -> None:
        if self._in_tests.pop(path, ()) != findings:
            self._changed_tests.add(path)
        if findings:
            self._in_tests[path] = findings

    def assemble(self) -> tuple[dict[SourceId, Claims], set[str]]:
        """Redraw the system view. Return the changed claims, and the modules whose set of services has changed."""
        moved: set[str] = set()
        if self._must_plan:
            with self._step("plan"):
                starts, route_files = _programs(self._in_order()), self._files_with(FoundRoute)
                self._plan = make_plan(self._files.headings, self._product, starts, route_files, self._rules)
        if self._must_plan or self._must_assign:
            with self._step("assign"):
                task_files = self._files_with(WorkerTask)
                runners = assign_modules(self._plan.parts, self._plan.modules, task_files, self._links, self._rules)
            tooling = tooling_modules(self._plan.parts, self._plan.modules, self._links, runners)
            assigned = runners, tooling, unimported_modules(runners, self._links)
            self._must_draw |= assigned != (self._runners, self._tooling, self._unimported)
            self._runners, self._tooling, self._unimported = assigned
            members = {path: tuple(sorted(part.id for part in parts)) for path, parts in self._runners.items()}
            moved = {path for path in {*members, *self.members} if members.get(path) != self.members.get(path)}
            self.members = members
        changed: dict[SourceId, Claims] = {}
        if self._must_plan or self._must_draw:
            with self._step("draw"):
                changed = self._draw()
        for path in sorted(self._changed_tests):
            changed[_tests_source(path)] = self._matcher.claims(path, self._in_tests.get(path, ()), self._listeners)
        self._changed_tests.clear()
        self._must_plan = self._must_assign = self._must_draw = False
        return changed, moved

    def withdraw(self) -> tuple[dict[SourceId, Claims], set[str]]:
        """Retract every claim after `assemble` has failed, and have it start afresh next time."""
        sources = (*self._claims, *map(_tests_source, (*self._in_tests, *self._changed_tests)))
        retracted, moved, self._matcher = dict.fromkeys(sources, Claims()), set(self._files), EntryMatcher({}, {})
        self._claims, self.members, self._notes, self._must_plan = {}, {}, {}, True
        self._listeners = HandlerIndex()
        return retracted, moved

    def limit_notes(self) -> LimitNotes:
        """The limits that were exceeded in making the system view as it stands."""
        return LimitNotes().union(*self._notes.values())

    @contextmanager
    def _step(self, name: str) -> Iterator[None]:
        with noting_limits() as notes:
            yield
        self._notes = {**self._notes, name: notes}

    def _calls(self, links: FileUses | None) -> list[tuple[NodeId, NodeId]]:
        """Those of a file's calls that the last drawing relied on."""
        calls = links.calls() if links and self._consulted else []
        return [call for call in calls if call[1] in self._consulted or any_method(call[1]) in self._consulted]

    def _in_order(self) -> list[Findings]:
        return [self._findings[path] for path in sorted(self._findings)]

    def _files_with(self, kind: type) -> list[str]:
        return sorted(path for path, findings in self._findings.items() if _has(findings, kind))

    def _draw(self) -> dict[SourceId, Claims]:
        plan, findings = self._plan, self._in_order()
        everything = [each for file in findings for recogniser in file for each in recogniser]
        tasks = {each.function for each in everything if type(each) is WorkerTask}
        handlers = {
            handler for each in everything if isinstance(each, FoundRoute | RpcServed) for handler in each.handlers
        }
        membership = Membership(
            plan.parts, self._runners, self._links, self._files, tasks, handlers, self._unimported, self._rules
        )
        bound = (each for each in everything if type(each) is SettingInCode)
        system = SystemContext(plan, membership, self._files.headings, bound, self._rules)
        drawing = Drawing(membership.unreached, self._tooling)
        for part in plan.parts:
            drawing.part(part, plan.details[part])
        for position, recogniser in enumerate(RECOGNISERS):
            recogniser.draw([each for file in findings for each in file[position]], system, drawing)
        for part in unneeded_parts(plan.parts, drawing.connected):
            drawing.describe(part.id, {"role": DEVELOPMENT})
        for part, hosts in system.vendor_hosts.items():
            drawing.describe(part.id, drawing.details(hosts=sorted(hosts)))
        self._consulted = membership.consulted
        if self._matcher.given != (drawing.entries, drawing.route_names):
            self._matcher = EntryMatcher(drawing.entries, drawing.route_names)
            self._changed_tests.update(self._in_tests)
        listeners = HandlerIndex([each for each in everything if isinstance(each, SentMessage | MessageHandler)])
        if listeners.given != self._listeners.given:
            self._listeners = listeners
            self._changed_tests.update(
                path for path, found in self._in_tests.items() if SentMessage in map(type, found)
            )
        before, self._claims = self._claims, drawing.claims()
        retracted = {source: Claims() for source in before if source not in self._claims}
        return retracted | {source: claims for source, claims in self._claims.items() if claims != before.get(source)}


def _tests_source(path: str) -> SourceId:
    return SourceId(f"tests:{path}")


def _definitions(file: ParsedFile, every: bool) -> list[tuple[str, bool]]:
    """The keys of a file's decorated definitions, or of every one, each with whether it is decorated."""
    return [(each.key, bool(each.decorators)) for each in file.facts().definitions if every or each.decorators]


def _has(findings: Findings, kind: type) -> bool:
    return any(type(each) is kind for recogniser in findings for each in recogniser)


def _programs(findings: Sequence[Findings]) -> list[ProgramStart]:
    return [each for file in findings for recogniser in file for each in recogniser if type(each) is ProgramStart]
