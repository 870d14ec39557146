"""Runs the Dockerfile's steps with no engine: /srv is a folder of the test's, and FROM a Python."""

import json
import os
import re
import shlex
import shutil

from chips.server.conda_forge import install_packages
from tests.system.deploying.isolation import CHECKOUT, run_apart

IN_THE_CONTAINER = """
for start in first second; do
  {command} >>$HOME/up.log 2>&1 &
  for try in $(seq 300); do
    python -c 'import urllib.request as r; r.urlopen("http://127.0.0.1:{port}/v1/health")' \
      2>/dev/null && chips people invite $start >/dev/null 2>&1 && break
    kill -0 $! || {{ cat $HOME/up.log; exit 1; }}
    sleep 0.2
  done
  chips people --json >$HOME/people.json
  kill $! && wait $!
done
cat $HOME/people.json
"""


def instructions():
    text = (CHECKOUT / "Dockerfile").read_text().replace("\\\n", "")
    return [line.split(maxsplit=1) for line in text.splitlines()]


def copy_context(target):
    everything, *kept = (CHECKOUT / ".dockerignore").read_text().split()
    assert everything == "*"
    target.mkdir()
    for name in (each.removeprefix("!") for each in kept):
        copy = shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy
        copy(CHECKOUT / name, target / name)


def test_the_image_serves_as_its_user_and_keeps_its_data_in_its_volume(tmp_path):
    srv, image = tmp_path / "srv", {}
    srv.mkdir(mode=0o755)
    env = {"PATH": f"/srv/base/bin:{os.defpath}"}
    for name, argument in instructions():
        if name == "FROM":
            version = re.fullmatch(r"python:(.+)-slim", argument)[1]
            install_packages(srv / "base", f"python {version}.*")
        elif name == "COPY":
            copy_context(srv / argument.removeprefix(". /srv/"))
        elif name == "RUN":
            run_apart(argument, binds={"/srv": srv}, offline=False, env=os.environ | env, cwd="/")
        elif name == "ENV":
            env |= (each.replace("$PATH", env["PATH"]).split("=") for each in argument.split())
        else:
            image[name] = argument
    assert image.keys() == {"USER", "VOLUME", "EXPOSE", "CMD"}

    command = shlex.join(json.loads(image["CMD"]))
    script = IN_THE_CONTAINER.format(command=command, port=image["EXPOSE"])
    as_user = ["setpriv", f"--reuid={image['USER']}", "--regid=nogroup", "--clear-groups"]
    printed = run_apart(
        shlex.join([*as_user, "sh", "-ec", script]),
        binds={"/srv": srv},
        offline=True,
        env=env,
        cwd="/",
    )
    assert {each["name"] for each in json.loads(printed)} == {"Owner", "first", "second"}
    assert (srv / image["VOLUME"].removeprefix("/srv/") / "postgres/data/PG_VERSION").exists()
