"""One HTTP exchange, ended by a deadline however slowly the other side trickles.

`http.client` times each read rather than the whole, and importing it takes longer than all the
rest of a hook.
"""

import socket
import time

_LARGEST_ANSWER = 64 << 20
_LARGEST_HEAD = 64 << 10


def exchange(
    method: str, url: str, token: str, body: bytes, deadline: float, certfile: str | None = None
) -> tuple[int, bytes]:
    """The status and body. Raises OSError for silence and ValueError for what is not HTTP."""
    scheme, _, rest = url.partition("://")
    authority, _, path = rest.partition("/")
    head = (
        f"{method} /{path} HTTP/1.1\r\nHost: {authority}\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
        "User-Agent: chips-hook\r\nConnection: close\r\n\r\n"
    )
    with _connect(authority, scheme.lower() == "https", certfile, deadline) as peer:
        peer.settimeout(_left(deadline))
        try:
            peer.sendall(head.encode() + body)
        except ConnectionError:
            pass  # A refusal can come before the whole body has gone.
        return _Answer(peer, deadline).read()


def _left(deadline: float) -> float:
    if (seconds := deadline - time.time()) <= 0:
        raise TimeoutError("timed out")
    return seconds


def _connect(authority: str, secure: bool, certfile: str | None, deadline: float) -> socket.socket:
    host, colon, port = authority.rpartition(":")
    if not colon or port.endswith("]"):
        host, port = authority, "443" if secure else "80"
    host = host.strip("[]")
    name = host.encode("ascii" if host.isascii() else "idna")  # Bytes spare importing the codec.
    peer = socket.create_connection((name, int(port)), _left(deadline))  # type: ignore[arg-type]
    if not secure:
        return peer
    import ssl

    with peer:
        tls = ssl.create_default_context()
        if certfile:
            tls.load_verify_locations(certfile)
        peer.settimeout(_left(deadline))
        return tls.wrap_socket(peer, server_hostname=host)


class _Answer:
    def __init__(self, peer: socket.socket, deadline: float) -> None:
        self._peer = peer
        self._deadline = deadline
        self._unread = bytearray()
        self._received = 0

    def read(self) -> tuple[int, bytes]:
        status_line, *lines = self._until(b"\r\n\r\n").lower().split(b"\r\n")
        if not status_line.startswith(b"http/1."):
            raise ValueError("not HTTP")
        status = int(status_line[9:12])
        headers = {name: value for name, _, value in (line.partition(b":") for line in lines)}
        if b"chunked" in headers.get(b"transfer-encoding", b""):
            chunks = []
            while size := int(self._until(b"\r\n").partition(b";")[0], 16):
                chunks.append(self._take(size + 2)[:-2])
            return status, b"".join(chunks)
        if b"content-length" in headers:
            return status, self._take(int(headers[b"content-length"]))
        while self._receive():
            pass
        return status, bytes(self._unread)

    def _until(self, mark: bytes) -> bytes:
        while (found := self._unread.find(mark)) < 0:
            if len(self._unread) > _LARGEST_HEAD:
                raise ValueError("not HTTP")
            self._need_more()
        return self._take(found + len(mark))[:found]

    def _take(self, size: int) -> bytes:
        while len(self._unread) < size:
            self._need_more()
        taken = bytes(self._unread[:size])
        del self._unread[:size]
        return taken

    def _need_more(self) -> None:
        if not self._receive():
            raise ConnectionError("it hung up before a whole answer")

    def _receive(self) -> bool:
        self._peer.settimeout(_left(self._deadline))
        data = self._peer.recv(1 << 18)
        self._unread += data
        self._received += len(data)
        if self._received > _LARGEST_ANSWER:
            raise ValueError("an endless answer")
        return bool(data)
