"""What a release stored opens, whole, in this one. Each backup holds every type of event."""

from pathlib import Path

import pytest

from tests.cli.terminals import Terminal
from tests.support.callers import Harness
from tests.support.servers import ThreadServer

BACKUPS = sorted((Path(__file__).parent / "released").glob("*.backup"))


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda backup: backup.stem)
def test_a_released_backup_restores_verifies_and_serves(backup, database_url, tmp_path):
    Terminal(tmp_path / "terminal")("restore", backup, "--database-url", database_url)
    with ThreadServer(database_url, tmp_path / "home") as server:
        finding = server.owner.verify()
        assert (finding["ok"], finding["problem"]) == (True, None)
        harness = Harness(server, None, "chips_at_from-a-release", None)
        oldest = harness.get("/approvals")["approvals"][-1]
        assert oldest["action"]["input"] == {"z": "\0\ud83d", "a": 10**30}
        assert harness.ask().status == 201
