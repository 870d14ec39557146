"""Chips's routes on Chips's HTTP stack, with no credentials, JSON, policy or database."""

import sys
from collections import defaultdict

import trio
from hypercorn.config import Config
from hypercorn.trio import serve
from quart import Response, request
from quart_trio import QuartTrio

app = QuartTrio("ceiling", static_folder=None)
decided = defaultdict(trio.Event)


def answer(text, status):
    return Response(text, status, content_type="application/json")


@app.post("/v1/runs/<run_id>/events")
async def post(run_id):
    await request.get_data()
    return answer('{"duplicate": false, "resolution": null}', 201)


@app.get("/v1/approvals/<approval_id>/wait")
async def wait(approval_id):
    await decided[approval_id].wait()
    del decided[approval_id]
    return answer(f'{{"approval_id": "{approval_id}", "resolution": "approved"}}', 200)


@app.post("/v1/approvals/<approval_id>/decision")
async def decide(approval_id):
    await request.get_data()
    decided[approval_id].set()
    return answer('{"duplicate": false, "resolution": "approved"}', 201)


if __name__ == "__main__":
    config = Config.from_mapping(
        bind=f"127.0.0.1:{sys.argv[1]}",
        backlog=4096,
        include_server_header=False,
        keep_alive_max_requests=1_000_000,
    )
    trio.run(serve, app, config)
