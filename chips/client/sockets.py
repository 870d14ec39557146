"""A TCP or TLS connection that never blocks, and is ended by a deadline however slowly it trickles.

Deadlines are wall-clock times, because a monotonic clock stops while a laptop sleeps.
"""

import _socket  # `socket` imports `enum` and `selectors`, and every tool call would pay.
import os
import time

from chips.client.flows import Wait

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from ssl import SSLContext
    from typing import Any, TypeVar

    from chips.client.flows import Flow

    T = TypeVar("T")

_MACOS_AUTHORITIES = "/etc/ssl/cert.pem"
_FEW_FILES = 128
_SLOW_LINK_BYTES_PER_SECOND = 100_000


def trusting(certfile: str | None) -> "SSLContext":
    """The machine's certificate authorities, and `certfile` beside them."""
    import ssl

    tls = ssl.create_default_context()
    # python.org's Python for macOS comes with no authorities, but the system has a bundle.
    if not ssl.get_default_verify_paths().cafile and os.path.isfile(_MACOS_AUTHORITIES):
        tls.load_verify_locations(_MACOS_AUTHORITIES)
    if certfile:
        tls.load_verify_locations(certfile)
    return tls


def connecting(host: str, port: int, tls: "SSLContext | None", deadline: float) -> "Flow[Link]":
    name = host.encode("ascii" if host.isascii() else "idna")  # Bytes spare importing the codec.
    query = (name, port, 0, _socket.SOCK_STREAM, 0)
    try:
        addresses = _socket.getaddrinfo(*query, _socket.AI_NUMERICHOST)
    except _socket.gaierror:
        addresses = yield lambda: _socket.getaddrinfo(*query)
    while True:
        family, *_, address = addresses.pop(0)
        # An address that swallows packets leaves time for the others.
        its_share = time.time() + (deadline - time.time()) / (len(addresses) + 1)
        try:
            link = Link(family, its_share)
            yield from link.opening(address, host, tls)
            return link
        except OSError as error:
            if not addresses or isinstance(error, ValueError):  # The latter is a bad certificate.
                raise


class Link:
    """Each byte that moves buys a little more time, so that a large body can cross a slow link."""

    def __init__(self, family: int, deadline: float) -> None:
        self._socket: Any = _socket.socket(family, _socket.SOCK_STREAM)
        self._socket.setblocking(False)
        self._wants_to_read: tuple[type[OSError], ...] = ()
        self._wants_to_write: tuple[type[OSError], ...] = ()
        self.deadline = deadline
        if self._socket.fileno() > _FEW_FILES:
            _make_room_after(self._socket.fileno())

    def opening(self, address: object, host: str, tls: "SSLContext | None") -> "Flow[None]":
        try:
            self._socket.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
            try:
                self._socket.connect(address)
            except BlockingIOError:
                yield from self._waiting(writing=True)
            if code := self._socket.getsockopt(_socket.SOL_SOCKET, _socket.SO_ERROR):
                raise OSError(code, os.strerror(code))
            if tls:
                import ssl

                self._wants_to_read = (ssl.SSLWantReadError,)
                self._wants_to_write = (ssl.SSLWantWriteError,)
                self._socket = tls.wrap_socket(
                    self._socket, server_hostname=host, do_handshake_on_connect=False
                )
                yield from self._trying(self._socket.do_handshake, writing=True)
        except BaseException:
            self.close()
            raise

    def sending(self, data: bytes) -> "Flow[None]":
        rest = memoryview(data)
        while rest:
            sent = yield from self._trying(self._socket.send, rest, writing=True)
            rest = rest[sent:]
            self.deadline += sent / _SLOW_LINK_BYTES_PER_SECOND

    def receiving(self) -> "Flow[bytes]":
        """Nothing means that the other side hung up."""
        data: bytes = yield from self._trying(self._socket.recv, 1 << 16, writing=False)
        self.deadline += len(data) / _SLOW_LINK_BYTES_PER_SECOND
        return data

    def close(self) -> None:
        self._socket.close()

    def __del__(self) -> None:
        if hasattr(self, "_socket"):
            self.close()

    def _trying(self, call: "Callable[..., T]", *arguments: object, writing: bool) -> "Flow[T]":
        while True:
            try:
                return call(*arguments)
            except BlockingIOError:
                blocked_writing = writing
            except self._wants_to_read:
                blocked_writing = False
            except self._wants_to_write:
                blocked_writing = True
            yield from self._waiting(blocked_writing)

    def _waiting(self, writing: bool) -> "Flow[None]":
        left = self.deadline - time.time()
        if left <= 0 or not (yield Wait(left, self._socket.fileno(), writing)):
            raise TimeoutError("timed out")


def _make_room_after(fd: int) -> None:
    """Each open ask holds a socket, and a process may start with a limit of only 256 files."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * soft if hard == resource.RLIM_INFINITY else min(2 * soft, hard)
    if 0 < soft < 2 * fd:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        except (OSError, ValueError):
            pass  # The system has a lower ceiling of its own.
