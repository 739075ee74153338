"""Parses Jev's reply and checks it against the questions asked. An answer that is wrong in any way is dropped."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeGuard

from attrs import frozen

from graphlin.core.classify.questions import JevRequest, Question
from graphlin.model.decision import Pick

MODEL_NAME = re.compile(r"[\w.:/-]{1,64}", re.ASCII)
_ROUNDING = 0.011
_MAX_TOKENS = 10**7


class MalformedReply(Exception):
    """The body of the response is not a JSON object with answers."""


@frozen
class Reply:
    """The valid answers, by question id. A "noul" is Jev's term for a yes-or-no answer: the probability of yes."""

    nouls: Mapping[str, float]
    picks: Mapping[str, Pick]
    unanswered: int
    model: str
    input_tokens: int
    output_tokens: int


def read_reply(body: bytes, request: JevRequest) -> Reply:
    try:
        reply = json.loads(body, object_pairs_hook=_without_conflicts)
    except (ValueError, RecursionError):
        raise MalformedReply from None
    if not isinstance(reply, dict) or not isinstance(answers := reply.get("answers"), dict):
        raise MalformedReply
    nouls, picks = {}, {}
    for id, question in request.questions.items():
        answer = _fields(answers.get(id))
        if answer.get("type") != question["type"]:
            continue
        if question["type"] == "choice":
            if pick := _pick(answer, question):
                picks[id] = pick
        elif _is_probability(noul := answer.get("noul")):
            nouls[id] = float(noul)
    model, usage = reply.get("model"), _fields(reply.get("usage"))
    return Reply(
        nouls,
        picks,
        len(request.questions) - len(nouls) - len(picks),
        model if isinstance(model, str) and MODEL_NAME.fullmatch(model) else "",
        _count(usage.get("input_tokens")) or request.tokens,
        _count(usage.get("output_tokens")),
    )


def _pick(answer: Mapping[str, Any], question: Question) -> Pick | None:
    option, confidence, odds = answer.get("choice"), answer.get("confidence"), _fields(answer.get("probabilities"))
    if not (isinstance(option, str) and option in odds and odds.keys() <= question["criteria"].keys()):
        return None
    if not (_is_probability(confidence) and all(map(_is_probability, odds.values()))):
        return None
    # Each number is rounded to two places, so the sum of many strays further.
    is_distribution = abs(sum(odds.values()) - 1) <= max(0.05, 0.005 * len(odds))
    is_likeliest = odds[option] >= max(odds.values()) - _ROUNDING
    return Pick(option, float(odds[option]), float(confidence)) if is_distribution and is_likeliest else None


def _without_conflicts(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Builds a JSON object in which a key that is given two different values becomes None."""
    fields: dict[str, object] = {}
    for key, value in pairs:
        fields[key] = value if fields.get(key, value) == value else None
    return fields


def _fields(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _is_probability(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1


def _count(value: object) -> int:
    return value if type(value) is int and 0 <= value <= _MAX_TOKENS else 0
