"""A loopback HTTP server that records its requests and misbehaves on demand."""

import json
import re
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


@dataclass
class Request:
    method: str
    target: str  # The path and query, as they were sent.
    headers: object  # Looked up in any case.
    body: bytes

    @property
    def path(self):
        return self.target.partition("?")[0]

    @property
    def query(self):
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """body is bytes, a value to send as JSON, or an iterator of bytes to send with no length."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)
    cut_at: int = None  # Hang up after this many bytes of the body.
    stall: bool = False  # With cut_at, go silent instead.


# Faults, beside any Reply. Each is given the request and a function that makes the true reply.

def hang_up(request, proceed):
    """Closes the connection without acting."""


def lose_reply(request, proceed):
    """Acts on the request, then closes the connection."""
    proceed()


def cut_short(request, proceed):
    reply = proceed()
    reply.cut_at = len(encoded(reply.body)) // 2
    return reply


def stall(request, proceed):
    reply = cut_short(request, proceed)
    reply.stall = True
    return reply


def corrupt(request, proceed):
    reply = proceed()
    reply.body = bytes(byte ^ 1 for byte in encoded(reply.body))
    return reply


def encoded(body):
    return json.dumps(body).encode() if isinstance(body, (dict, list)) else body


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.standin.answer(Request(self.command, self.path, self.headers, body))
        if reply:
            self.send(reply)
        else:
            self.close_connection = True

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = serve

    def send(self, reply):
        body = encoded(reply.body)
        sized = isinstance(body, bytes)
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, str(value))
        if sized:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        for piece in [body[:reply.cut_at]] if sized else body:
            self.wfile.write(piece)
        if reply.stall:
            self.server.standin.closing.wait()
        self.close_connection |= not sized or reply.cut_at is not None


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def server_bind(self):
        """Without the look-up of a host name that the base class makes."""
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def finish_request(self, request, client_address):
        try:
            super().finish_request(request, client_address)
        except OSError:
            pass  # Clients are killed, and give up, on purpose.


class Standin:
    """Serves from its creation until close(), or the end of a `with`.

    delay is the seconds by which each reply is held back; tls is an ssl.SSLContext.
    """

    def __init__(self, delay=0.0, tls=None):
        self.delay = delay
        self.requests = []
        self.exchanges = []  # (request, reply) for each that a route answered.
        self.closing = threading.Event()
        self._routes = []
        self._faults = []
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        if not self.closing.is_set():
            self.closing.set()
            self._server.socket.shutdown(socket.SHUT_RDWR)  # Wakes serve_forever() at once.
            self._server.shutdown()
            self._server.server_close()

    def route(self, method, pattern, handler):
        """handler(request, *groups) gives the Reply for paths that pattern matches whole.

        A later route comes before an earlier one.
        """
        self._routes.insert(0, (method, re.compile(pattern), handler))

    def fail(self, pattern, fault, times=1, method=None):
        """Applies fault to the next requests with pattern in their target; times=None is all."""
        self._faults.append({"pattern": pattern, "fault": fault, "left": times, "method": method})

    def seen(self, pattern="", method=None):
        """The requests so far with pattern in their target."""
        return [each for each in self.requests
                if re.search(pattern, each.target) and method in (None, each.method)]

    def unused_routes(self):
        """The routes that no request has reached."""
        return [f"{method} {pattern.pattern}" for method, pattern, _ in self._routes
                if not any(request.method == method and pattern.fullmatch(request.path)
                           for request, _ in self.exchanges)]

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            fault = self._take_fault(request)
        time.sleep(self.delay)
        if callable(fault):
            return fault(request, lambda: self.dispatch(request))
        return fault or self.dispatch(request)

    def dispatch(self, request):
        for method, pattern, handler in self._routes:
            match = pattern.fullmatch(request.path)
            if match and method == request.method:
                reply = handler(request, *match.groups())
                self.exchanges.append((request, reply))
                return reply
        return Reply(404, {"message": "Not Found"})

    def _take_fault(self, request):
        for each in self._faults:
            if (each["left"] != 0 and each["method"] in (None, request.method)
                    and re.search(each["pattern"], request.target)):
                each["left"] = each["left"] and each["left"] - 1
                return each["fault"]
        return None
