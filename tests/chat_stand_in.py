"""A scripted OpenAI-compatible server on loopback, for faults that no real one gives on cue."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    seconds_a_byte: float = 0


@dataclass
class Request:
    body: dict
    headers: dict
    at: float

    @property
    def material(self):
        return self.body["messages"][-1]["content"]


def says(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return Reply({"choices": [choice]})


def scores(score):
    return says(json.dumps({"score": score}))


class ChatStandIn(ThreadingHTTPServer):
    """`script` maps a Request to a Reply. Use it in a `with` block."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def judge(self, **settings):
        return {"model": "scripted", "url": self.url, **settings}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(body, dict(self.headers), time.monotonic())
        self.server.requests.append(request)
        is_chat = self.path == "/v1/chat/completions"
        reply = self.server.script(request) if is_chat else Reply("no such route", 404)
        content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        with suppress(ConnectionError):  # The client has given up.
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(content), **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            step = 1 if reply.seconds_a_byte else len(content) + 1
            for start in range(0, len(content), step):
                time.sleep(reply.seconds_a_byte)
                self.wfile.write(content[start : start + step])

    def log_message(self, *arguments):
        pass
