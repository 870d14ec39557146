import pytest

from tests.cli.terminals import Agent, Terminal
from tests.support.servers import ThreadServer


@pytest.fixture(scope="package")
def server(postgres, tmp_path_factory):
    with ThreadServer(postgres.new_database(), tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture(scope="package")
def cli(server, tmp_path_factory):
    """The owner's terminal."""
    terminal = Terminal(tmp_path_factory.mktemp("terminal"))
    terminal("login", server.owner.post("/pairing-codes")["url"])
    return terminal


@pytest.fixture
def agent(server, request):
    return Agent.of(server.owner, request.node.name)


@pytest.fixture
def elsewhere(tmp_path):
    """A terminal that Chips has never run in."""
    return Terminal(tmp_path / "another home")
