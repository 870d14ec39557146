"""Installs the peers apart from Chips, once."""

import asyncio
import subprocess
import sys
from pathlib import Path

import rattler

from tests.bench.report import progress

HERE = Path(__file__).parent
TEMPORAL = "temporalio-cli 1.7.*"


def python_with_peers(cache):
    prefix, wanted = cache / "peers", HERE / "requirements.txt"
    python, installed = prefix / "bin" / "python", prefix / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        progress(f"Installing the peers into {prefix}")
        subprocess.run([sys.executable, "-m", "venv", "--clear", prefix], check=True)
        install = [python, "-m", "pip", "install", "-qq", "--requirement", wanted]
        subprocess.run(install, check=True, stdout=sys.stderr)
        installed.write_text(wanted.read_text())
    return python


def temporal_program(cache):
    prefix = cache / "temporal"

    async def install():
        packages = cache / "packages"
        records = await rattler.solve(
            ["conda-forge"],
            [TEMPORAL],
            gateway=rattler.Gateway(cache_dir=packages),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=packages, show_progress=False)

    if not (prefix / "bin" / "temporal").exists():
        progress(f"Installing Temporal's server into {prefix}")
        asyncio.run(install())
    return prefix / "bin" / "temporal"
