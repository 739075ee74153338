"""The kinds of rule that describe jobs. `docs/packs/jobs.md` has their keys."""

from graphlin.core.system.packs.rules import ArgumentPlace, LibraryCall, Rule


class JobCall(LibraryCall):
    """The base of the rules for library calls that register, enqueue or schedule a job."""

    library: str = ""
    name: ArgumentPlace | None = None
    name_in_chain: bool = False
    handler: ArgumentPlace | None = None
    schedule: ArgumentPlace | None = None
    schedule_options: tuple[str, ...] = ()
    schedule_in_chain: bool = False
    unit: str = ""
    unit_argument: ArgumentPlace | None = None
    in_worker: bool = False


class JobHandler(JobCall):
    """A rule for the calls and decorators that make a function a job, such as `cron.schedule("@daily", purge)`."""

    many: bool = False
    optional_name: bool = False
    event: ArgumentPlace | None = None
    arguments: ArgumentPlace | None = None


class JobEnqueue(JobCall):
    """A rule for the calls that put a job on a queue, such as `queue.enqueue(send_mail)`."""

    triggers: tuple[str, ...] = ()


class JobTimer(JobCall):
    """A rule for a language's own timers, which make a tentative job of their callback or of the function around."""

    files: tuple[str, ...] = ("*",)
    not_files: tuple[str, ...] = ()
    unless_calls: tuple[str, ...] = ()
    in_loop: bool = False


class JobLoop(Rule):
    """A rule for the endless loops of a language that are tentative jobs, though they call none of its timers."""

    pauses: tuple[str, ...] = ()
    files: tuple[str, ...] = ("*",)
    not_files: tuple[str, ...] = ()
    unless_calls: tuple[str, ...] = ()


class JobExports(Rule):
    """A rule for the files whose exported functions a library runs as jobs."""

    packages: tuple[str, ...]
    files: tuple[str, ...] = ("*",)
    library: str = ""


class JobClass(Rule):
    """A rule for the base classes and interfaces of a library whose subclasses are jobs."""

    bases: tuple[str, ...]
    in_worker: bool = False


class JobSetting(Rule):
    """A rule for a variable or attribute that lists a library's handlers, such as `functions` in arq's settings."""

    name: str
    packages: tuple[str, ...]
    library: str = ""


class JobNames(Rule):
    """A rule that lists the names by which handlers, schedules and a project's own job machinery are known."""

    methods: tuple[str, ...] = ()
    handler_keys: tuple[str, ...] = ()
    schedule_keys: tuple[str, ...] = ()
    schedule_calls: tuple[str, ...] = ()
    queue_packages: tuple[str, ...] = ()
    name_keys: tuple[str, ...] = ()
    generic_functions: tuple[str, ...] = ()
    generic_files: tuple[str, ...] = ()
    not_handlers: tuple[str, ...] = ()
    not_jobs: tuple[str, ...] = ()
    request_handlers: tuple[str, ...] = ()
    workers: tuple[str, ...] = ()
    hosts_of_jobs: tuple[str, ...] = ()
    exported_handlers: tuple[str, ...] = ()
    definitions_in: tuple[str, ...] = ()
    tables_in: tuple[str, ...] = ()
    own_registrars: tuple[str, ...] = ()
    own_schedulers: tuple[str, ...] = ()
    own_subscribers: tuple[str, ...] = ()
    own_queues: tuple[str, ...] = ()
    own_decorators: tuple[str, ...] = ()
    own_bases: tuple[str, ...] = ()
    own_senders: tuple[str, ...] = ()
    own_task_senders: tuple[str, ...] = ()
