"""A model hub on loopback with one model, which can keep a job waiting at a known point."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.fixtures.servers import eventually

MODEL = "example/tiny"


class Hub(ThreadingHTTPServer):
    def __init__(self, source):
        super().__init__(("127.0.0.1", 0), Handler)
        self.source, self.url = source, f"http://127.0.0.1:{self.server_port}"
        self.open, self.n_held = threading.Event(), 0
        self.open.set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @contextmanager
    def holding(self):
        """Jobs with the encoder `held` ask for its latest revision, and wait for the answer until the block ends."""
        self.n_held = 0
        self.open.clear()
        try:
            yield
        finally:
            self.open.set()

    def await_jobs(self, count=1):
        eventually(lambda: self.n_held >= count)


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        if self.path.startswith(f"/{MODEL}/resolve/main/"):
            hub.n_held += 1
            hub.open.wait()
        file = Path(hub.source.location, *self.path.split("/")[5:])
        known = self.path.startswith(f"/{MODEL}/resolve/")
        body = file.read_bytes() if known and file.is_file() else b""
        with suppress(ConnectionError):  # The job was killed while it waited.
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", hub.source.revision)
            if not body:
                self.send_header("X-Error-Code", "EntryNotFound" if MODEL in self.path else "RepoNotFound")
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

    def do_GET(self):
        self.do_HEAD()

    def log_message(self, *_):
        pass
