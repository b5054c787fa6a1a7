"""An OpenAI-compatible server on loopback that answers sensibly, unless a test scripts it to misbehave."""

import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish="stop", usage=None, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": usage}


def failure(status, message="", headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


class LlmServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.keys = [], []
        self.script = []  # responses, or functions of the request, used up in order
        self.verdict, self.title, self.rewrite, self.delay = "lasting", "", lambda text: text, 0.0
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.options = ["--model", "mock", "--base-url", f"http://127.0.0.1:{self.server_port}/v1"]
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def prompts(self):
        return [request["messages"][0]["content"] for request in self.requests]

    def answer(self, request):
        prompt = request["messages"][0]["content"]
        if items := re.findall(r"(?m)^(S\d+): ", prompt):
            verdict = self.verdict if f'"{self.verdict}"' in prompt else "unsure"
            return json.dumps({"verdicts": [{"item": item, "verdict": verdict} for item in items]})
        notes = {}
        for letter, number, text in re.findall(r'(?m)^([A-Z])(\d+): (".*")$', prompt):
            written = self.rewrite(json.loads(text))
            notes.setdefault(letter, []).extend([{"source": letter + number, "text": written}] if written else [])
        return json.dumps(
            {"notes": [{"note": n, "title": self.title, "claims": claims} for n, claims in notes.items()]}
        )

    def sensible(self, request):
        content = self.answer(request)
        tokens = [len(text) // 4 for text in (request["messages"][0]["content"], content)]
        return completion(content, usage={"prompt_tokens": tokens[0], "total_tokens": sum(tokens)})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(request)
            server.keys.append(self.headers["Authorization"])
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
            response = server.script.pop(0) if server.script else server.sensible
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
