import os
import subprocess

import pytest

from tests.system.harnesses.machine import Machine
from tests.system.harnesses.programs import PROGRAMS


@pytest.fixture(scope="session", autouse=True)
def _only_loopback():
    how = "Run these tests with tests/system/harnesses/run, which shuts them off from the network."
    assert "HARNESS_COPIES" in os.environ, how
    links = subprocess.check_output(["ip", "-brief", "link", "show", "up"], text=True)
    assert [line.split()[0] for line in links.splitlines()] == ["lo"], how


@pytest.fixture
def machine_with(fresh, tmp_path_factory):
    """Makes a machine whose terminal is paired, and whose harness is connected at `level`."""
    made = []

    def make(program, level=None, paired=True):
        made.append(Machine(program, fresh, tmp_path_factory.mktemp("home")))
        if paired:
            made[-1].pair()
        if level is not None:
            made[-1].connect("--level", str(level))
        return made[-1]

    yield make
    for machine in made:
        machine.close()


@pytest.fixture(params=PROGRAMS, ids=lambda program: program.name)
def program(request):
    return request.param


@pytest.fixture
def machine(machine_with, program):
    return machine_with(program, level=1)
