"""An OpenAI-compatible server on loopback that answers sensibly, unless a test scripts it to misbehave."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def completion(content, finish="stop", usage=None, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": usage}


def failure(status, message="", headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


def nothing(_material):
    return {"claims": [], "passing": [], "notes": [], "verdicts": []}


class LlmServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, answer=nothing):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = answer  # from the material to the reply's object
        self.script = []  # responses, or functions of the request, used up in order
        self.respond = self.sensible  # once the script is used up
        self.delay = 0.0
        self.requests, self.headers = [], []
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.options = ["--model", "mock", "--base-url", self.url]
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def materials(self):
        return [material_of(request) for request in self.requests]

    @property
    def keys(self):
        return [headers["Authorization"] for headers in self.headers]

    def sensible(self, request):
        content = json.dumps(self.answer(material_of(request)))
        sent = sum(len(message["content"]) for message in request["messages"]) // 4 + 1
        return completion(content, usage={"prompt_tokens": sent, "total_tokens": sent + len(content) // 4})


def material_of(request):
    return request["messages"][-1]["content"]


@pytest.fixture
def llm():
    with LlmServer() as server:
        yield server
        server.shutdown()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(request)
            server.headers.append(self.headers)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
            response = server.script.pop(0) if server.script else server.respond
        time.sleep(server.delay)
        status, body, *headers = response(request) if callable(response) else response
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        with server.lock:
            server.in_flight -= 1
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **dict(*headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(ConnectionError):  # a client that timed out; the traceback would land in a later test's output
            self.wfile.write(data)

    def log_message(self, *_):
        pass
