"""One HTTP request to a push service, and what came of it in words that hold no secret."""

import logging
import ssl
from functools import cache
from http.client import responses

import trio
from attrs import field, frozen

PATIENCE = 10


@frozen
class Post:
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    method: str = "POST"


@frozen
class Outcome:
    status: int | None = None
    fault: str | None = None
    retry_after: int = 0


@cache
def _prepare() -> ssl.SSLContext:
    """Slow, so it runs in a thread, and not until there is something to send."""
    import httpx2

    for name in ("httpx2", "httpcore2"):  # They would log the address.
        logging.getLogger(name).setLevel(logging.WARNING)
    httpx2.AsyncHTTPTransport(verify=False)  # The first one imports the rest.
    return httpx2.create_ssl_context()


async def deliver(post: Post) -> Outcome:
    """Reads no body and follows no redirect. Each post has a connection of its own to wait on."""
    with trio.move_on_after(PATIENCE):
        tls = await trio.to_thread.run_sync(_prepare, abandon_on_cancel=True)
        import httpx2

        try:
            async with (
                httpx2.AsyncClient(verify=tls, timeout=None, follow_redirects=False) as client,
                client.stream(
                    post.method, post.url, headers=post.headers, content=post.body
                ) as answer,
            ):
                wait = answer.headers.get("Retry-After", "")[:9]
                status = answer.status_code
                return Outcome(status, _fault(status), int(wait) if wait.isdecimal() else 0)
        except (httpx2.TransportError, OSError) as error:
            return Outcome(fault=_silence(error))
        except Exception as error:  # Such as a proxy setting that the library cannot use.
            return Outcome(fault=f"The request could not be made ({type(error).__name__}).")
    return Outcome(fault=f"The service did not answer in {PATIENCE} seconds.")


def _fault(status: int) -> str | None:
    if 200 <= status < 300:
        return None
    answered = f"The service answered {status} {responses.get(status, '')}".rstrip()
    if 300 <= status < 400:
        return f"{answered}, and Chips follows no redirect."
    if status in (401, 403):
        return f"{answered}: it refuses this route's credentials."
    if status in (404, 410):
        return f"{answered}: it no longer knows this address."
    return f"{answered}."


def _silence(error: BaseException | None) -> str:
    """An error's own text may quote the address, so only its kind is used."""
    while error:
        if isinstance(error, ssl.SSLCertVerificationError):
            return "The service's certificate is not trusted."
        if isinstance(error, ssl.SSLError):
            return "The service does not speak HTTPS at this address."
        error = error.__cause__ or error.__context__
    return "The service could not be reached, or hung up."
