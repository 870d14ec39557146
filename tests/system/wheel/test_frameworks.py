"""The manual's examples on the real frameworks, with only Chips's client installed."""

import json
import re
from pathlib import Path

import pytest

from tests.client.desks import Desk
from tests.support.callers import in_background
from tests.system.wheel.installs import CHECKOUT, CLIENT, Install

HERE = Path(__file__).with_name("frameworks")
MODELS = {
    "Pydantic AI": "pydantic_ai_model",
    "LangGraph": "langgraph_model",
    "OpenAI Agents SDK": "openai_agents_model",
}


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frameworks")
    return Install(folder).add("--no-compile", CLIENT, "-r", HERE / "requirements.txt")


@pytest.mark.parametrize("framework", MODELS)
def test_the_example_runs_only_what_was_approved(framework, install, fresh, monkeypatch):
    manual = (CHECKOUT / "docs/python.md").read_text()
    example = re.search(f"### {framework}\n\n```python\n(.*?)```", manual, re.DOTALL)[1]
    assert example.count("# added") <= 5
    desk = Desk(fresh, monkeypatch)
    command = ("python", HERE / "play.py", example, MODELS[framework])

    with install.spawn(*command, **desk.variables, CHIPS_PATIENCE="2") as agent:

        def play(meanwhile):
            agent.stdin.write("start\n")
            assert agent.stdout.readline() == "calling\n", agent.communicate()[1]
            meanwhile()
            agent.stdin.write("go on\n")
            played = json.loads(agent.stdout.readline() or pytest.fail(agent.stderr.read()))
            return played["refunds"], played["said"]

        def edit():
            assert (
                desk.decide("edited", updated_input={"order": "A-17", "usd": "five"}).status == 422
            )
            desk.decide("edited", updated_input={"order": "A-17", "usd": 5})

        assert play(desk.will) == ([["A-17", 25]], "Refunded")
        assert play(lambda: in_background(edit)) == ([["A-17", 5]], "Refunded")
        assert play(lambda: desk.will("denied", reason="No")) == ([], "Denied by Owner: No")
        asks, runs = desk.listed(), desk.listed("runs")
        assert [each["outcome"] for each in asks] == [None, "executed", "executed"]
        assert [each["run_id"] for each in asks] == [each["run_id"] for each in runs]

        refunds, said = play(fresh.stop)
        assert (refunds, "is unreachable" in said) == ([], True)

        printed, error = agent.communicate("start\n")
        assert (printed, "Unreachable" in error) == ("", True)
