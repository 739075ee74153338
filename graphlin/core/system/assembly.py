"""Builds the map of services, stores and queues from findings in code and deployment files, and updates it on edits."""

from collections.abc import Mapping, Sequence
from typing import Any

from graphlin.core.facts.file import FileFacts
from graphlin.core.link.edges import FileLinks
from graphlin.core.link.project import ProjectFacts
from graphlin.core.system.deployment.plan import DeploymentPlan, make_plan
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, ProgramStart, SettingInCode, WorkerTask
from graphlin.core.system.membership import Membership, assign_modules
from graphlin.core.system.packs.rules import RuleSet
from graphlin.core.system.parts import Part
from graphlin.core.system.recognisers import RECOGNISERS
from graphlin.core.system.system_context import SystemContext
from graphlin.model.graph import Claims, Relation
from graphlin.model.ids import NodeId, SourceId

Findings = tuple[tuple[Any, ...], ...]
"""One file's findings, as a tuple for each recogniser. It is empty if there are none at all."""


def find(context: FileContext) -> Findings:
    """Collect one file's findings, such as the routes it serves and the tables it uses, from every recogniser."""
    findings = tuple(tuple(dict.fromkeys(recogniser.find(context))) for recogniser in RECOGNISERS)
    return findings if any(findings) else ()


class Assembly:
    """Keeps the system view's claims up to date. The linker tells it what has changed, then calls `assemble`."""

    def __init__(self, files: ProjectFacts, rules: RuleSet) -> None:
        self.members: dict[str, tuple[NodeId, ...]] = {}
        """The services that run each module."""
        self._files = files
        self._rules = rules
        self._links: dict[str, FileLinks] = {}
        self._findings: dict[str, Findings] = {}
        self._claims: dict[SourceId, Claims] = {}
        self._plan = DeploymentPlan()
        self._runners: Mapping[str, tuple[Part, ...]] = {}
        self._used_calls = False
        self._must_plan = self._must_assign = self._must_draw = False

    def rules_changed(self, rules: RuleSet) -> None:
        self._rules, self._must_plan = rules, True

    def file_changed(self, old: FileFacts | None, new: FileFacts | None) -> None:
        is_read_alike = old and new and (old.skipped, old.unparsed) == (new.skipped, new.unparsed)
        if old is None or new is None or old.settings or new.settings or not is_read_alike:
            self._must_plan = True
        elif not self._plan.mentions.isdisjoint((*old.mentions, *new.mentions)):
            self._must_draw = True
        else:
            self._must_draw |= self._used_calls and _decorated(old) != _decorated(new)

    def file_linked(self, path: str, links: FileLinks | None, findings: Findings) -> None:
        old_links, old_findings = self._links.pop(path, None), self._findings.pop(path, ())
        if links is not None:
            self._links[path] = links
        if findings:
            self._findings[path] = findings
        self._must_plan |= _programs([old_findings]) != _programs([findings])
        self._must_assign |= bool(self._runners) and (old_links and old_links.targets) != (links and links.targets)
        self._must_draw |= old_findings != findings or (self._used_calls and _ends(old_links) != _ends(links))

    def assemble(self) -> tuple[dict[SourceId, Claims], set[str]]:
        """Redraw the system view. Return the changed claims, and the modules whose set of services has changed."""
        moved: set[str] = set()
        if self._must_plan:
            self._plan = make_plan(self._files, _programs(self._in_order()), self._rules)
        if self._must_plan or self._must_assign:
            self._runners = assign_modules(self._plan.parts, self._plan.modules, self._links, self._rules)
            members = {path: tuple(sorted(part.id for part in parts)) for path, parts in self._runners.items()}
            moved = {path for path in {*members, *self.members} if members.get(path) != self.members.get(path)}
            self.members = members
        changed = self._draw() if self._must_plan or self._must_draw or self._must_assign else {}
        self._must_plan = self._must_assign = self._must_draw = False
        return changed, moved

    def withdraw(self) -> tuple[dict[SourceId, Claims], set[str]]:
        """Retract every claim after `assemble` has failed, and have it start afresh next time."""
        retracted, moved = dict.fromkeys(self._claims, Claims()), set(self._files)
        self._claims, self.members, self._must_plan = {}, {}, True
        return retracted, moved

    def _in_order(self) -> list[Findings]:
        return [self._findings[path] for path in sorted(self._findings)]

    def _draw(self) -> dict[SourceId, Claims]:
        plan, findings = self._plan, self._in_order()
        everything = [each for file in findings for recogniser in file for each in recogniser]
        tasks = {each.function for each in everything if type(each) is WorkerTask}
        membership = Membership(plan.parts, self._runners, self._links, self._files, tasks)
        bound = (each for each in everything if type(each) is SettingInCode)
        system = SystemContext(plan, membership, self._files, bound, self._rules)
        drawing = Drawing(membership.unreached)
        for part in plan.parts:
            drawing.part(part, plan.details[part])
        for position, recogniser in enumerate(RECOGNISERS):
            recogniser.draw([each for file in findings for each in file[position]], system, drawing)
        self._used_calls = membership.used_calls
        before, self._claims = self._claims, drawing.claims()
        retracted = {source: Claims() for source in before if source not in self._claims}
        return retracted | {source: claims for source, claims in self._claims.items() if claims != before.get(source)}


def _ends(links: FileLinks | None) -> list[tuple[NodeId, Relation, NodeId]]:
    """A file's edges without their evidence, which is all that says which services reach a function."""
    return [(edge.source, edge.relation, edge.target) for edge in links.claims.edges] if links else []


def _decorated(file: FileFacts) -> list[str]:
    return [each.key for each in file.definitions if each.decorators]


def _programs(findings: Sequence[Findings]) -> list[ProgramStart]:
    return [each for file in findings for recogniser in file for each in recogniser if type(each) is ProgramStart]
