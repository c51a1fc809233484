"""An HTTP proxy on loopback, before a test's own server, that spoils a request when told to."""

import threading
from collections import deque
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

MISHAPS = (
    "drop the request",
    "drop the reply",
    "repeat the request",
    "repeat it late",
    "cut the reply",
)
_LATE_S = 1.0


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        mishap = self.server.take(self.path)
        if mishap == "drop the request":
            return
        if mishap == "repeat the request":
            self._forward(body)  # the client gets the answer to the repeat
        answer = self._forward(body)
        if mishap == "repeat it late":
            threading.Timer(_LATE_S, self._forward, [body]).start()
        if answer and mishap != "drop the reply":
            status, content = answer
            with suppress(OSError):  # the client may have been killed
                self.send_response(status)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(
                    content[: len(content) // 2] if mishap == "cut the reply" else content
                )

    do_GET = do_POST

    def _forward(self, body):
        connection = HTTPConnection("127.0.0.1", self.server.target_port, timeout=40)
        try:
            connection.request(self.command, self.path, body, dict(self.headers))
            response = connection.getresponse()
            return response.status, response.read()
        except (OSError, HTTPException):
            return None
        finally:
            connection.close()

    def log_message(self, *_):
        pass


class _Proxy(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.target_port = urlsplit(target).port
        self.armed = deque()  # of the end of a path, and what is to befall its next request
        self._lock = threading.Lock()

    def take(self, path):
        with self._lock:
            found = next((it for it in self.armed if path.endswith(it[0])), None)
            if found:
                self.armed.remove(found)
        return found and found[1]


@contextmanager
def unreliable_proxy(target, tls=None):
    with _Proxy(target) as proxy:
        if tls:
            proxy.socket = tls.wrap_socket(proxy.socket, server_side=True)
            proxy.url = proxy.url.replace("http:", "https:")
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        yield proxy
        proxy.shutdown()
