"""Fixtures for every suite. The tests start their own PostgreSQL."""

import pytest
from hypothesis import settings

from chips.server.cluster import private_cluster
from tests.support.postgres import Postgres
from tests.support.servers import ProcessServer, ThreadServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with private_cluster(tmp_path_factory.mktemp("postgres")) as url:
        yield Postgres(url)


@pytest.fixture
def database_url(postgres):
    """An empty database."""
    return postgres.new_database()


@pytest.fixture(scope="session")
def chips(postgres, tmp_path_factory):
    """A server that many tests share. Each makes its own harnesses and people."""
    with ThreadServer(postgres.new_database(), tmp_path_factory.mktemp("home")) as server:
        yield server


@pytest.fixture
def fresh(database_url, tmp_path):
    """A server and workspace for this test alone, whose clock the test may move."""
    with ThreadServer(database_url, tmp_path / "home") as server:
        yield server


@pytest.fixture
def process(database_url, tmp_path):
    """A real `chips up`, which the test may kill and start again."""
    with ProcessServer(tmp_path / "home", database_url) as server:
        yield server
