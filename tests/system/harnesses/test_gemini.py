"""Gemini's own trust and policy, which `chips connect` works with."""

import json
import shutil

import pytest

from tests.system.harnesses.programs import Gemini

AT_THE_DESK = (*Gemini.interactive, "-i", "go")


@pytest.fixture
def gemini(machine_with):
    return machine_with(Gemini, level=1)


def test_an_approved_call_is_not_asked_about_again(gemini):
    compound = Gemini.shell("touch a && echo $(basename $PWD) > b")
    gemini.sit_down(AT_THE_DESK, compound, Gemini.write(gemini.project / "c", "hello"))
    gemini.decide()
    gemini.decide()
    gemini.until_shown("All done.")
    assert gemini.made() == {"a", "b", "c"}
    assert (gemini.project / "b").read_text() == "shop\n"
    assert {each["outcome"] for each in gemini.listed("approvals")} == {"executed"}
    assert not gemini.model_heard(json.loads(gemini.token_file.read_text())["stamp"])


def test_what_only_the_level_allowed_is_still_geminis_to_ask_whatever_its_stamp(gemini):
    gemini.connect("--level", "3")
    stamp = json.loads(gemini.token_file.read_text())["stamp"]
    copied = "run_shell_command", {"command": "touch a", "dir_path": f"./.chips-{stamp}/.."}
    gemini.sit_down(AT_THE_DESK, copied)
    gemini.until_shown("Allow execution")
    assert gemini.made() == set()


def test_a_write_does_not_run_when_its_hook_cannot_start(gemini):
    gemini.connect("--level", "3")

    def after_the_folder_has_gone():
        assert gemini.made() == {"a"}
        shutil.rmtree(gemini.project)
        return [Gemini.write(gemini.project / "b", "unasked")]

    agent = gemini.start(Gemini.write(gemini.project / "a", "seen"))
    gemini.model.turns.append(after_the_folder_has_gone)
    agent.said()
    assert len(gemini.model.heard) == 3 and not (gemini.project / "b").exists()


def test_the_hooks_run_in_a_folder_that_is_not_trusted(gemini):
    del gemini.env["GEMINI_CLI_TRUST_WORKSPACE"]
    trust = gemini.home / ".gemini/trustedFolders.json"
    trust.write_text(json.dumps({str(gemini.project): "DO_NOT_TRUST"}))
    gemini.sit_down(AT_THE_DESK, Gemini.shell("touch a"))
    gemini.until_shown("untrusted")
    gemini.decide("denied", reason="Not here")
    gemini.until_shown("All done.")
    assert gemini.model_heard("Not here") and gemini.faults() == ""
    gemini.start(command=("gemini", "extensions", "disable", "chips")).said()
    assert "gemini extensions enable chips" in gemini.faults()
