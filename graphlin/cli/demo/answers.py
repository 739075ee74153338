"""A local HTTP server that stands in for the classifier. It answers from a script, by library and method name."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from graphlin.cli.demo.story import STORY, ScriptedAnswer

MODEL = "scripted"
_THINKING_S = 0.8
_NO, _YES = 0.03, 0.95


Script = Callable[[Mapping[str, Any]], ScriptedAnswer]


def shop_script(entity: Mapping[str, Any]) -> ScriptedAnswer:
    return STORY.answers.get(entity["library"], {}).get(entity["calls"][-1], ScriptedAnswer())


def scripted_reply(request: Mapping[str, Any], script: Script) -> dict[str, Any]:
    answers = {id: _answer(id, question, request["state"], script) for id, question in request["questions"].items()}
    usage = {"input_tokens": len(json.dumps(request)) // 4, "output_tokens": 0}
    return {"model": MODEL, "answers": answers, "usage": usage}


def serve_answers(pause: Callable[[float], None]) -> ThreadingHTTPServer:
    """Make the server and bind it to a free loopback port. The caller starts it."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(scripted_reply(request, shop_script)).encode()
            pause(_THINKING_S)
            with suppress(ConnectionError):
                self.send_response(HTTPStatus.OK)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)


def _answer(id: str, question: Mapping[str, Any], state: Mapping[str, Any], script: Script) -> dict[str, Any]:
    if id == "activity":
        return _pick("implement", question)
    subject, _, position = id.rpartition("_")
    if subject.startswith("sensitive"):
        return {"type": "noul", "noul": _NO}
    entity = state["entities"][int(position)]
    scripted = script(entity)
    if question["type"] == "noul":
        relevance = _NO if scripted == ScriptedAnswer() else _YES
        return {"type": "noul", "noul": relevance if subject == "relevant" else scripted.support.get(subject, _NO)}
    names = [target["name"] for target in entity["targets"]]
    target = f"target_{names.index(scripted.target)}" if scripted.target in names else "other"
    return _pick({"role": scripted.role, "domain": scripted.domain, "target": target}[subject], question)


def _pick(option: str, question: Mapping[str, Any]) -> dict[str, Any]:
    rest = round((1 - _YES) / (len(question["criteria"]) - 1), 2)
    odds = {each: _YES if each == option else rest for each in question["criteria"]}
    return {"type": "choice", "choice": option, "confidence": 0.92, "probabilities": odds}
