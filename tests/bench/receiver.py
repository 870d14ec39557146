"""A push service on loopback that accepts everything."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class _Accepts(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(201)
        self.send_header("Content-Length", "0")
        self.end_headers()


@contextmanager
def push_receiver():
    """Its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Accepts) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
