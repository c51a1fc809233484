"""All that knows of gunicorn and eventlet.

The master process imports nothing of the application, so that each worker can patch the standard
library first.
"""

import errno
import gc
import io
import mmap
import os
import resource
import select
import socket
import sys
import time
import warnings
from types import SimpleNamespace
from typing import Any, cast

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.workers.base_async import AsyncWorker

from domserver.config import Settings
from domserver.errors import CannotRunError
from domserver.runtime import IS_CONNECTED, Runtime
from judgehost.contract.logs import start_logging

# Longer than the time between a browser's heartbeats on its websocket.
IDLE_CONNECTION_S = 75
GRACE_S = 10
BRIEF_WAIT_MS = 1
OFFLOAD_THREADS = 8  # each keeps the 19 MiB that hashing a password takes
MAX_CONNECTIONS = 20_000


def serve(settings: Settings) -> None:
    if settings.workers > 1 and settings.uses_sqlite:
        raise CannotRunError("SQLite serves one worker. For more, set database_url to PostgreSQL.")
    check_address(settings.bind)
    start_logging("domserver", settings.log_format)
    master = os.getpid()
    try:
        _Server(settings).run()
    except SystemExit as stop:
        # Workers are forked inside this call, and the master reads their status.
        sys.exit(2 if stop.code and os.getpid() == master else stop.code)


def check_address(bind: str) -> None:
    """gunicorn would try a taken port for five seconds before it said so."""
    host, _, port = bind.rpartition(":")
    if not host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise CannotRunError(f"bind must be HOST:PORT, such as 0.0.0.0:8080, not {bind!r}.")
    try:
        family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
        socket.create_server((host.strip("[]"), int(port)), family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise CannotRunError(
            f"Cannot listen on {bind}: {reason}. Set DOMSERVER_BIND to another address."
        ) from None


def _log_through_root(arbiter: Any) -> None:
    """So that gunicorn's own lines have the same format."""
    arbiter.log.error_log.handlers.clear()
    arbiter.log.error_log.propagate = True


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._has_served = mmap.mmap(-1, 1)  # shared with every worker
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self._settings.bind,
            "workers": self._settings.workers,
            "worker_class": f"{__name__}.EventletWorker",
            "worker_connections": MAX_CONNECTIONS,
            "keepalive": IDLE_CONNECTION_S,
            "graceful_timeout": GRACE_S + 2,
            "timeout": 120,
            "loglevel": "warning",
            "on_starting": _log_through_root,
            "forwarded_allow_ips": "",  # the setting trusted_proxies decides that
            "control_socket_disable": True,
            # The kernel's sendfile would block the event loop.
            "sendfile": False,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from eventlet import tpool
        from sqlalchemy.exc import OperationalError

        from domserver.app import create_app

        tpool.set_num_threads(OFFLOAD_THREADS)
        try:
            app = create_app(
                self._settings, Runtime(tpool.execute, "eventlet", has_event_loop=True)
            )
        except (CannotRunError, OperationalError) as error:
            print(f"Error: {error}", file=sys.stderr)
            if not self._has_served[0]:
                sys.exit(Arbiter.APP_LOAD_ERROR)  # which stops the master too
            time.sleep(1)
            sys.exit(1)  # the master starts another, until the database is back
        self._has_served[0] = 1
        app.extensions["store"].blobs.warm_up()
        return app


class EventletWorker(AsyncWorker):  # type: ignore[misc]
    """One green thread for each connection. On a signal it finishes the requests under way."""

    alive: bool

    def init_process(self) -> None:
        warnings.filterwarnings("ignore", message=r"\s*Eventlet is deprecated")
        import eventlet

        eventlet.monkey_patch()
        _wait_briefly_for_postgresql()
        self._eventlet = eventlet
        self._requests_under_way = 0
        _raise_open_file_limit()
        super().init_process()

    def run(self) -> None:
        hub = self.wsgi.extensions["hub"]
        hub.start()
        gc.freeze()  # later collections need not walk all that was imported
        acceptors = [self._eventlet.spawn(self._accept, listener) for listener in self.sockets]
        while self.alive and self.ppid == os.getppid():
            self.notify()
            time.sleep(0.2)

        self.alive = False
        for acceptor in acceptors:
            acceptor.kill()
        hub.stop()
        deadline = time.monotonic() + GRACE_S
        while self._requests_under_way and time.monotonic() < deadline:
            time.sleep(0.02)

    def handle_quit(self, sig: int, frame: object) -> None:
        self.alive = False

    def timeout_ctx(self) -> Any:
        return self._eventlet.Timeout(self.cfg.keepalive, False)

    def handle_request(self, listener_name: Any, req: Any, sock: Any, addr: Any) -> None:
        from eventlet.wsgi import WSGI_LOCAL

        # A websocket never finishes, and its browser reconnects.
        counts = not req.path.startswith("/socket.io")
        self._requests_under_way += counts
        try:
            super().handle_request(listener_name, req, sock, addr)
        finally:
            self._requests_under_way -= counts
        if getattr(WSGI_LOCAL, "already_handled", False):
            raise StopIteration
        time.sleep(0)  # or one busy keep-alive client would starve the rest

    def is_already_handled(self, respiter: Any) -> bool:
        from eventlet.wsgi import WSGI_LOCAL

        return cast(bool, getattr(WSGI_LOCAL, "already_handled", False))

    def load_wsgi(self) -> None:
        super().load_wsgi()
        inner = self.wsgi.wsgi_app

        def with_socket(environ: dict[str, Any], start_response: Any) -> Any:
            # Where Engine.IO looks for the connection, to turn it into a websocket.
            connection = environ["gunicorn.socket"]
            environ["eventlet.input"] = SimpleNamespace(get_socket=lambda: connection)
            environ[IS_CONNECTED] = lambda: _is_connected(connection)
            if environ["PATH_INFO"].startswith("/socket.io"):
                # Engine.IO closes a websocket twice, of which eventlet complains each time.
                environ["wsgi.errors"] = io.StringIO()
            return inner(environ, start_response)

        self.wsgi.wsgi_app = with_socket

    def _accept(self, listener: Any) -> None:
        from eventlet.greenio import GreenSocket

        green = GreenSocket(listener.sock)
        green.settimeout(None)
        pool = self._eventlet.GreenPool(self.worker_connections)
        while True:
            try:
                client, address = green.accept()
            except OSError as error:
                if error.errno != errno.ECONNABORTED:
                    self.log.warning("Cannot accept a connection: %s", error)
                    time.sleep(0.1)
                continue
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.settimeout(IDLE_CONNECTION_S)
            pool.spawn_n(self.handle, green, client, address)


def _wait_briefly_for_postgresql() -> None:
    """Most answers come at once. To yield for each would hold locks while other requests run."""
    from eventlet import hubs, patcher
    from psycopg2 import extensions

    new_poll = patcher.original("select").poll

    def wait(connection: Any) -> None:
        while (state := connection.poll()) != extensions.POLL_OK:
            reads = state == extensions.POLL_READ
            poll = new_poll()
            poll.register(connection, select.POLLIN if reads else select.POLLOUT)
            if not poll.poll(BRIEF_WAIT_MS):
                hubs.trampoline(connection.fileno(), read=reads, write=not reads)

    extensions.set_wait_callback(wait)


def _is_connected(connection: Any) -> bool:
    """For a client that waits for its answer, and so sends nothing but the end."""
    try:
        connection.fd.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _raise_open_file_limit() -> None:
    """Every browser holds a socket, and the usual soft limit is 1,024."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
