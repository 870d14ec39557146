"""HTTP/1.1, as flows. They raise OSError for silence, and ValueError for what is not HTTP.

`http.client` can only block, it times each read rather than the whole, and importing it takes
longer than all the rest of a hook.
"""

import os
import time

from chips.client.sockets import Link, connecting, trusting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ssl import SSLContext

    from chips.client.flows import Flow

_LARGEST_BODY = 64 << 20
_LARGEST_HEAD = 64 << 10
_MOST_IDLE_LINKS = 8
_IDLE_SECONDS = 4  # Less than any server, proxy or router takes to forget a connection.


class NotSent(OSError):
    """No connection was made. The cause is chained."""


class Host:
    """Where requests go. It keeps a few connections open, which threads and loops may share."""

    def __init__(self, url: str, certfile: str | None) -> None:
        scheme, _, rest = url.partition("://")
        self._authority, slash, folder = rest.partition("/")
        self._root = slash + folder
        self._secure = scheme.lower() == "https"
        self._certfile = certfile
        self._tls: SSLContext | None = None
        self._idle: list[tuple[Link, int, float]] = []

    def asking(
        self, method: str, target: str, headers: dict[str, str], body: bytes, deadline: float
    ) -> "Flow[Answer]":
        """Send a request, which must be safe to repeat, and read the head of its answer."""
        fields = {"Host": self._authority, "Content-Length": len(body), **headers}
        lines = [f"{name}: {value}\r\n" for name, value in fields.items()]
        request = f"{method} {self._root}{target} HTTP/1.1\r\n{''.join(lines)}\r\n".encode() + body
        if link := self._idle_link():
            try:
                return (yield from Answer(self, link).starting(request, deadline))
            except OSError as error:  # The other side may have closed it meanwhile.
                if isinstance(error, TimeoutError):
                    raise
        try:
            link = yield from self._connecting(deadline)
        except (OSError, ValueError) as error:
            raise NotSent(getattr(error, "strerror", None) or str(error)) from error
        return (yield from Answer(self, link).starting(request, deadline))

    def keep(self, link: Link) -> None:
        self._idle.append((link, os.getpid(), time.time()))
        del self._idle[:-_MOST_IDLE_LINKS]

    def _idle_link(self) -> Link | None:
        try:
            link, pid, since = self._idle.pop()
        except IndexError:
            return None
        # After a fork, two processes would read each other's answers.
        return link if pid == os.getpid() and 0 <= time.time() - since < _IDLE_SECONDS else None

    def _connecting(self, deadline: float) -> "Flow[Link]":
        host, colon, port = self._authority.rpartition(":")
        if not colon or port.endswith("]"):
            host, port = self._authority, "443" if self._secure else "80"
        if self._secure and not self._tls:
            self._tls = trusting(self._certfile)
        return connecting(host.strip("[]"), int(port), self._tls, deadline)


class Answer:
    """`headers` has names in lower case. The body is read afterwards, whole or in pieces."""

    def __init__(self, host: Host, link: Link) -> None:
        self._host = host
        self.link = link
        self._unread = bytearray()
        self._ended = False

    def starting(self, request: bytes, deadline: float) -> "Flow[Answer]":
        self.link.deadline = deadline
        try:
            try:
                yield from self.link.sending(request)
            except TimeoutError:
                raise
            except OSError:
                pass  # A refusal can come before the whole body has gone.
            head = yield from self._reading_to(b"\r\n\r\n")
        except BaseException:
            self.link.close()
            raise
        status_line, *lines = head.decode("latin-1").split("\r\n")
        if not (status_line.startswith("HTTP/1.") and status_line[9:12].isdecimal()):
            raise ValueError("not HTTP")
        self.status = int(status_line[9:12])
        fields = (line.partition(":") for line in lines)
        self.headers = {name.lower(): value.strip() for name, _, value in fields}
        self._chunked = "chunked" in self.headers.get("transfer-encoding", "").lower()
        length = "0" if self._chunked else self.headers.get("content-length")
        self._left = None if length is None else _size(length, 10)  # Of this chunk, or the body.
        closing = "close" in self.headers.get("connection", "").lower()
        self._reusable = bool(self._left) and self.status < 300 and not closing
        return self

    def reading(self) -> "Flow[bytes]":
        body = bytearray()
        while piece := (yield from self.reading_a_piece()):
            body += piece
            if len(body) > _LARGEST_BODY:
                raise ValueError("an endless answer")
        if self._reusable and not self._unread:
            self._host.keep(self.link)
        return bytes(body)

    def reading_a_piece(self, most: int = _LARGEST_BODY) -> "Flow[bytes]":
        """Nothing means that the body is over."""
        if self._chunked and not self._left and not self._ended:
            # The line before a size is the empty one that ends the last chunk.
            line = (yield from self._reading_to(b"\r\n")) or (yield from self._reading_to(b"\r\n"))
            self._left = _size(line.partition(b";")[0], 16)
            self._ended = not self._left
        if self._left == 0:
            return b""
        if self._left is None:
            self._unread += b"" if self._unread else (yield from self.link.receiving())
            return self._take(most)
        if not self._unread:
            yield from self._needing_more()
        piece = self._take(min(self._left, most))
        self._left -= len(piece)
        return piece

    def _reading_to(self, mark: bytes) -> "Flow[bytes]":
        while (found := self._unread.find(mark)) < 0:
            if len(self._unread) > _LARGEST_HEAD:
                raise ValueError("not HTTP")
            yield from self._needing_more()
        return self._take(found + len(mark))[:found]

    def _needing_more(self) -> "Flow[None]":
        if not (data := (yield from self.link.receiving())):
            raise ConnectionError("it hung up before a whole answer")
        self._unread += data

    def _take(self, size: int) -> bytes:
        taken = bytes(self._unread[:size])
        del self._unread[:size]
        return taken


def _size(text: str | bytes, base: int) -> int:
    if not text.strip().isalnum():
        raise ValueError("not HTTP")
    return int(text, base)
