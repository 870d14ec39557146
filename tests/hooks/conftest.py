import pytest

from tests.hooks.agents import HARNESSES, Agent


@pytest.fixture
def agent_of(chips, tmp_path):
    """Makes an agent whose harness is new, at level 1 unless told."""
    made = []

    def make(name="claude-code", level=1, server=chips):
        made.append(Agent(name, server.owner.register(level=level), tmp_path))
        return made[-1]

    yield make
    for agent in made:
        agent.end()


@pytest.fixture(params=HARNESSES)
def agent(request, agent_of):
    return agent_of(request.param)


@pytest.fixture
def claude(agent_of):
    return agent_of("claude-code")
