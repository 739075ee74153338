"""Where snippets would go, by the environment of the process that would send them."""

from graphlin.jev.endpoint import Endpoint, configured_endpoint
from graphlin.workspace.params import Params
from graphlin.workspace.reading import Reading


def answer(reading: Reading, params: Params) -> Endpoint:
    return configured_endpoint()
