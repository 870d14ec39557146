"""`pip install ./chips/client`."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.system.wheel.installs import CHECKOUT, CLIENT, Install


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return Install(tmp_path_factory.mktemp("client")).add(CLIENT)


def test_it_is_under_two_megabytes_with_its_bytecode(client):
    [packages] = client.folder.glob("venv/lib/*/site-packages")
    files = [path for path in packages.rglob("*") if path.is_file()]
    assert any(path.suffix == ".pyc" for path in files)
    assert sum(path.stat().st_size for path in files) < 2_000_000


def test_it_has_every_module_that_it_imports_bar_the_whole_s(client):
    [package] = client.folder.glob("venv/lib/*/site-packages/chips")
    named = {
        f"{node.module}.{alias.name}"
        for path in package.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("chips")
        for alias in node.names
    }
    paths = {Path(*name.split(".")[1:end]) for name in named for end in (-1, None)}
    missing = {
        str(path)
        for path in paths
        if (CHECKOUT / f"chips/{path}.py").exists() and not (package / f"{path}.py").exists()
    }
    assert missing == {"cli/device"}


def test_it_leaves_an_agent_s_click_alone(client):
    assert client.run("python", "-c", "from chips.client import gate; import click")[0] == 1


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
