"""Joins what the files say of each job, and draws it with its handlers, its schedule and the code that enqueues it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from attrs import define, field

from graphlin.core.system.definitions import ids_of
from graphlin.core.system.dotted_names import named_functions
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, Origin, WorkerTask
from graphlin.core.system.jobs.cases import find_case_jobs
from graphlin.core.system.jobs.classes import find_job_classes
from graphlin.core.system.jobs.conventions import OWN, find_own_jobs
from graphlin.core.system.jobs.deployed import draw_deployed_jobs
from graphlin.core.system.jobs.findings import JobMention, JobRole
from graphlin.core.system.jobs.libraries import find_library_jobs
from graphlin.core.system.jobs.platforms import PLATFORM_SCHEDULES
from graphlin.core.system.jobs.rules import JobNames
from graphlin.core.system.jobs.schedules import PERIODIC
from graphlin.core.system.jobs.timers import find_loops
from graphlin.core.system.messaging import recogniser as messaging
from graphlin.core.system.messaging.tasks import task_workers
from graphlin.core.system.messaging.uses import BrokerUse
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import PartialString, PartialStrings, is_known, plain
from graphlin.core.system.system_context import SystemContext
from graphlin.model.graph import Evidence, Kind, Relation
from graphlin.model.ids import NodeId

_NOT_IN_NAME = re.compile(r"\.?<\w+>|\.constructor\b|\(.*|[#~@].*")
"""Matches the parts of a definition's key that name no job: a closure, a constructor, a signature or a number."""

Finding = messaging.Finding | JobMention


def find_work(context: FileContext) -> Iterator[Finding]:
    """Find a file's uses of brokers and caches, and its jobs. They are one recogniser, since topics lead to jobs."""
    found = list(messaging.find_messaging(context))
    yield from found
    jobs = [_of_task(context, each) for each in found if type(each) is BrokerUse and each.task]
    jobs += (*find_library_jobs(context), *find_job_classes(context), *find_own_jobs(context), *find_loops(context))
    for job in (*jobs, *find_case_jobs(context, jobs)):
        yield job
        yield from map(WorkerTask, job.handlers if job.in_worker else ())


def _of_task(context: FileContext, use: BrokerUse) -> JobMention:
    is_named = not use.task.startswith("function:")
    names, library = ((use.task,),) if is_named else (), use.connection.technology
    if use.relation is Relation.CONSUMES:
        handlers = (use.origin.owner,)
        return JobMention(use.origin, JobRole.REGISTERS, handlers, handlers, names, library=library, in_worker=True)
    subjects = ids_of(named_functions(context, use.task)) if is_named else (NodeId(use.task),)
    return JobMention(use.origin, JobRole.ENQUEUES, (), subjects, names, library=library)


@define(eq=False)
class _Job:
    """One job, with all that the files say of it."""

    first: JobMention
    name: str
    """The name that the code gives it, if any."""
    runners: Sequence[Part]
    schedules: list[PartialString] = field(factory=list)
    senders: list[tuple[Origin, Part]] = field(factory=list)


class _Jobs:
    """The project's jobs, indexed by each way in which code refers to one."""

    def __init__(self, system: SystemContext) -> None:
        self.all: list[_Job] = []
        self._system = system
        self._names = system.rules.joined(JobNames)
        self._by_subject: defaultdict[NodeId, list[_Job]] = defaultdict(list)
        self._by_message: defaultdict[NodeId, list[_Job]] = defaultdict(list)
        self._by_name: defaultdict[str, list[_Job]] = defaultdict(list)

    def note(self, mention: JobMention) -> list[_Job]:
        """Give the jobs that a finding is about, adding them if it has handlers that belong to none yet."""
        found = self._find(mention)
        for job in found:
            for message in mention.messages:
                self._by_message[message].append(job)
            for event in mention.events:
                self._by_name[plain(event)].append(job)
        return found

    def _find(self, mention: JobMention) -> list[_Job]:
        known = [job for subject in mention.subjects for job in self._by_subject[subject]]
        if mention.role is JobRole.ENQUEUES:
            known += [job for subject in mention.subjects for job in self._by_message[subject]]
        elif mention.role is JobRole.REGISTERS and mention.subjects:  # Several classes may inherit one method.
            known = self._by_subject[mention.subjects[0]]
        runners = self._system.runners(mention.origin)
        names = _known_texts(self._system, mention.names, runners[0])
        if not mention.handlers:
            named = (job for name in names for job in self._by_name[name])
            return known or [job for job in named if mention.library and mention.library in (job.first.library, OWN)]
        # One handler may serve several queues, or be scheduled under several names.
        rivals = [job for job in known if job.name and names and job.first.library == mention.library != OWN]
        if len(rivals) < len(known):
            return [job for job in known if job not in rivals]
        if mention.role is JobRole.SUGGESTS:
            runners = [each for each in runners if each.is_drawn and each.kind is Kind.SERVICE]
        runners = task_workers(self._system, runners) if mention.in_worker else runners
        same = {job.name: job for job in known}
        return [same.get(name) or self._add(_Job(mention, name, runners)) for name in names or [""]]

    def _add(self, job: _Job) -> _Job:
        self.all.append(job)
        self._by_name[job.name or self.default_name(job)].append(job)
        for subject in job.first.subjects:
            self._by_subject[subject].append(job)
        return job

    def default_name(self, job: _Job) -> str:
        """The name of a job's function or class, or of its file if the function has no telling name."""
        path, _, key = job.first.subjects[0].partition("#")
        outer, _, last = (name := _NOT_IN_NAME.sub("", job.first.subject_name or key)).rpartition(".")
        is_generic = last in self._names.methods or last in self._names.generic_functions
        return (outer if is_generic else name) or self._stem(path)

    def qualified_name(self, job: _Job) -> str:
        """A longer name, with its file's, for a job whose default name another job has taken."""
        path, _, key = job.first.subjects[0].partition("#")
        return f"{self._stem(path)}.{_NOT_IN_NAME.sub('', job.first.subject_name or key) or self.default_name(job)}"

    def _stem(self, path: str) -> str:
        """A file's name without its suffix or, if that says nothing, the nearest folder's that does."""
        *folders, name = path.partition(":")[2].split("/")
        stem = name.partition(".")[0]
        return next((each for each in (stem, *reversed(folders)) if each not in self._names.generic_files), stem)


def _known_texts(system: SystemContext, strings: PartialStrings, runner: Part) -> list[str]:
    """Those of the strings that are known once a service's settings are filled in, each once."""
    return list(dict.fromkeys(filter(is_known, messaging.filled_in(system, strings, runner))))


def draw_work(findings: Sequence[Finding], system: SystemContext, drawing: Drawing) -> None:
    placed = messaging.draw_messaging([each for each in findings if not isinstance(each, JobMention)], system, drawing)
    mentions = [each for each in findings if isinstance(each, JobMention)]
    jobs, pending = _Jobs(system), []
    for mention in sorted(mentions, key=lambda each: (not each.handlers, each.role, not each.names)):
        found = jobs.note(mention)
        pending += [] if found else [mention]
        for job in dict.fromkeys(found):
            job.schedules += mention.schedules
            if mention.role is JobRole.ENQUEUES:
                job.senders += [(mention.origin, runner) for runner in system.runners(mention.origin)]
    _join_by_topics(jobs.all, pending, placed)
    _add_platform_schedules(jobs.all, system)
    draw_deployed_jobs(system, drawing)
    taken: dict[tuple[Part, str], _Job] = {}
    for job in jobs.all:
        is_a_tool = job.first.role is JobRole.SUGGESTS and job.first.origin.path in drawing.tooling
        for runner in () if is_a_tool else job.runners:
            name = job.name or jobs.default_name(job)
            if not job.name and taken.setdefault((runner, name), job) is not job:
                name = jobs.qualified_name(job)
            _draw(job, name, runner, system, drawing)


def _join_by_topics(jobs: Iterable[_Job], others: Iterable[JobMention], placed: Sequence[messaging.PlacedUse]) -> None:
    """Where the call that registers a job also consumes a topic, give the job that topic's publishers and schedules."""
    at: defaultdict[Evidence, list[_Job]] = defaultdict(list)
    for job in jobs:
        at[job.first.origin.evidence[0]].append(job)
    schedules = {each.origin.evidence[0]: each.schedules for each in others if each.schedules}
    consumers: defaultdict[tuple[Part, str], dict[_Job, None]] = defaultdict(dict)
    for use, _, store, topic in placed:
        if topic and use.relation is Relation.CONSUMES and not use.task:
            here = at[use.origin.evidence[0]]
            consumers[store.part, topic] |= dict.fromkeys([job for job in here if job.name == topic] or here)
    for use, runner, store, topic in placed:
        for job in consumers[store.part, topic] if use.relation is Relation.PUBLISHES else ():
            job.senders.append((use.origin, runner))
            job.schedules += schedules.get(use.origin.evidence[0], ())


def _add_platform_schedules(jobs: Sequence[_Job], system: SystemContext) -> None:
    """Give each exported handler the schedule on which its platform calls it."""
    for file, listed in system.readings(PLATFORM_SCHEDULES):
        folder = file.path[: file.path.rfind("/") + 1]
        for target, schedule, _ in listed:
            for job in (each for each in jobs if each.name == target and each.first.origin.path.startswith(folder)):
                job.schedules.append((schedule,))


def _draw(job: _Job, name: str, runner: Part, system: SystemContext, drawing: Drawing) -> None:
    origin, doubtful = job.first.origin, job.first.role is JobRole.SUGGESTS
    times = _known_texts(system, tuple(each for each in job.schedules if each not in PERIODIC), runner)
    if doubtful and job.first.library != OWN and times[1:]:  # A loop's several pauses are no schedule.
        times = []
    schedule = "; ".join(times) or (plain(PERIODIC[0]) if job.schedules else "")
    id = drawing.entry_point(origin, runner, Kind.JOB, name, doubtful, schedule=schedule)
    for handler in job.first.handlers:
        drawing.edge(origin.path, id, Relation.CALLS, handler, origin.evidence, doubtful, runner)
    for sender, sending in job.senders:
        drawing.edge(sender.path, sender.owner, Relation.PUBLISHES, id, sender.evidence, doubtful, sending)
