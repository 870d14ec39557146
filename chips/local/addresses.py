"""URLs as people type them, and what a phone can reach."""

import ipaddress
from urllib.parse import urlsplit

from chips.client.errors import Failure

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 4431


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def origin(typed: str) -> str:
    """The scheme, host and port. Without a scheme it is HTTPS, except on this machine."""
    url = typed.strip()
    try:
        if "://" not in url:
            url = ("http://" if is_loopback(f"//{url}") else "https://") + url
        address = urlsplit(url)
        host = (address.hostname or "").encode("idna").decode()
        plain = host.isprintable() and not set(host) & set(" \"'<>\\") and not address.username
        if address.scheme in ("http", "https") and host and plain:
            if address.path.rstrip("/") not in ("", "/v1"):
                raise Failure(f"Chips is served at the root of a host: drop {address.path}.")
            return url_of(address.scheme, host, address.port)
    except ValueError:
        pass
    raise Failure(f"“{typed}” is not an address such as https://chips.example.com.")


def url_of(scheme: str, host: str, port: int | None) -> str:
    authority = f"[{host}]" if ":" in host else host
    usual = port in (None, {"http": 80, "https": 443}[scheme])
    return f"{scheme}://{authority}" if usual else f"{scheme}://{authority}:{port}"


def phone_can_use(url: str) -> bool:
    """Browsers keep device keys and take pushes only over HTTPS."""
    return url.startswith("https://") and not is_loopback(url)


def ways_to_a_phone(url: str) -> list[str]:
    port = urlsplit(url).port or DEFAULT_PORT
    return [
        "A phone needs an HTTPS address. The shortest way, with Tailscale on both:",
        f"  tailscale serve --bg {port}",
        "  chips up --public-url https://THE-NAME-THAT-IT-PRINTS",
        f"With your own domain: `caddy reverse-proxy --from DOMAIN --to :{port}`,",
        "or `chips up --host 0.0.0.0 --certfile FILE --keyfile FILE`. Then `chips pair`.",
    ]
