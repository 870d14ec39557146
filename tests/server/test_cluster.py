import os
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager

import asyncpg
import pytest

from chips.server import binaries
from chips.server.cluster import ClusterInUse, NoCluster, private_cluster, shared_cluster
from tests.support.postgres import sql
from tests.support.servers import until

HOLDER = """
import pathlib, sys
from chips.server.cluster import private_cluster
with private_cluster(pathlib.Path(sys.argv[1])) as url:
    print(url, flush=True)
    sys.stdin.read()
"""


def value_of(url, statement):
    return next((row[0] for row in sql(url, statement)), None)


def answers(url):
    try:
        return value_of(url, "SELECT true")
    except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError):
        return False


def server_pid(directory):
    return int((directory / "data" / "postmaster.pid").read_text().split()[0])


@contextmanager
def held_by_another_process(directory):
    command = [sys.executable, "-c", HOLDER, directory]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as it:
        yield it, it.stdout.readline().strip()


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """Long, oddly named, under a 0700 directory, and left half-made by an interrupted start."""
    place = tmp_path_factory.mktemp("cluster") / ("it's a long, naïve name " * 4) / "postgres"
    (place / "data.new" / "base").mkdir(parents=True)
    place.parent.chmod(0o700)
    with private_cluster(place) as url:
        value_of(url, "CREATE TABLE kept AS SELECT 'Ünï 🙂' AS word")
    return place


def test_it_is_private_durable_and_speaks_utf8(directory):
    with private_cluster(directory) as url:
        assert value_of(url, "SELECT lower(word) FROM kept") == "ünï 🙂"
        assert value_of(url, "SHOW fsync") == value_of(url, "SHOW synchronous_commit") == "on"
        assert value_of(url, "SHOW listen_addresses") == ""
        assert stat.S_IMODE(directory.stat().st_mode) == 0o700
        assert (directory / "data" / ".s.PGSQL.5432").is_socket()
    assert not (directory / "data" / "postmaster.pid").exists()


def test_a_second_owner_is_refused_but_may_share(directory):
    with private_cluster(directory) as url:
        with (
            pytest.raises(ClusterInUse, match=f"process {os.getpid()}"),
            private_cluster(directory),
        ):
            pass
        with shared_cluster(directory) as shared:
            assert answers(shared)
        assert answers(url)


def test_postgresql_stops_when_its_owner_is_killed(directory):
    with held_by_another_process(directory) as (owner, _):
        owner.kill()
    until(lambda: not (directory / "data" / "postmaster.pid").exists())


def test_a_killed_postgresql_comes_back_by_itself(directory):
    with private_cluster(directory) as url:
        os.kill(server_pid(directory), signal.SIGKILL)
        until(lambda: answers(url))
        assert value_of(url, "SELECT count(*) FROM kept") == 1


def test_it_starts_after_both_are_killed_though_the_pid_was_reused(directory):
    with held_by_another_process(directory) as (owner, url):
        value_of(url, "CREATE TABLE acknowledged AS SELECT 7 AS n")
        os.kill(server_pid(directory), signal.SIGKILL)
        owner.kill()
    with subprocess.Popen(["sleep", "60"]) as bystander:
        pid_file = directory / "data" / "postmaster.pid"
        pid_file.write_text(f"{bystander.pid}\n" + pid_file.read_text().split("\n", 1)[1])
        with private_cluster(directory) as url:
            assert value_of(url, "SELECT n FROM acknowledged") == 7
        assert bystander.poll() is None
        bystander.kill()


def test_a_data_directory_gets_only_the_version_that_made_it(tmp_path, monkeypatch):
    def offline(major, progress):
        raise NoCluster(f"asked for {major}")

    monkeypatch.setattr(binaries, "_download", offline)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "PG_VERSION").write_text("99\n")
    with pytest.raises(NoCluster, match="asked for 99"), private_cluster(tmp_path):
        pass


def test_a_failed_start_names_its_cause(directory):
    settings = directory / "data" / "postgresql.auto.conf"
    before = settings.read_text()
    settings.write_text("no_such_setting = 1\n")
    try:
        with pytest.raises(NoCluster, match="contains errors"), private_cluster(directory):
            pass
    finally:
        settings.write_text(before)
