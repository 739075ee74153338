"""A fake Jev on loopback. It keeps every request, and a test may replace or hold any reply."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import NamedTuple

from graphlin.cli.demo.answers import scripted_reply
from graphlin.cli.demo.story import ScriptedAnswer

KEY = "dummy-jev-key-5f2c"
WRITES = ScriptedAnswer("datastore", "database", None, {"writes": 0.95, "depends_on": 0.9})


class Received(NamedTuple):
    path: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def stage(self):
        return "A" if "activity" in self.body["questions"] else "B"


class Raw(NamedTuple):
    status: int
    body: bytes = b""
    headers: tuple = ()


class FakeJev:
    """`script` answers about an entity. `tamper(received, reply)` changes the reply in place, or returns a Raw."""

    def __init__(self):
        self.received = []
        self.script = lambda entity: WRITES
        self.tamper = lambda received, reply: None
        self.released = Event()
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers["Content-Length"]))
                fake.received.append(received := Received(self.path, dict(self.headers), raw))
                reply = scripted_reply(received.body, fake.script)
                answer = fake.tamper(received, reply) or Raw(200, json.dumps(reply).encode())
                with suppress(ConnectionError):
                    self.send_response(answer.status)
                    for header in (("Content-Length", len(answer.body)), *answer.headers):
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(answer.body)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"TYPESAFE_BASE_URL": self.address, "TYPESAFE_API_KEY": KEY}
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stage(self, name):
        return [each for each in self.received if each.stage == name]

    def hold(self, stage):
        """Replies of this stage wait until `released` is set."""
        self.released.clear()

        def wait(received, reply):
            if received.stage == stage:
                self.released.wait(60)

        self.tamper = wait

    def close(self):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()


def refusing(text):
    """A tamper: stage A finds every span that holds this text sensitive."""

    def tamper(received, reply):
        for at, span in enumerate(received.body["state"]["evidence"]):
            if received.stage == "A" and text in span["code"]:
                reply["answers"][f"sensitive_span_{at}"]["noul"] = 0.9

    return tamper
