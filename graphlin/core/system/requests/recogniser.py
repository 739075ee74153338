"""Outgoing requests, as an recogniser."""

from graphlin.core.system.recogniser import Recogniser
from graphlin.core.system.requests.finding import find_requests
from graphlin.core.system.requests.targets import draw_requests

REQUESTS = Recogniser(find_requests, draw_requests)
