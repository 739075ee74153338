"""Outgoing requests, as an aspect."""

from graphlin.core.system.aspect import Aspect
from graphlin.core.system.requests.finding import find_requests
from graphlin.core.system.requests.targets import draw_requests

REQUESTS = Aspect(find_requests, draw_requests)
