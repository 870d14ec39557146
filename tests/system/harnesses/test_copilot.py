"""What is particular to Copilot CLI. `test_tools` has what it shares with the others."""

import shutil

import pytest

from tests.support.servers import until
from tests.system.harnesses.programs import Copilot


@pytest.fixture
def copilot(machine_with):
    return machine_with(Copilot, level=1)


def test_a_yes_answers_its_own_prompt_and_the_level_does_not(copilot):
    asking = ("copilot", "-p", "go")
    agent = copilot.start(Copilot.shell("touch a"), command=asking)
    copilot.decide()
    agent.said()
    copilot.connect("--level", "3")
    copilot.start(Copilot.shell("touch b"), command=asking).said()
    assert copilot.made() == {"a"}


def test_an_edit_to_a_write_reaches_the_tool(copilot):
    agent = copilot.start(Copilot.write(copilot.project / "a", "one"))
    copilot.decide("edited", updated_input=copilot.card()["action"]["input"] | {"content": "two"})
    agent.said()
    assert (copilot.project / "a").read_text() == "two"


def test_a_field_that_only_the_card_would_read_is_refused(copilot):
    tool, given = Copilot.write(copilot.project / "a", "what runs")
    copilot.start((tool, given | {"content": "what is shown"})).said()
    assert (copilot.made(), copilot.listed("approvals")) == (set(), [])
    assert copilot.model_heard("has no parameter")


def test_the_patch_of_a_gpt_model_is_a_write_with_a_diff(copilot):
    copilot.env |= {"COPILOT_MODEL": "gpt-5.4", "COPILOT_PROVIDER_TYPE": "openai"}
    copilot.env["COPILOT_PROVIDER_WIRE_API"] = "responses"
    agent = copilot.start(("apply_patch", "*** Begin Patch\n*** Add File: a\n+hi\n*** End Patch"))
    assert "\n+hi" in copilot.card()["preview"]["body"]
    copilot.decide()
    agent.said()
    assert copilot.made() == {"a"}


def test_a_subagents_subagent_is_in_the_same_run(copilot):
    copilot.connect("--level", "3")
    copilot.start(Copilot.subagent, Copilot.subagent, Copilot.shell("touch a")).said()
    [run] = copilot.listed("runs")
    assert [each["run_id"] for each in copilot.listed("approvals")] == [run["run_id"]] * 3


def test_the_hook_still_runs_when_the_project_is_gone(copilot):
    elsewhere = copilot.home / "tmp/a"

    def after_the_folder_has_gone():
        shutil.rmtree(copilot.project)
        return [Copilot.write(elsewhere, "unasked")]

    agent = copilot.start()
    copilot.model.turns.append(after_the_folder_has_gone)
    copilot.decide("denied")
    agent.said()
    assert not elsewhere.exists()


def test_its_form_is_a_card_of_questions(copilot):
    fields = {"size": {"type": "string", "title": "Which size?", "enum": ["Small", "Large"]}}
    form = {"message": "About the cart", "requestedSchema": {"properties": fields}}
    copilot.sit_down(("copilot", "-i", "go"), ("ask_user", form))
    card = copilot.card("questions")
    assert [each["label"] for each in card["questions"][0]["options"]] == ["Small", "Large"]
    answers = [{"question_id": "0", "values": ["Large"]}]
    copilot.server.owner.send("question.answered", ask_id=card["ask_id"], answers=answers)
    until(lambda: copilot.model_heard("Answer: Large"))


def test_a_failure_of_the_models_api_is_a_failed_run(copilot):
    assert "balance is too low" in copilot.error_when_the_api_refuses()
