import pytest

from tests.protocol.team import Team
from tests.push.receivers import PushService
from tests.support.servers import ThreadServer


@pytest.fixture(scope="session")
def team(chips):
    """Shared, so a test that changes roles, members or policy makes its own."""
    return Team(chips)


@pytest.fixture(scope="module")
def apart(postgres, tmp_path_factory):
    """A team on a server of its own, with a short log and a push service on loopback."""
    home = tmp_path_factory.mktemp("home")
    with (
        PushService() as service,
        ThreadServer(postgres.new_database(), home, push_hosts=(service.host,)) as server,
    ):
        yield Team(server, service)


@pytest.fixture
def harness(team):
    """A new harness of the keeper's, in the team's space."""
    return team.new_harness()
