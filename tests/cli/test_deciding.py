import os
import pty
import re
import select
import socket
import time

import pytest

from chips.cli.device import Client
from chips.cli.terminal.desk import SETTLE_SECONDS
from chips.core.ids import new_id
from tests.support.servers import until

HOSTILE = "touch \x1b[2J\x1b]0;title\x07\r\u202e[bold red]x[/]\x9b\ud800"


def test_approving_and_denying_reach_the_agent(cli, agent):
    yes, no = agent.ask("touch yes"), agent.ask("touch no")
    assert [ask["approval_id"] for ask in cli.json("inbox", "--harness", agent.name)] == [yes, no]
    assert cli("approve", f" {yes.lower()} ") == "Approved: touch yes\n"
    cli("deny", no[-6:], "--reason", "Not that one")
    assert agent.approval(yes)["resolution"] == "approved"
    assert agent.approval(no)["resolution"] == "denied"
    assert "Denied by Owner: Not that one" in cli("show", no)
    assert "Owner" in cli.refusal("approve", no)


def test_an_unknown_id_gets_one_line(cli):
    assert "no open ask" in cli.refusal("approve", "../devices")
    assert cli.refusal("deny", new_id("apr")).startswith("chips: ")


def test_an_agents_text_is_shown_and_never_obeyed(cli, agent):
    agent.start_run(goal=HOSTILE)
    approval = agent.ask(HOSTILE, question=HOSTILE, preview={"body": HOSTILE, "title": HOSTILE})
    for command in (["inbox"], ["show", approval], ["runs"], ["log"], ["deny", approval]):
        printed = cli(*command)
        assert printed.replace("\n", "").isprintable()
        assert r"\x1b[2J\x1b]0;title\x07\r\u202e[bold red]x[/]" in printed
    assert cli.json("show", approval)["action"]["input"]["command"] == HOSTILE


def test_show_leaves_nothing_out_of_a_large_action(cli, agent):
    content = "line\n" * 20_000 + "the very end"
    approval = agent.ask(action={"kind": "Write", "input": {"content": content, "path": "big"}})
    shown = cli("show", approval)
    assert shown.count("│ line\n") == 20_000 and "│ the very end\n" in shown


def test_an_edit_replaces_the_command_or_the_whole_input(cli, agent):
    first, second = (
        agent.ask("touch a"),
        agent.ask(action={"kind": "mail.send", "input": {"to": 1}}),
    )
    assert "no terminal" in cli.refusal("approve", first, "--edit")
    assert "not JSON" in cli.refusal("approve", first, "--edit", '{"command": touch b}')
    cli("approve", first, "--edit", "touch b")
    cli("approve", second, "--edit", '{"to": 2}')
    assert agent.approval(first)["updated_input"] == {"command": "touch b"}
    assert agent.approval(second)["updated_input"] == {"to": 2}


@pytest.mark.parametrize(
    ("option", "in_the_next_run"),
    [(["--for-run"], None), (["--for", "5"], "approved"), (["--always"], "approved")],
)
def test_a_standing_yes_covers_the_next_ask(cli, agent, option, in_the_next_run):
    assert "Chips will allow shell.exec" in cli("approve", agent.ask("make test"), *option)
    assert agent.approval(agent.ask("make test"))["resolution"] == "approved"
    assert agent.approval(agent.start_run().ask("make test"))["resolution"] == in_the_next_run


def test_a_standing_yes_that_can_leave_no_rule_approves_nothing(cli, agent):
    approval = agent.ask(action={"kind": "pay", "money_usd": 5})
    assert "nothing was approved" in cli.refusal("approve", approval, "--always")
    assert agent.approval(approval)["state"] == "pending"


def test_remembering_takes_the_width_that_was_chosen(cli, agent):
    approval = agent.ask("git push origin main")
    assert "Remembering similar (the default) would allow" in cli("show", approval)
    assert "exactly" in cli("approve", approval, "--always", "--width", "exact")
    assert agent.approval(agent.ask("git push origin main"))["resolution"] == "approved"
    assert agent.approval(agent.ask("git push origin next"))["resolution"] is None


def test_two_people_approve_and_only_the_edit_that_was_shown(server, cli, agent):
    other = server.owner.add(server.owner.invite(name="Second"), agent.harness.space_id)
    approval = agent.ask("make prod", quorum=2, context={"Job": "deploy #7"})
    assert cli("approve", approval) == "Agreed, 1 of 2: make prod. Waiting for Second.\n"
    assert "(1 of 2) make prod" in cli("inbox")
    other.decide(approval, "edited", updated_input={"command": "make staging"})
    assert "Second edited this ask" in cli.refusal("approve", approval)
    shown = cli("show", approval)
    assert "1 of 2 have agreed: Second" in shown and "deploy #7" in shown
    seen = re.search(r"--as-edited (\w+)", shown)[1]
    other.decide(approval, "edited", updated_input={"command": "make test"})
    assert "nothing was approved" in cli.refusal("approve", approval, "--as-edited", seen)
    seen = re.search(r"--as-edited (\w+)", cli("show", approval))[1]
    assert cli("approve", approval, "--as-edited", seen) == "Approved as edited: make test\n"
    assert "Edited and approved by Second and Owner." in cli("show", approval)


def test_a_hand_on_shows_its_note_and_an_admin_denies_from_outside(server, cli, agent):
    member = server.owner.add(server.owner.invite(name="Third"), agent.harness.space_id)
    approval = agent.ask()
    cli("hand-on", approval, "Third", "--reason", "Your service")
    assert "Handed on by Owner\nwith the note\n│ Your service" in cli("show", approval)
    theirs = member.register()
    stuck = theirs.ask()["approval_id"]
    cli("deny", stuck, "--reason", "Stuck")
    assert theirs.wait(stuck)["reason"] == "Closed by Owner: Stuck"


def test_the_list_gives_up_on_a_server_that_never_answers(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as stalled:
        client = Client(f"http://127.0.0.1:{stalled.getsockname()[1]}")
        client._chips.patience = 0.2
        monkeypatch.setattr(Client, "load", lambda: client)
        assert cli.refusal("inbox", "--list").startswith("chips: ")


def ask_colour(agent, *more):
    options = [{"value": "red"}, {"value": "blue"}]
    questions = [{"question_id": "colour", "prompt": "Which colour?", "options": options}, *more]
    return agent.send("question.ask", ask_id=new_id("qst"), questions=questions)["ask_id"]


def test_a_question_takes_one_answer_each(cli, agent):
    question = ask_colour(agent, {"question_id": "why", "prompt": "Why?"})
    assert "2 answers" in cli.refusal("answer", question, "red")
    assert "chips answer" in cli.refusal("approve", question)
    cli("answer", question, "2", "It is calm")
    colour, why = agent.harness.get(f"/questions/{question}")["answers"]
    assert (colour["values"], why["free_text"]) == (["blue"], "It is calm")


def test_the_live_inbox_decides_with_one_key(cli, agent):
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    inbox = cli.spawn("inbox", "--harness", agent.name, **streams)
    screen = bytearray()

    def shows(text):
        while select.select([keyboard], [], [], 0)[0]:
            screen.extend(os.read(keyboard, 65_536))
        return text.encode() in screen

    def press(key, on):
        until(lambda: shows(on))
        time.sleep(SETTLE_SECONDS + 0.1)
        os.write(keyboard, key)

    try:
        until(lambda: shows("Nothing is waiting"))
        yes, no, question = agent.ask("touch yes"), agent.ask("touch no"), ask_colour(agent)
        press(b"a", on="touch yes")
        assert agent.approval(yes, wait=20)["resolution"] == "approved"
        press(b"d", on="touch no")
        assert agent.approval(no, wait=20)["resolution"] == "denied"
        press(b"2", on="Which colour?")
        assert agent.harness.get(f"/questions/{question}/wait")["answers"][0]["values"] == ["blue"]
        os.write(keyboard, b"q")
        until(lambda: shows("\x1b[?1049l"))
        assert inbox.wait(20) == 0
    finally:
        inbox.kill()
        inbox.wait()
        os.close(keyboard)
        os.close(terminal)
