"""A model server on loopback that says what the test tells it to, in each host's own protocol."""

import json
import queue
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple


class Say(NamedTuple):
    text: str


class Use(NamedTuple):
    tool: str
    arguments: dict | str
    """Text is the input of one of Codex's free-form tools."""


class ModelServer:
    """Each request of the agent's loop waits in `asked` until the test puts a Say or a Use in `answers`."""

    def __init__(self):
        self.requests = []
        """Every body, the host's side requests included."""
        self.asked = queue.Queue()
        self.answers = queue.Queue()
        self.numbers = count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.answers.put(Say("Closed."))
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.partition("?")[0]
        protocol = next((protocol for ending, protocol in _PROTOCOLS.items() if route.endswith(ending)), None)
        if protocol is None:
            self.send_error(404)
            return
        model = self.server.model
        model.requests.append(body)
        answer = Say("Fine.")
        # A request without tools is the host's own, such as one for a title.
        if body.get("tools") or "additional_tools" in json.dumps(body.get("input")):
            model.asked.put(body)
            answer = model.answers.get()
        with suppress(OSError):
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in protocol(answer, f"call_{next(model.numbers)}"):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


def _messages(answer, call_id):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    if isinstance(answer, Say):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer.text}, "end_turn"
    else:
        block = {"type": "tool_use", "id": call_id, "name": answer.tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(answer.arguments)}, "tool_use"
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(answer, call_id):
    if isinstance(answer, Say):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer.text}]}
    elif isinstance(answer.arguments, str):
        item = {"type": "custom_tool_call", "call_id": call_id, "name": answer.tool, "input": answer.arguments}
    else:
        item = {"type": "function_call", "call_id": call_id, "name": answer.tool}
        item["arguments"] = json.dumps(answer.arguments)
    yield {"type": "response.created", "response": {"id": f"response_{call_id}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"response_{call_id}"}}


def _generated_content(answer, call_id):
    call = isinstance(answer, Use) and {"functionCall": {"name": answer.tool, "args": answer.arguments}}
    content = {"role": "model", "parts": [call or {"text": answer.text}]}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}]}


def _chat_completions(answer, call_id):
    if isinstance(answer, Say):
        delta, finish = {"content": answer.text}, "stop"
    else:
        function = {"name": answer.tool, "arguments": json.dumps(answer.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]}
        finish = "tool_calls"
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish}
    yield {"id": call_id, "object": "chat.completion.chunk", "created": 0, "model": "scripted", "choices": [choice]}


_PROTOCOLS = {
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    ":streamGenerateContent": _generated_content,
    "/v1/chat/completions": _chat_completions,
}
