"""Runs `graphlin eval`, which measures how well Jev classifies test cases whose right edges are known."""

import tomllib
from contextlib import aclosing
from importlib.resources import files

import msgspec
import trio

from graphlin.core.classify.candidates import Occasion
from graphlin.core.classify.questions import JevRequest, Reply
from graphlin.core.classify.scoring import Case, Score, Trial, candidates_of, judge, total
from graphlin.jev.client import Cause, JevClient, consult
from graphlin.jev.endpoint import JevEndpoint
from graphlin.model.errors import UserError
from graphlin.packs import load_rules


def load_cases() -> list[Case]:
    return msgspec.convert(tomllib.loads(files(__package__).joinpath("cases.toml").read_text())["case"], list[Case])


async def evaluate(endpoint: JevEndpoint) -> tuple[Score, Score]:
    """Scores Jev twice: asking every question, then only those that suit each call's domain, such as database."""
    cases, scores = load_cases(), []
    for routed in (False, True):
        async with aclosing(JevClient(endpoint)) as client:
            scores.append(total([await _try(client, case, routed=routed) for case in cases]))
    return scores[0], scores[1]


async def _try(client: JevClient, case: Case, *, routed: bool) -> Trial:
    sent = []

    async def ask(request: JevRequest) -> Reply:
        sent.append(request.body)
        return await client.ask(request)

    candidates = candidates_of(case, load_rules())
    began = trio.current_time()
    result = await consult(ask, candidates, Occasion.LISTED, client.endpoint.model, routed=routed)
    seconds, failure = trio.current_time() - began, result.failure
    if failure and failure.trouble is Cause.UNAUTHORIZED:
        raise UserError(str(failure))
    await trio.sleep(failure.cool_down_s if failure else 0)
    return judge(case, result.verdicts, sent, seconds, str(failure) if failure else None)
