"""Prints the oldest version of each dependency that pyproject.toml allows, as pip's constraints."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
for requirement in project["dependencies"]:
    if ";" not in requirement:
        name, floor = requirement.split(">=")
        print(f"{name}=={floor}")
