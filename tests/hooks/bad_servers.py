"""What can sit at Chips's address instead of Chips."""

import json
import socketserver
import threading
from contextlib import contextmanager, suppress

_YES = {"resolution": "approved", "decided_by": "person", "approval_id": "apr_0", "space_id": "s"}


def _answers(status, body):
    head = f"HTTP/1.1 {status} X\r\nContent-Length: {len(body)}\r\n\r\n"
    return lambda peer, over: peer.sendall(head.encode() + body)


def _trickles(start):
    def trickle(peer, over):
        peer.sendall(start)
        while not over.wait(0.02):
            peer.sendall(b" ")

    return trickle


BEHAVIOURS = {
    "hangs up": lambda peer, over: None,
    "stalls": lambda peer, over: over.wait(),
    "trickles its head": _trickles(b"HTTP/1.1 200 OK\r\nX:"),
    "trickles its body": _trickles(b"HTTP/1.1 200 OK\r\nContent-Length: 9999999\r\n\r\n"),
    "is not HTTP": lambda peer, over: peer.sendall(b"SSH-2.0\r\n\r\n"),
    "sends a page": _answers(200, b"<html>Log in to the wifi</html>"),
    "sends a list": _answers(200, b'["approved"]'),
    "is a failing proxy": _answers(502, b"Bad Gateway"),
    "approves another ask": _answers(201, json.dumps(_YES).encode()),
}


@contextmanager
def server_that(behaviour):
    over = threading.Event()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                self.request.recv(65536)
                behaviour(self.request, over)

    class Server(socketserver.ThreadingTCPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            over.set()
            server.shutdown()
