import random
import stat

import pytest

from tests.cli.terminals import Agent, Terminal
from tests.support.callers import in_background
from tests.support.postgres import sql
from tests.support.servers import ThreadServer

TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1"


def everything_in(url):
    dump = "SELECT (to_jsonb(row) - 'version')::text FROM {} AS row ORDER BY 1"
    return {table: sql(url, dump.format(table)) for (table,) in sql(url, TABLES)}


@pytest.fixture
def backup(fresh, elsewhere, tmp_path):
    content = "\\.\n\0 \ud800 🙂\t" + random.Random(0).randbytes(600_000).hex()  # Over one frame.
    Agent.of(fresh.owner, "Builder").ask(action={"kind": "Write", "input": {"content": content}})
    elsewhere("backup", tmp_path / "all.backup", "--database-url", fresh.database_url)
    return tmp_path / "all.backup"


def test_a_workspace_moves_to_the_private_database_and_out_again(fresh, backup, postgres, tmp_path):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    cli, again, external = Terminal(tmp_path / "new"), tmp_path / "again", postgres.new_database()
    cli("restore", backup)
    cli("backup", again)
    cli("restore", again, "--database-url", external)
    assert everything_in(external) == everything_in(fresh.database_url)


def test_a_backup_taken_during_writes_is_one_moment(fresh, elsewhere, postgres, tmp_path):
    agent, file, target = Agent.of(fresh.owner, "Builder"), tmp_path / "b", postgres.new_database()

    def keep_asking():
        while not file.exists():
            agent.ask()

    first = agent.ask()
    writing = in_background(keep_asking)
    elsewhere("backup", file, "--database-url", fresh.database_url)
    writing.result(30)
    elsewhere("restore", file, "--database-url", target)
    with ThreadServer(target, tmp_path / "restored") as restored:
        assert fresh.owner.on(restored).verify()["ok"]
        fresh.owner.on(restored).decide(first)
        assert agent.harness.on(restored).wait(first)["resolution"] == "approved"


def test_a_cut_or_damaged_backup_restores_nothing(backup, elsewhere, postgres, tmp_path):
    whole, target, bad = backup.read_bytes(), postgres.new_database(), tmp_path / "bad"
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for content in (b"", b"hello", whole[:40], whole[:middle], whole[:-1], flipped, whole * 2):
        bad.write_bytes(content)
        assert "backup" in elsewhere.refusal("restore", bad, "--database-url", target)
        assert sql(target, TABLES) == []


def test_nothing_is_overwritten(fresh, backup, elsewhere):
    fresh.owner.register("Later")
    before, database = everything_in(fresh.database_url), ("--database-url", fresh.database_url)
    assert "not empty" in elsewhere.refusal("restore", backup, *database)
    assert everything_in(fresh.database_url) == before
    assert "exists" in elsewhere.refusal("backup", backup, *database)


def test_there_is_no_backup_of_nothing(elsewhere, database_url, tmp_path):
    file = tmp_path / "empty.backup"
    assert "No Chips has run" in elsewhere.refusal("backup", file)
    assert "no Chips workspace" in elsewhere.refusal("backup", file, "--database-url", database_url)
    assert not file.exists()
