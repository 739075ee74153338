"""Builds the two requests to Jev and reads their replies. Stage A screens code for secrets; stage B classifies it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from hashlib import blake2b
from typing import Any, TypeGuard

from attrs import frozen
from msgspec.json import encode

from graphlin.core.classify.candidates import CalledEntity, Candidate, Occasion
from graphlin.model.decision import Pick
from graphlin.model.graph import Relation

VERSION = "intake-1/architecture-1"
"""The version of the questions. Change it with any question or stage A threshold, to invalidate cached answers."""

_BYTES_PER_TOKEN = 3
"""A low figure, so that token estimates are high and a budget is not overrun."""

OTHER = "other"
RELATIONS = tuple(map(Relation, ("calls", "reads", "writes", "publishes", "consumes", "depends_on")))

Pair = tuple[Candidate, CalledEntity]
Question = dict[str, Any]
Wording = Mapping[str, Question]
"""The template of each kind of question, as `graphlin/jev/questions.toml` gives them."""
MODEL_NAME = re.compile(r"[\w.:/-]{1,64}", re.ASCII)
_ROUNDING = 0.011
_MAX_TOKENS = 10**7


@frozen
class JevRequest:
    body: bytes
    questions: Mapping[str, Question]

    @property
    def tokens(self) -> int:
        """An estimate of the input tokens that this request will cost."""
        return len(self.body) // _BYTES_PER_TOKEN


def pairs_of(candidates: Iterable[Candidate]) -> list[Pair]:
    return [(candidate, entity) for candidate in candidates for entity in candidate.entities]


def texts_of(pairs: Sequence[Pair]) -> list[str]:
    """The snippets of code to send to Jev in one request: each text once, in order of first use."""
    spans = (span for candidate, entity in pairs for span in (candidate.snippet, *entity.context))
    return list(dict.fromkeys(span.text for span in spans))


def target_option(position: int) -> str:
    return f"target_{position}"


def screening_request(wording: Wording, candidates: Sequence[Candidate], occasion: Occasion, model: str) -> JevRequest:
    """Builds the first request to Jev (stage A): which snippets may hold secrets, and which calls matter?"""
    pairs = pairs_of(candidates)
    questions = {"activity": wording["activity"]}
    for at in range(len(texts_of(pairs))):
        questions |= _filled(wording, ["sensitive_span"], at)
    for at, positions in enumerate(_positions(pairs)):
        questions |= _filled(wording, ["sensitive_names", "relevant", "domain"], at, positions)
    return _request(model, {"occasion": occasion.value, **_state(pairs)}, questions)


def architecture_request(
    wording: Wording, approved: Sequence[Pair], model: str, relations: Sequence[Sequence[Relation]] | None = None
) -> JevRequest:
    """Builds the second request to Jev (stage B): what does each call that passed screening reach, and how?"""
    questions: dict[str, Question] = {}
    for at, positions in enumerate(_positions(approved)):
        count = len(approved[at][1].targets)
        targets = {target_option(each): f"It is, or reaches, `entities[{at}].targets[{each}]`" for each in range(count)}
        kinds = ["role", "target"] if targets else ["role"]
        kinds += (*(relations[at] if relations else RELATIONS), "missing_context")
        questions |= _filled(wording, kinds, at, positions)
        if targets:
            questions[f"target_{at}"]["criteria"] = targets | wording["target"]["criteria"]
    return _request(model, _state(approved), questions)


def cache_key(candidate: Candidate, circumstances: object) -> str:
    """The key under which Jev's answers are cached: a hash of what is sent, and of the settings (`circumstances`)."""
    return blake2b(encode([VERSION, circumstances, _state(pairs_of([candidate]))]), digest_size=16).hexdigest()


def _state(pairs: Sequence[Pair]) -> dict[str, object]:
    """The part of a request that its questions refer to: the code and the called names, but no path, line or id."""
    entities = [
        {
            "name": entity.name,
            "library": entity.library,
            "calls": entity.calls,
            "caller": candidate.caller,
            "evidence": positions,
            "targets": [{"name": to.name, "kind": to.kind, "technology": to.technology} for to in entity.targets],
        }
        for (candidate, entity), positions in zip(pairs, _positions(pairs), strict=True)
    ]
    evidence = [{"code": text} for text in texts_of(pairs)]
    return {"language": pairs[0][0].language, "evidence": evidence, "entities": entities}


def _positions(pairs: Sequence[Pair]) -> list[list[int]]:
    texts = texts_of(pairs)
    return [[texts.index(text) for text in texts_of([pair])] for pair in pairs]


def _filled(wording: Wording, kinds: Iterable[str], at: int, positions: Iterable[int] = ()) -> dict[str, Question]:
    """Fills in the question templates of these `kinds` for the snippet or called thing numbered `at`."""
    where = " with ".join(f"`evidence[{each}].code`" for each in positions)
    fill = partial(str.format, at=at, subject=f"`entities[{at}].name`", where=where)
    return {f"{kind}_{at}": wording[kind] | {"instructions": fill(wording[kind]["instructions"])} for kind in kinds}


def _request(model: str, state: Mapping[str, object], questions: Mapping[str, Question]) -> JevRequest:
    return JevRequest(encode({"model": model, "state": state, "questions": questions}), questions)


class MalformedReply(Exception):
    """Raised when Jev's response is not a JSON object with answers."""


@frozen
class Reply:
    """Jev's valid answers to one request, by question id. A "noul", in Jev's terms, is the probability of a yes."""

    nouls: Mapping[str, float]
    picks: Mapping[str, Pick]
    unanswered: int
    model: str
    input_tokens: int
    output_tokens: int


def read_reply(body: bytes, request: JevRequest) -> Reply:
    """Parses a reply and checks it against the questions asked. An answer that is wrong in any way is dropped."""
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
    name = model if isinstance(model, str) and MODEL_NAME.fullmatch(model) else ""
    tokens = _count(usage.get("input_tokens")) or request.tokens, _count(usage.get("output_tokens"))
    return Reply(nouls, picks, len(request.questions) - len(nouls) - len(picks), name, *tokens)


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
    """Builds an object of Jev's JSON reply, in which a key with two different values gets None, and so no answer."""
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
