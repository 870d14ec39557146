"""Binds the server's sockets and checks its certificate, before anything slower starts."""

import errno
import resource
import socket
import ssl
from contextlib import suppress
from pathlib import Path

from chips.client.errors import Failure

_BACKLOG = 65_535  # The kernel lowers this to its own limit.
_OPEN_FILE_LIMITS = (1_048_576, 65_536, 10_240)  # macOS refuses the larger ones.


def listen(host: str, port: int) -> list[socket.socket]:
    """A socket on each of the host's addresses, all on one port. Port 0 picks a free one."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise Failure(f"--host “{host}” is not an address or a known name.") from None
    sockets: list[socket.socket] = []
    for family, address in dict.fromkeys((family, address) for family, *_, address in found):
        try:
            listener = socket.create_server(
                (address[0], port, *address[2:]),
                family=family,
                backlog=_BACKLOG,
                dualstack_ipv6=address[0] == "::" and socket.has_dualstack_ipv6(),
            )
        except OSError as error:
            if error.errno in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
                continue  # `localhost` names ::1 even where IPv6 is off.
            raise Failure(_why_not(error, host, port)) from None
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        sockets.append(listener)
    if not sockets:
        raise Failure(f"--host {host} is not one of this machine's addresses.")
    return sockets


def _why_not(error: OSError, host: str, port: int) -> str:
    if error.errno == errno.EADDRINUSE:
        return f"Port {port} is in use, perhaps by another `chips up`. Stop that, or give --port."
    if error.errno == errno.EACCES:
        return f"Port {port} needs privileges that this user lacks. Give --port 1024 or above."
    return f"Cannot listen on {host} port {port}: {error.strerror}."


def raise_open_file_limit() -> None:
    """Each parked wait holds a socket, and the usual limit is 1,024 or 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in _OPEN_FILE_LIMITS:
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, limit), hard))
            return


def certified_name(certfile: Path, keyfile: Path | None) -> str | None:
    """The first name in the certificate that is no wildcard, once it is known to fit its key."""
    from cryptography import x509

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certfile, keyfile, password="")
    except ssl.SSLError:
        raise Failure(
            "--certfile and --keyfile must be a PEM certificate and its own, unencrypted key."
        ) from None
    extensions = x509.load_pem_x509_certificate(certfile.read_bytes()).extensions
    with suppress(x509.ExtensionNotFound):
        for name in extensions.get_extension_for_class(x509.SubjectAlternativeName).value:
            if isinstance(name, x509.DNSName | x509.IPAddress) and "*" not in str(name.value):
                return str(name.value)
    return None
