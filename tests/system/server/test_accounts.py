"""Chips under the accounts that services and containers give it. These tests run as root."""

import os
import sys

from tests.support.servers import ProcessServer

SERVICE = 54_321


def test_it_starts_under_a_user_id_that_has_no_name(tmp_path):
    server = ProcessServer(tmp_path / "home")
    server.python = ["unshare", f"--map-user={SERVICE}", f"--map-group={SERVICE}", sys.executable]
    for name in ("HOME", "USER", "LOGNAME"):
        server.env.pop(name, None)
    with server:
        assert server.owner.register().ask(command="ls")["resolution"] == "approved"


def test_what_root_recovers_still_belongs_to_the_services_user(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    os.chown(home, SERVICE, SERVICE)
    with ProcessServer(home) as server:
        pass
    (home / "logins.json").unlink()
    assert server.command("recover").returncode == 0
    assert (home / "logins.json").exists()
    assert {path.lstat().st_uid for path in home.rglob("*")} == {SERVICE}
