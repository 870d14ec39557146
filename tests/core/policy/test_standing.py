from decimal import Decimal

import pytest

from chips.core.actions import Action
from chips.core.policy import fault_in
from tests.core.policy.judging import decision_on, labelled, rule, verdict_on


@pytest.mark.parametrize(
    ("command", "prefixes"),
    [
        ("touch b", ["touch"]),
        ("cd a && npm test -- x 2>&1 | tail", ["npm test"]),
        ("npm run build", ["npm run build"]),
        ("git add . && git commit -m a", ["git add", "git commit"]),
        ("timeout 9 uv run pytest -x", ["uv run pytest"]),
        ("make test", ["make test"]),
    ],
)
def test_a_plain_command_leaves_its_program_and_subcommand(command, prefixes):
    assert verdict_on(command).rules == (rule("allow", *prefixes),)


@pytest.mark.parametrize(
    "command",
    [
        *("git push origin main", "cd a && rm -r b", "cat .env", "python a.py", "node -e 1"),
        *("python -m pytest", "uv run python a.py", "bash a.sh", "eval ls", "ls 'open", "ls > a"),
        *("CI=1 npm test", "make", "npm --prefix a test", "git -C a commit", "awk -f a"),
    ],
)
def test_any_other_command_leaves_only_itself(command):
    assert verdict_on(command).rules == (rule("allow", command=command),)


@pytest.mark.parametrize("needs_person", [False, True])
def test_the_rule_left_allows_the_same_ask_and_nothing_dangerous(needs_person):
    for _, command in labelled("typical_commands.txt"):
        verdict = verdict_on(command, needs_person=needs_person)
        if verdict.decision == "ask":
            again = verdict_on(command, standing=verdict.rules, needs_person=needs_person)
            assert (again.decision, again.source) == ("allow", "standing"), command
            assert not fault_in(*verdict.rules)
            for other in ("rm -r /", "node a.js", "git gc", "sed 'e ls'", f"{command}\nrm a"):
                assert decision_on(other, standing=verdict.rules) == "ask", (command, other)


def test_another_action_leaves_its_kind_and_never_a_glob():
    left = verdict_on(Action(kind="file.write", input={"path": "a"})).rules
    assert left == (rule("allow", match="file.write"),)
    left = verdict_on(Action(kind="*")).rules
    assert decision_on(Action(kind="*"), standing=left) == "allow"
    assert decision_on(Action(kind="other"), standing=left) == "ask"


@pytest.mark.parametrize("given", [{"to": "a"}, None])
def test_an_action_that_matters_leaves_its_exact_input_and_risks(given):
    send = Action(kind="email.send", input=given, external=True)
    left = verdict_on(send, risk=["privacy"]).rules
    assert decision_on(send, risk=["privacy"], standing=left) == "allow"
    assert decision_on(send, risk=["privacy", "legal"], standing=left) == "ask"
    other = Action(kind="email.send", input={"to": "b"}, external=True)
    assert decision_on(other, risk=["privacy"], standing=left) == "ask"


def test_no_rule_is_offered_that_would_not_be_obeyed():
    assert not verdict_on(Action(kind="pay", money_usd=Decimal(1))).rules
    assert not verdict_on("touch b", person_only=True).rules
    assert not verdict_on("touch b", 0).rules
    assert not verdict_on("touch b", 1, [rule("ask", "touch")]).rules
    assert not verdict_on(Action(kind="a", input="x" * 20_000, external=True)).rules
