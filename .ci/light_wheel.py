"""Builds click into the light install, whole and unchanged, as one zip.

Unpacked and compiled, click is as large as all the rest. Only the `chips` command looks in the zip,
so an agent that is installed beside it keeps whichever click it has.
"""

import py_compile
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_CLI_INIT = '''"""The light install's command line, which has its own click."""

import sys

sys.path.insert(0, f"{__path__[0]}/click.zip")
'''


class WithClick(BuildHookInterface):
    def initialize(self, version, build_data):
        self._scratch = tempfile.TemporaryDirectory()
        folder = Path(self._scratch.name)
        _pack("click", folder / "click.zip")
        (folder / "__init__.py").write_text(_CLI_INIT)
        for name in ("click.zip", "__init__.py"):
            build_data["force_include"][str(folder / name)] = f"chips/cli/{name}"

    def finalize(self, version, build_data, artifact_path):
        self._scratch.cleanup()


def _pack(distribution, target):
    """Python cannot cache bytecode in a zip, so it goes in now. Another version uses the source."""
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in metadata.files(distribution):
            if file.suffix != ".pyc":
                archive.write(file.locate(), str(file))
            if file.suffix == ".py":
                compiled = str(target.with_suffix(".pyc"))
                py_compile.compile(
                    file.locate(), compiled, str(file), doraise=True, invalidation_mode=unchecked
                )
                archive.write(compiled, f"{file}c")
