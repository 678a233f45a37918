"""A real HTTP server on loopback that answers as a function says, and fails when told to.

with Server(lambda call: Reply(json={"path": call.path})) as server:
    server.fail(Reply(429, headers={"Retry-After": "3"}), HANG_UP, path="/t/")
    ...  # the next two calls under /t/ fail; server.calls lists all that were made
"""

import json as jsonlib
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from ingest import http


@dataclass
class Call:
    method: str
    path: str
    query: dict[str, list[str]]
    headers: dict[str, str]  # names in lower case
    body: bytes

    def get(self, name, default=None):
        return self.query.get(name, [default])[0]

    def json(self):
        return jsonlib.loads(self.body)


@dataclass
class Reply:
    status: int = 200
    body: bytes | str = b""
    headers: dict[str, str] = field(default_factory=dict)
    json: object = None

    def content(self):
        body = self.body if self.json is None else jsonlib.dumps(self.json)
        return body.encode() if isinstance(body, str) else body


# Faults, beside any Reply. PASS lets one call through, to place a fault after it.
PASS = "answer as usual"
HANG_UP = "close the connection without an answer"
CUT_OFF = "announce the usual answer and send half of it"
STALL = "never answer"


class Server:
    def __init__(self, answer):
        self.answer = answer
        self.calls = []
        self._faults = []
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self._server.handle_error = self._note_error
        self._errors = []
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    def fail(self, *faults, path=""):
        """Each fault meets one of the next calls whose path contains `path`."""
        self._faults += [(path, fault) for fault in faults]

    def paths(self):
        return [call.path for call in self.calls]

    def _next_fault(self, call):
        for index, (path, _) in enumerate(self._faults):
            if path in call.path:
                return self._faults.pop(index)[1]
        return PASS

    def _note_error(self, request, address):
        error = sys.exception()
        if not isinstance(error, ConnectionError):
            self._errors.append(error)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server, url = self.server.owner, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.command, unquote(url.path), parse_qs(url.query, keep_blank_values=True), headers, body)
        server.calls.append(call)
        fault = server._next_fault(call)
        self.close_connection = fault in (HANG_UP, CUT_OFF, STALL)
        if fault is STALL:
            server._closing.wait()
        elif fault is not HANG_UP:
            self._send(fault if isinstance(fault, Reply) else server.answer(call), fault is CUT_OFF)

    do_POST = do_GET

    def _send(self, reply, cut_off):
        content = reply.content()
        self.send_response(reply.status)
        usual = {"Content-Length": str(len(content))}
        if reply.json is not None:
            usual["Content-Type"] = "application/json; charset=utf-8"
        for name, value in (usual | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if cut_off else content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the client would have slept; it sleeps none. Import it to use it."""
    slept = []
    monkeypatch.setattr(http, "sleep", slept.append)
    return slept
