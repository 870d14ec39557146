import pytest

from tests.push.receivers import Browser, PushService
from tests.support.servers import ThreadServer


@pytest.fixture(scope="package")
def service():
    with PushService() as listening:
        yield listening


@pytest.fixture(scope="package")
def shared_server(postgres, service, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with ThreadServer(postgres.new_database(), home, push_hosts=(service.host,)) as running:
        yield running


@pytest.fixture
def server(shared_server):
    """Starts with no routes. Its clock may be moved on."""
    shared_server.sql("DELETE FROM push_routes")
    return shared_server


@pytest.fixture
def person(server):
    return server.owner.invite("admin")


@pytest.fixture
def harness(person):
    return person.register()


@pytest.fixture
def phone(service, person):
    return Browser(service).subscribe(person)
