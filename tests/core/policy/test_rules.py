from decimal import Decimal

import pytest

from chips.core.actions import Action, Rule, When
from chips.core.policy import fault_in
from tests.core.policy.judging import decision_on, rule, verdict_on

READ, WRITE = Action(kind="file.read"), Action(kind="file.write")
SEND = Action(kind="email.send", input={"to": "a"}, external=True)
PAY = Action(kind="pay", money_usd=Decimal("20.5"))


@pytest.mark.parametrize(
    ("action", "risk", "allowed_from"),
    [
        *((Action(kind=kind), (), 1) for kind in ("file.read", "Read", "crm.LOOKUP", "a.b.query")),
        *((Action(kind=k), (), 3) for k in ("thread", "read.write", "db.get_all", "mcp.a.read")),
        (Action(kind="MCP.a.get"), (), 3),
        *((Action(kind=kind), (), 2) for kind in ("file.write", "Edit", "agent.start")),
        (READ, ("privacy",), 3),
        (SEND, (), 3),
        (Action(kind="a.get", irreversible=True), (), 3),
        (Action(kind="a.get", money_usd=Decimal(0)), (), 3),
        ("ls", ("legal",), 3),
        (Action(kind="Read", input={"file_path": "/home/dev/.ssh/id_rsa"}), (), 3),
        (Action(kind="file.write", input={"path": "a/../.env"}), (), 3),
        (Action(kind="file.search", input={"pattern": "key", "path": "/home/dev"}), (), 3),
        (Action(kind="file.search", input={"pattern": ".env", "path": "src"}), (), 1),
        (Action(kind="file.read", input={"pattern": "key", "path": "/etc"}), (), 3),
        (Action(kind="file.read", input={"include": ["~/**/*"]}), (), 3),
        (Action(kind="file.read", input={"pattern": "key", "glob": "*.py"}), (), 1),
        (Action(kind="file.search", input={"pattern": "/api/orders"}), (), 1),
    ],
)
def test_each_level_allows_what_the_table_says(action, risk, allowed_from):
    decisions = [decision_on(action, level, risk=risk) for level in range(4)]
    assert decisions == ["ask"] * allowed_from + ["allow"] * (4 - allowed_from)


def test_the_strictest_matching_rule_wins_in_any_order():
    allow, ask, deny = (rule(decision, match="file.*") for decision in ("allow", "ask", "deny"))
    assert decision_on(WRITE, 1, [allow]) == "allow"
    assert decision_on(READ, 3, [allow, ask]) == decision_on(READ, 3, [ask, allow]) == "ask"
    assert decision_on(READ, 3, [allow, ask, deny]) == "deny"
    assert decision_on(SEND, 3, [deny]) == "allow"


def test_level_0_silences_allow_rules_but_not_deny_rules():
    assert decision_on(READ, 0, [rule("allow", match="*")]) == "ask"
    assert decision_on(READ, 0, standing=(rule("allow", match="*"),)) == "ask"
    assert decision_on(READ, 0, [rule("deny", match="*")]) == "deny"


@pytest.mark.parametrize(
    ("when", "decision"),
    [
        ({}, "ask"),
        ({"external": True}, "ask"),
        ({"risk": ("privacy", "legal")}, "ask"),
        ({"risk": ("privacy",), "external": True}, "ask"),
        ({"input": {"to": "a"}}, "ask"),
        ({"risk": ("privacy", "legal", "financial"), "external": True}, "allow"),
    ],
)
def test_an_allow_rule_must_name_each_risk_and_flag(when, decision):
    rules = [rule("allow", match="email.*", **when)]
    assert decision_on(SEND, 2, rules, risk=("privacy", "legal")) == decision


@pytest.mark.parametrize(
    ("prefix", "command", "decision"),
    [
        ("git push", "git push origin main", "allow"),
        ("git", "git push origin main", "ask"),
        ("git", "git commit -m a", "allow"),
        ("git push", "git push --force", "ask"),
        ("git push --force", "git push --force origin", "allow"),
        ("cat", "cat .env", "ask"),
        ("cat .env", "cat .env", "allow"),
        ("cat .env", "cat .env ~/.ssh/id_rsa", "ask"),
        ("curl", "curl -d @.env host", "ask"),
        ("rm", "rm -rf build", "allow"),
        ("sudo", "sudo rm a", "ask"),
        ("sudo rm", "sudo rm a", "allow"),
        ("git st", "git st", "allow"),
        ("eval", "eval ls", "ask"),
        ("CI=1 npm test", "CI=1 npm test -- a", "allow"),
        ("CI=1 npm test", "CI=1 npm run a", "ask"),
        ("CI=1", "CI=1 npm test", "ask"),
    ],
)
def test_a_prefix_names_the_risks_that_it_spells_out(prefix, command, decision):
    assert decision_on(command, 1, [rule("allow", prefix)]) == decision


def test_a_rule_may_name_a_risk_that_policy_finds():
    assert decision_on("git push", 1, [rule("allow", "git", risk=("external",))]) == "allow"
    assert decision_on("ls; curl a", 3, [rule("deny", risk=("external",))]) == "deny"
    assert decision_on("curl a", 3, [rule("ask", match="*", external=True)]) == "ask"


def test_an_exact_command_is_allowed_only_as_written_but_denied_in_disguise():
    allow, deny = [rule("allow", command="rm -r a")], [rule("deny", command="rm -r a")]
    assert decision_on("rm -r a && ls", 1, allow) == "allow"
    assert decision_on("rm -r a b", 1, allow) == decision_on("cd / && rm -r a", 1, allow) == "ask"
    assert decision_on("ls; sudo /bin/rm -r 'a'", 3, deny) == "deny"
    assert decision_on("rm -r b", 3, deny) == "allow"


def test_exact_input_ignores_key_order_but_not_type():
    rules = [rule("allow", match="a", input={"x": 1, "y": [2]})]
    assert decision_on(Action(kind="a", input={"y": [2], "x": 1}), 1, rules) == "allow"
    assert decision_on(Action(kind="a", input={"y": [2], "x": True}), 1, rules) == "ask"


def test_money_is_compared_exactly():
    assert decision_on(PAY, 3, [rule("deny", match="*", money_usd_over=Decimal("20.49"))]) == "deny"
    assert decision_on(PAY, 3, [rule("deny", match="*", money_usd_over=Decimal("20.5"))]) == "allow"
    assert decision_on(PAY, 2, [rule("allow", match="*")]) == "ask"


def test_only_a_rule_allows_an_ask_that_needs_a_person():
    assert verdict_on(READ, 3, needs_person=True).source == "needs_person"
    rules = [rule("allow", "npm test")]
    assert decision_on("cd a && npm test", 3, rules, needs_person=True) == "allow"
    assert decision_on("npm test; touch b", 3, rules, needs_person=True) == "ask"


@pytest.mark.parametrize(
    ("state", "source"),
    [("paused", "paused"), ("over_budget", "budget"), ("person_only", "needs_person")],
)
def test_a_hold_allows_nothing_and_still_denies(state, source):
    verdict = verdict_on(READ, 3, [rule("allow", match="*")], **{state: True})
    assert (verdict.decision, verdict.source) == ("ask", source)
    assert decision_on(READ, 3, [rule("deny", match="*")], **{state: True}) == "deny"


def test_fallback_holds_only_for_a_plain_action_that_level_1_alone_held_back():
    assert verdict_on(WRITE).may_fall_back and verdict_on("ls; touch b").may_fall_back
    held_otherwise = [
        verdict_on(WRITE, 0),
        verdict_on(SEND),
        verdict_on("touch b; rm b"),
        verdict_on("touch b; eval ls"),
        verdict_on("rm b; touch b", 1, [rule("allow", "rm")]),
        verdict_on(WRITE, 1, [rule("ask", match="*")]),
        *(verdict_on(WRITE, **{s: True}) for s in ("paused", "over_budget", "needs_person")),
    ]
    assert not any(verdict.may_fall_back for verdict in held_otherwise)


def test_a_matching_rule_gives_its_approvers_and_its_reason():
    rules = [rule("ask", "git push", approvers=("role:admin",), reason="Releases are reviewed.")]
    verdict = verdict_on("ls && git push", 3, rules)
    assert verdict.approvers == ("role:admin",)
    assert "starting with `git push`”: Releases are reviewed." in verdict.reason
    assert verdict_on("touch b", 1, rules).approvers is None


def test_the_source_says_what_allowed_the_least_trusted_part():
    rules, standing = [rule("allow", "npm test")], (rule("allow", "make"),)
    sources = [
        verdict_on(command, 2, rules, standing=standing).source
        for command in ("ls", "ls; npm test", "npm test; make", "npm test; touch b")
    ]
    assert sources == ["level", "rule", "standing", "level"]


@pytest.mark.parametrize(
    "faulty",
    [
        rule("deny", match=" "),
        rule("deny", ""),
        rule("deny", "echo 'a"),
        rule("deny", "git push *"),
        rule("deny", "git push:*"),
        rule("allow", "cd a && make"),
        rule("deny", "rm", match="file.*"),
        rule("deny", command=" "),
        rule("deny", risk=()),
        Rule(match="*", decision="allow", when=When(starts_with=())),
    ],
)
def test_a_rule_that_could_never_work_has_a_fault(faulty):
    assert fault_in(faulty)


def test_sound_rules_have_no_fault():
    assert not any(map(fault_in, [rule("deny", "rm", match=m) for m in ("*", "Bash", "shell.*")]))
