"""Installs programs from conda-forge: conda_forge.py PREFIX PACKAGE…"""

import asyncio
import sys

import rattler


async def install(prefix: str, *packages: str) -> None:
    records = await rattler.solve(
        ["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=False)


asyncio.run(install(*sys.argv[1:]))
