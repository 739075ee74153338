"""The aspects, in the order in which they are drawn: requests look for routes, and configuration fills the gaps."""

from typing import Any

from graphlin.core.system.aspect import Aspect
from graphlin.core.system.configured import CONFIGURED
from graphlin.core.system.data.aspect import TABLES
from graphlin.core.system.grpc.aspect import GRPC
from graphlin.core.system.messaging.aspect import MESSAGING
from graphlin.core.system.requests.aspect import REQUESTS
from graphlin.core.system.routes.aspect import ROUTES

ASPECTS: tuple[Aspect[Any], ...] = (ROUTES, GRPC, TABLES, MESSAGING, REQUESTS, CONFIGURED)
