"""The approval cycle on LangGraph: interrupt() and resume, checkpointed in PostgreSQL.

LangGraph has no blocking wait, so the waiter is woken in memory, which favours it.
"""

import asyncio
import os
from collections import defaultdict
from contextlib import asynccontextmanager
from typing import TypedDict

from fastapi import FastAPI, Request
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from psycopg_pool import AsyncConnectionPool


class State(TypedDict, total=False):
    ask: dict
    resolution: str


async def gate(state: State) -> State:
    return {"resolution": interrupt(state["ask"])}


@asynccontextmanager
async def lifespan(app: FastAPI):
    options = {"autocommit": True, "prepare_threshold": 0}
    async with AsyncConnectionPool(os.environ["PEER_DSN"], min_size=10, kwargs=options) as pool:
        saver = AsyncPostgresSaver(pool)
        await saver.setup()
        app.state.graph = StateGraph(State).add_node(gate).add_edge(START, "gate").compile(saver)
        yield


app = FastAPI(lifespan=lifespan)
answers = defaultdict(lambda: asyncio.get_running_loop().create_future())


async def invoke(id: str, value) -> State:
    return await app.state.graph.ainvoke(
        value, {"configurable": {"thread_id": id}}, durability="exit"
    )


@app.post("/ask/{id}")
async def ask(id: str, request: Request) -> dict:
    await invoke(id, {"ask": await request.json()})
    return {"approval_id": id}


@app.get("/wait/{id}")
async def wait(id: str) -> dict:
    resolution = await answers[id]
    del answers[id]
    return {"resolution": resolution}


@app.post("/decide/{id}")
async def decide(id: str) -> dict:
    state = await invoke(id, Command(resume="approved"))
    answers[id].set_result(state["resolution"])
    return {}
