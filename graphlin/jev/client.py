"""Sends requests to Jev, without retries. Only this module reads the API key, and no error quotes a reply."""

import os
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import StrEnum
from http import HTTPStatus

import httpx
import trio
from attrs import define, evolve, field

from graphlin import __version__
from graphlin.core.classify.candidates import Candidate, Occasion
from graphlin.core.classify.questions import (
    JevRequest,
    MalformedReply,
    Reply,
    architecture_request,
    read_reply,
    screening_request,
)
from graphlin.core.classify.screening import conclude, routed_relations, screen
from graphlin.jev.endpoint import JevEndpoint, wording
from graphlin.model.decision import JevVerdict
from graphlin.model.errors import UserError

MAX_REQUEST_BYTES = 128 << 10
MAX_REPLY_BYTES = 256 << 10
MIN_COOL_DOWN_S = 1.0
MAX_COOL_DOWN_S = 60.0
_OVERLOADED = 529
DEADLINE_S = 5.0

Ask = Callable[[JevRequest], Awaitable[Reply]]


class Cause(StrEnum):
    UNAUTHORIZED = "unauthorized"
    REFUSED = "refused"
    RATE_LIMITED = "rate_limited"
    OVERLOADED = "overloaded"
    UNAVAILABLE = "unavailable"
    TIMEOUT = "timeout"
    INVALID = "invalid"
    CANCELLED = "cancelled"
    QUEUE_FULL = "queue_full"


class Failure(Exception):
    """Raised when a request to Jev gives no usable reply. `cool_down_s` is how long the server asks us to wait."""

    def __init__(self, trouble: Cause, message: str, cool_down_s: float = 0.0) -> None:
        super().__init__(message)
        self.trouble = trouble
        self.cool_down_s = cool_down_s


class JevClient:
    def __init__(self, endpoint: JevEndpoint) -> None:
        self.endpoint = endpoint
        key = self._key = os.environ.get("TYPESAFE_API_KEY", "").strip()
        if not key:
            raise UserError("TYPESAFE_API_KEY is not set; set it where Graphlin starts, after `graphlin stop`")
        if not (key.isascii() and key.isprintable()) or " " in key:
            raise UserError("TYPESAFE_API_KEY holds a space or a character that no key has; correct it")
        headers = {
            "Authorization": f"Bearer {key}",
            "Content-Type": "application/json",
            # A compressed reply could swell past the limit.
            "Accept-Encoding": "identity",
            "User-Agent": f"graphlin/{__version__}",
        }
        try:
            # The caller's deadline is the only one. A proxy would carry a loopback request off the machine.
            self._http = httpx.AsyncClient(
                headers=headers, timeout=None, follow_redirects=False, trust_env=not endpoint.is_local
            )
        except (ImportError, OSError, ValueError, httpx.InvalidURL):
            raise UserError("The environment's proxy or certificate settings cannot be used; correct them") from None

    async def ask(self, request: JevRequest) -> Reply:
        if len(request.body) > MAX_REQUEST_BYTES:
            raise Failure(Cause.REFUSED, "A request was too large to send")
        body = bytearray()
        try:
            async with self._http.stream("POST", self.endpoint.url, content=request.body) as response:
                if response.status_code != HTTPStatus.OK:
                    raise _refusal(response)
                async for piece in response.aiter_raw():
                    body += piece
                    if len(body) > MAX_REPLY_BYTES:
                        raise Failure(Cause.INVALID, "The classifier's reply was too large")
            reply = read_reply(bytes(body), request)
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise Failure(Cause.UNAVAILABLE, f"The classifier cannot be reached ({type(error).__name__})") from None
        except MalformedReply:
            raise Failure(Cause.INVALID, "The classifier's reply was not the JSON expected") from None
        return evolve(reply, model="") if self._key in reply.model else reply

    async def aclose(self) -> None:
        await self._http.aclose()


def _refusal(response: httpx.Response) -> Failure:
    """The failure for an HTTP error status. The body is never read, since it may repeat the source that was sent."""
    status = response.status_code
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return Failure(Cause.UNAUTHORIZED, f"The classifier refused the key ({status}); check TYPESAFE_API_KEY")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return Failure(Cause.RATE_LIMITED, f"The classifier asks for fewer requests ({status})", _wait(response))
    if status == _OVERLOADED:
        return Failure(Cause.OVERLOADED, f"The classifier is overloaded ({status})", _wait(response))
    if response.is_server_error:
        return Failure(Cause.UNAVAILABLE, f"The classifier failed ({status})")
    remedy = "check TYPESAFE_BASE_URL and TYPESAFE_DEFAULT_MODEL"
    return Failure(Cause.REFUSED, f"The classifier did not take the request ({status}); {remedy}")


def _wait(response: httpx.Response) -> float:
    milliseconds, after = response.headers.get("retry-after-ms", ""), response.headers.get("retry-after", "")
    readings: tuple[Callable[[], float], ...] = (
        lambda: float(milliseconds) / 1000,
        lambda: float(after),
        lambda: parsedate_to_datetime(after).timestamp() - time.time(),
    )
    for read in readings:
        with suppress(ValueError, OverflowError):
            return min(MAX_COOL_DOWN_S, max(MIN_COOL_DOWN_S, read()))
    return MIN_COOL_DOWN_S


@define
class Consultation:
    """The result of asking Jev about one batch of code: the answers that came, and the failure if there was one."""

    verdicts: Mapping[Candidate, JevVerdict] = field(factory=dict)
    failure: Failure | None = None


async def consult(
    ask: Ask, candidates: Sequence[Candidate], occasion: Occasion, model: str, *, routed: bool = False
) -> Consultation:
    """Asks Jev about a batch of code under one deadline: first to screen it for secrets, then to classify its calls."""
    result = Consultation()
    try:
        with trio.fail_after(DEADLINE_S):
            reply = await ask(screening_request(wording(), candidates, occasion, model))
            screening, unanswered = screen(candidates, reply), reply.unanswered
            result.verdicts = conclude(screening, None, None)
            if screening.approved:
                relations = [routed_relations(each.route) for each in screening.approved.values()] if routed else None
                request = architecture_request(wording(), list(screening.approved), model, relations)
                reply = await ask(request)
                result.verdicts, unanswered = conclude(screening, request, reply), unanswered + reply.unanswered
        if unanswered:
            result.failure = Failure(Cause.INVALID, f"The classifier gave no valid answer to {unanswered} questions")
    except trio.TooSlowError:
        result.failure = Failure(Cause.TIMEOUT, f"The classifier did not answer within {DEADLINE_S:g} s")
    except Failure as failure:
        result.failure = failure
    return result
