import pytest

from tests.client.desks import Desk


@pytest.fixture
def desk(chips, monkeypatch):
    """A new harness, which the four variables name, and its owner."""
    return Desk(chips, monkeypatch)
