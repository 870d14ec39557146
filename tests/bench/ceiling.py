"""Chips's three calls on bare Hypercorn, with no framework, credentials, policy or database."""

import sys
from collections import defaultdict

import trio
from hypercorn.config import Config
from hypercorn.trio import serve

decided = defaultdict(trio.Event)


async def answer(path):
    *_, subject, verb = path.split("/")
    if verb == "wait":
        await decided[subject].wait()
        del decided[subject]
        return 200, f'{{"approval_id": "{subject}", "resolution": "approved"}}'
    if verb == "decision":
        decided[subject].set()
        return 201, '{"duplicate": false, "resolution": "approved"}'
    return 201, '{"duplicate": false, "resolution": null}'


async def app(scope, receive, send):
    if scope["type"] == "lifespan":
        while True:
            await send({"type": (await receive())["type"] + ".complete"})
    while (await receive()).get("more_body"):
        pass
    status, text = await answer(scope["path"])
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(text))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": text.encode()})


if __name__ == "__main__":
    config = Config.from_mapping(
        bind=f"127.0.0.1:{sys.argv[1]}",
        backlog=4096,
        include_server_header=False,
        keep_alive_max_requests=1_000_000,
    )
    trio.run(serve, app, config)
