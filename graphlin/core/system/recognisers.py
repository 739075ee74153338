"""The recognisers, in the order in which they are drawn: requests look for routes, and configuration fills the gaps."""

from typing import Any

from graphlin.core.system.data.recogniser import TABLES
from graphlin.core.system.grpc.recogniser import GRPC
from graphlin.core.system.messaging.recogniser import MESSAGING
from graphlin.core.system.recogniser import Recogniser
from graphlin.core.system.requests.finding import find_requests
from graphlin.core.system.requests.targets import draw_requests
from graphlin.core.system.routes.recogniser import ROUTES
from graphlin.core.system.settings.recogniser import CONFIGURED

REQUESTS = Recogniser(find_requests, draw_requests)
RECOGNISERS: tuple[Recogniser[Any], ...] = (ROUTES, GRPC, TABLES, MESSAGING, REQUESTS, CONFIGURED)
