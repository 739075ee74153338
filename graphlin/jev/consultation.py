"""Runs stage A and then stage B for one batch of candidates, under one deadline."""

from collections.abc import Awaitable, Callable, Mapping, Sequence

import trio
from attrs import define, field

from graphlin.core.classify.candidates import Candidate, Occasion
from graphlin.core.classify.questions import JevRequest, architecture_request, screening_request
from graphlin.core.classify.replies import Reply
from graphlin.core.classify.routing import routed_relations
from graphlin.core.classify.screening import conclude, screen
from graphlin.jev.client import Cause, Failure
from graphlin.model.decision import JevVerdict

DEADLINE_S = 5.0

Ask = Callable[[JevRequest], Awaitable[Reply]]


@define
class Consultation:
    """The answers and any failure. Stage A's answers stay if stage B fails, so sensitive lines are remembered."""

    verdicts: Mapping[Candidate, JevVerdict] = field(factory=dict)
    failure: Failure | None = None


async def consult(
    ask: Ask, candidates: Sequence[Candidate], occasion: Occasion, model: str, *, routed: bool = False
) -> Consultation:
    result = Consultation()
    try:
        with trio.fail_after(DEADLINE_S):
            reply = await ask(screening_request(candidates, occasion, model))
            screening, unanswered = screen(candidates, reply), reply.unanswered
            result.verdicts = conclude(screening, None, None)
            if screening.approved:
                relations = [routed_relations(each.route) for each in screening.approved.values()] if routed else None
                request = architecture_request(list(screening.approved), model, relations)
                reply = await ask(request)
                result.verdicts, unanswered = conclude(screening, request, reply), unanswered + reply.unanswered
        if unanswered:
            result.failure = Failure(Cause.INVALID, f"The classifier gave no valid answer to {unanswered} questions")
    except trio.TooSlowError:
        result.failure = Failure(Cause.TIMEOUT, f"The classifier did not answer within {DEADLINE_S:g} s")
    except Failure as failure:
        result.failure = failure
    return result
