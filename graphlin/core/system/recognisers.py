"""The recognisers. Each finds one kind of thing for the system view, such as routes or tables."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from attrs import frozen

from graphlin.core.system.commands.recogniser import draw_commands, find_commands
from graphlin.core.system.data.recogniser import find_tables
from graphlin.core.system.data.tables import draw_tables
from graphlin.core.system.dispatch.recogniser import draw_dispatch, find_dispatch
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.jobs.recogniser import draw_work, find_work
from graphlin.core.system.pages.recogniser import draw_pages, find_pages
from graphlin.core.system.requests.recogniser import find_requests
from graphlin.core.system.requests.targets import draw_requests
from graphlin.core.system.routes.recogniser import draw_routes, find_routes
from graphlin.core.system.rpc.recogniser import draw_rpcs, find_rpcs
from graphlin.core.system.settings.recogniser import draw_configured, find_addresses
from graphlin.core.system.system_context import SystemContext
from graphlin.core.system.vendors.finding import find_vendors
from graphlin.core.system.vendors.targets import draw_vendors

Finding = TypeVar("Finding")


@frozen
class Recogniser(Generic[Finding]):
    """Adds one kind of thing, such as routes, to the system view: `find` reads each file, and `draw` joins them."""

    find: Callable[[FileContext], Iterable[Finding]]
    """Gives one file's findings when it is linked. They are hashable, and hold none of the evaluator's values."""
    draw: Callable[[Sequence[Finding], SystemContext, Drawing], None]
    """Turns all files' findings, in order of path, into nodes and edges. It runs again whenever they change."""


RECOGNISERS: tuple[Recogniser[Any], ...] = (
    Recogniser(find_routes, draw_routes),
    Recogniser(find_rpcs, draw_rpcs),
    Recogniser(find_pages, draw_pages),
    Recogniser(find_commands, draw_commands),
    Recogniser(find_tables, draw_tables),
    Recogniser(find_work, draw_work),
    Recogniser(find_dispatch, draw_dispatch),
    Recogniser(find_vendors, draw_vendors),
    Recogniser(find_requests, draw_requests),
    Recogniser(find_addresses, draw_configured),
)
"""In the order in which they are drawn: requests look for routes and vendors, and configuration fills the gaps."""
