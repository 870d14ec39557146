"""`pip install ./chips/client`."""

import os
import subprocess
import sys

import pytest

from tests.system.wheel.installs import CHECKOUT, CLIENT, Install


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return Install(tmp_path_factory.mktemp("client")).add(CLIENT)


def test_it_is_under_two_megabytes_before_python_compiles_it(client):
    [packages] = client.folder.glob("venv/lib/*/site-packages")
    files = [path for path in packages.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert sum(path.stat().st_size for path in files) < 2_000_000


def test_it_connects_gates_and_asks(client, tmp_path):
    rights = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    offline = ["unshare", "--net", *rights, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    day = [
        sys.executable,
        "-m",
        "tests.system.wheel.agent_machine",
        client.folder,
        tmp_path / "home",
    ]
    env = os.environ | {"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}
    subprocess.run([*offline, *day], cwd=CHECKOUT, env=env, check=True)


def test_any_other_command_says_what_to_install(client):
    status, printed = client.run("chips", "--help")
    assert (status, " ask " in printed, " inbox " in printed) == (0, True, False)
    for command in ("up", "inbox"):
        status, printed = client.run("chips", command)
        assert (status, "pip install ." in printed) == (1, True), printed


def test_it_installs_from_git_and_the_whole_takes_its_place(tmp_path):
    install = Install(tmp_path).add(f"git+{CHECKOUT.as_uri()}#subdirectory=chips/client")
    assert install.run("python", "-c", "from chips.client import gate") == (0, "")
    assert install.run("chips", "up", "--help")[0] == 1
    assert install.add("--no-compile", CHECKOUT).run("chips", "up", "--help")[0] == 0
