"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def verdict(counterpart, preferred="OTHER", switch="none", reasons=()):
    listed = [{"text": text, "topic": topic} for text, topic in reasons]
    return {"counterpart": counterpart, "preferred": preferred, "switch": switch, "reasons": listed}


def completion(content):
    """A response: its status, body and headers."""
    return 200, {"choices": [{"message": {"role": "assistant", "content": content}}]}, {}


def saying(*verdicts):
    return completion(json.dumps({"verdicts": verdicts}))


def failing(status, message="No.", code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def rivals_win(asked):
    return saying(*map(verdict, asked["rivals"]))


class Server(ThreadingHTTPServer):
    """Gives the responses in `script` first, then what `respond` makes of each question."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.respond = [], rivals_win
        self.bodies, self.headers = [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def texts(self):
        return [_asked(body)["review"]["text"] for body in self.bodies]

    def handle_error(self, request, client_address):
        """A client that has timed out or been killed closes its connection."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.bodies.append(body)
        server.headers.append({name.lower(): value for name, value in self.headers.items()})
        status, content, headers = server.script.pop(0) if server.script else server.respond(_asked(body))
        encoded = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(encoded), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(encoded)

    def log_message(self, *arguments):
        pass


def _asked(body):
    return json.loads(body["messages"][-1]["content"])
