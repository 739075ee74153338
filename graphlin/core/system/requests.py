"""Outgoing HTTP."""

from graphlin.core.system.aspect import Aspect

REQUESTS: Aspect[object] = Aspect(lambda scene: (), lambda findings, world, drawing: None)
