"""`chips policy`, against a real server."""

import gc
import shlex

import pytest

from chips.cli.policy_scope import Scope
from tests.cli.terminals import Agent, Terminal
from tests.protocol.team import shell_rule


@pytest.fixture
def cli(fresh, tmp_path):
    terminal = Terminal(tmp_path / "terminal")
    terminal("login", fresh.owner.post("/pairing-codes")["url"])
    yield terminal
    gc.collect()  # A failed command's traceback holds its connection, which the server waits for.


@pytest.fixture
def agent(fresh):
    return Agent.of(fresh.owner, "Builder")


def resolution(agent, command):
    return agent.harness.ask(agent.run_id, command)["resolution"]


def test_levels_and_rules_decide_the_next_ask(cli, agent):
    assert "Builder: level 1" in cli("policy")
    cli("policy", "allow", "npm test")
    cli("policy", "allow", "npm test")
    cli("policy", "deny", "git push", "--reason", "Open a pull request.")
    assert resolution(agent, "cd a && npm test") == "approved"
    assert resolution(agent, "touch b") is None
    assert agent.harness.ask(agent.run_id, "git push")["reason"].endswith("Open a pull request.")

    cli("policy", "level", 3)
    assert resolution(agent, "touch b") == "approved"
    assert "  2. deny shell.exec" in cli("policy", "show")
    assert "git push" in cli("policy", "remove", 2)
    assert resolution(agent, "git push") == "approved"
    assert len(cli.json("policy")[0]["policy"]["rules"]) == 1
    assert "no rule 2" in cli.refusal("policy", "remove", 1, 2)


@pytest.mark.parametrize("local", [False, True])
def test_a_change_keeps_one_that_landed_since_it_read_the_policy(cli, agent, monkeypatch, local):
    space = agent.harness.space_id if local else None
    monkeypatch.setenv("CHIPS_HOME", str(cli.home))
    slower = Scope.named(None, space)
    cli("policy", "deny", "curl", *(["--space", space] if local else []))
    slower.change(lambda policy: {"rules": [*policy["rules"], shell_rule("deny", "wget")]})
    assert resolution(agent, "curl x") == resolution(agent, "wget x") == "denied"


def test_removing_one_of_two_equal_rules_keeps_the_other(cli, agent, fresh):
    fresh.owner.set_policy(agent.harness, 3, shell_rule("deny", "curl"), shell_rule("deny", "curl"))
    cli("policy", "remove", 2)
    assert resolution(agent, "curl x") == "denied"
    assert len(cli.json("policy")[0]["policy"]["rules"]) == 1


def test_every_condition_of_a_rule_can_be_typed(cli, agent, fresh):
    reviewer = fresh.owner.invite(name="Reviewer")
    typed = ["--kind", "pay.*", "--input", '{"to": 1}', "--risk", "financial", "--external"]
    cli("policy", "ask", *typed, "--irreversible", "--over", "$1,200.50", "--approver", "reviewer")
    when = {"input": {"to": 1}, "risk": ["financial"], "external": True, "irreversible": True}
    assert cli.json("policy")[0]["policy"]["rules"] == [
        {
            "match": "pay.*",
            "decision": "ask",
            "when": when | {"money_usd_over": 1200.5},
            "approvers": [reviewer.id],
        }
    ]


def test_a_rule_that_would_not_do_what_was_meant_is_refused(cli, agent):
    assert "'npm test'" in cli.attempt("policy", "allow", "npm", "test").stderr
    for typed in (["allow"], ["allow", "--external"], ["ask", "--input", "{"], ["budget", "1,5"]):
        assert cli.attempt("policy", *typed).exit_code == 2
    assert "not a glob" in cli.refusal("policy", "deny", "git push *")
    assert cli.json("policy")[0]["policy"]["rules"] == []


def test_a_space_has_its_own_level_and_rules_until_cleared(cli, agent):
    space = ("--space", agent.harness.space_id)
    cli("policy", "deny", "curl")
    cli("policy", "level", 3, *space)
    cli("policy", "deny", "rm", *space)
    assert [resolution(agent, c) for c in ("touch b", "rm b", "curl a")] == [
        "approved",
        "denied",
        "denied",
    ]
    cli("policy", "remove", 2)
    assert resolution(agent, "rm b") == "approved"
    cli("policy", "clear", *space)
    assert [resolution(agent, c) for c in ("touch b", "curl a")] == [None, "denied"]


def test_a_budget_holds_everything_until_it_is_lifted(cli, agent):
    cli("policy", "budget", "$2")
    agent.send("usage", scope="step", model="any", cost={"usd": 3})
    assert "$3.00 of $2.00" in cli("policy")
    assert resolution(agent, "ls") is None
    cli("policy", "budget", "none")
    assert resolution(agent, "ls") == "approved"


def test_standing_answers_are_listed_and_stopped(cli, agent, fresh):
    fresh.owner.decide(agent.ask("make test"), scope="always")
    fresh.owner.decide(agent.ask("touch b"), scope="session")
    fresh.owner.decide(agent.ask("make deploy"), "denied", scope="always")
    assert "the run ends" in cli("policy", "standing")
    assert resolution(agent, "make test -j2") == "approved"
    always = next(a for a in cli.json("policy", "standing") if "make test" in str(a["rules"]))
    cli("policy", "stop", always["id"])
    assert [resolution(agent, c) for c in ("make test", "touch c")] == [None, "approved"]
    cli("policy", "stop", "--all")
    assert [resolution(agent, c) for c in ("touch c", "make deploy")] == [None, "denied"]


def test_explain_gives_each_part_and_changes_nothing(cli, fresh):
    assert cli("policy", "explain", "ls").startswith("Allow.")
    agent = Agent.of(fresh.owner, "Builder")
    cli("policy", "deny", "rm")
    shown = cli("policy", "explain", "ls && rm '\x1b[2J'")
    assert shown.startswith("Deny.") and "allow    ls" in shown and "\x1b" not in shown
    assert cli.json("policy", "explain", "touch b", "--level", 2)["decision"] == "allow"
    typed = ("--kind", "file.read", "--input", '{"path": "~/.claude/settings.json"}')
    assert cli.json("policy", "explain", *typed)["guarded"]
    assert agent.harness.get("/approvals")["approvals"] == []


def test_a_harness_is_implied_only_when_there_is_one(cli, fresh):
    assert "no harness yet" in cli.refusal("policy", "level", 2)
    first, _ = fresh.owner.register("Builder"), fresh.owner.register("Tester")
    assert "--harness: Builder, Tester" in cli.refusal("policy", "level", 2)
    cli("policy", "level", 2, "--harness", "tester")
    cli("policy", "level", 0, "--harness", first.id)
    levels = {each["name"]: each["policy"]["autonomy"] for each in cli.json("policy")}
    assert levels == {"Builder": 0, "Tester": 2}


def test_explain_gives_the_verdict_of_a_real_ask_with_its_space_and_standing_answers(
    cli, agent, fresh, tmp_path, monkeypatch
):
    (project := tmp_path / "shop").mkdir()
    monkeypatch.chdir(project)
    harness = agent.harness
    space_id = harness.post(
        f"/harnesses/{harness.id}/spaces", {"key": str(project), "title": "shop"}
    )["space_id"]
    asked = harness.ask(None, "git push", space_id=space_id, cwd=str(project))
    assert "`git push` (the default)" in cli("policy", "explain", "git push")
    fresh.owner.decide(asked["approval_id"], scope="always")

    real = harness.ask(None, "git push origin a", space_id=space_id, cwd=str(project))
    explained = cli.json("policy", "explain", "git push origin a")
    assert (explained["decision"], explained["reason"]) == ("allow", real["reason"])
    action = {"kind": "shell.exec", "input": {"command": f"git push; grep -r a {project}"}}
    from_the_app = fresh.owner.post("/policy/explain", {"harness_id": harness.id, "action": action})
    assert (from_the_app["decision"], from_the_app["space_title"]) == ("allow", "shop")
    monkeypatch.chdir(tmp_path)
    assert cli.json("policy", "explain", "git push")["decision"] == "ask"


def test_rules_on_paths_hosts_and_arguments_can_be_typed(cli, agent):
    assert "on the paths `docs/`" in cli(
        "policy", "allow", "--kind", "file.write", "--path", "docs/"
    )
    assert "to the host `example.com`" in cli("policy", "allow", "--host", "example.com")
    shown = cli(
        "policy",
        "ask",
        "--arg",
        "usd > $1,000",
        "--arg",
        "env=prod",
        "--quorum",
        2,
        "--remind-after",
        "10m",
    )
    assert 'when `usd` is over 1000 and `env` is "prod", answered by 2 different people' in shown
    assert "reminder after 10 minutes" in shown
    assert resolution(agent, "echo a > docs/a; curl example.com") == "approved"
    assert "not a bare host" in cli.refusal("policy", "deny", "--host", "https://example.com")
    assert cli.attempt("policy", "ask", "--arg", "usd>=5").exit_code == 2


def test_the_workspace_has_a_level_rules_and_a_budget(cli, agent):
    cli("policy", "deny", "curl", "--workspace")
    cli("policy", "level", 2, "--workspace")
    cli("policy", "budget", 5, "--workspace")
    listed = cli("policy")
    assert "Every harness: at most level 2" in listed and "$5.00 a month each" in listed
    assert resolution(agent, "curl a") == "denied"
    assert "0 would raise a card today, and 1 after" in cli(
        "policy", "remove", 1, "--workspace", "--dry-run"
    )
    assert "`curl`" in cli("policy", "remove", 1, "--workspace")
    assert resolution(agent, "curl a") is None


def test_a_suggestion_saves_approved_cards_and_allows_nothing_that_was_denied(cli, agent, fresh):
    for command in (
        "make test",
        "make test -j2",
        "cd a && make test",
        "git push",
        "git push a",
        "touch a",
    ):
        fresh.owner.decide(agent.ask(command))
    fresh.owner.decide(agent.ask("git push origin main"), "denied")
    shown = cli("policy", "suggest")
    assert "Saves 3: allow shell.exec starting with `make test`" in shown
    assert "push" not in shown and "touch" not in shown
    cli(*shlex.split(shown.splitlines()[-1])[1:])
    assert resolution(agent, "make test") == "approved"
    assert "nothing to suggest" in cli("policy", "suggest")


def test_a_change_is_replayed_on_history_and_not_made(cli, agent, fresh):
    fresh.owner.decide(agent.ask("git push origin a"))
    fresh.owner.decide(agent.ask("git push origin main"), "denied")
    fresh.owner.decide(agent.ask("make test"))
    shown = cli("policy", "allow", "git push", "--dry-run")
    assert "3 would raise a card today, and 1 after" in shown
    assert "allow 1 ask that a person denied" in shown
    assert "and 2 after" in cli("policy", "level", 2, "--dry-run")
    assert cli.json("policy")[0]["policy"] == {"autonomy": 1, "rules": []}
    fresh.owner.decide(agent.ask("echo " + "a" * 20_000 + "; git push"), "denied")
    assert "allow 2 asks that a person denied" in cli("policy", "allow", "git push", "--dry-run")


def test_a_rule_that_an_admin_repeats_is_no_longer_the_members_to_remove(cli, fresh, tmp_path):
    member = Terminal(tmp_path / "member")
    person = fresh.owner.invite(name="Member")
    person.register("Builder")
    member("login", person.post("/pairing-codes")["url"])
    for terminal in (member, cli, cli):
        terminal("policy", "deny", "curl")
    listed = member("policy")
    assert listed.count("`curl`") == listed.count("[an admin's]") == 1
    assert "An admin set the rule" in member.refusal("policy", "remove", 1)
    cli("policy", "level", 2, "--workspace")
    assert "nothing beyond it" in member.attempt("policy", "allow", "git push").stderr
