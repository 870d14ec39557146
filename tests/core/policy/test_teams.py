"""An admin's rules beside a member's."""

from decimal import Decimal

from attrs import evolve

from chips.core.policy import Signoff, describe, fault_in
from tests.core.policy.judging import decision_on, rule, verdict_on

ADMINS = evolve(rule("ask", "make deploy", approvers=("role:admin",)), quorum=2, not_requester=True)


def test_every_rule_that_holds_a_command_keeps_its_own_approvers():
    members = evolve(
        rule("ask", "make", approvers=("owner",)), escalate_after=Decimal(1), escalate_to=("any",)
    )
    verdict = verdict_on("make a; make deploy", 3, [members], workspace_rules=(ADMINS,))
    assert verdict.signoffs == (
        Signoff(approvers=("role:admin",), quorum=2, not_requester=True, by_admin=True),
        Signoff(approvers=("owner",), escalate_after=1, escalate_to=("any",)),
    )
    assert not verdict.offers and not verdict.may_fall_back


def test_the_tighter_rule_wins_whoever_set_it():
    allow, deny = rule("allow", "make deploy"), rule("deny", "make")
    assert decision_on("make deploy", 3, [allow], workspace_rules=(ADMINS,)) == "ask"
    assert decision_on("make deploy", 3, [deny], workspace_rules=(allow,)) == "deny"


def test_only_an_admins_rule_allows_past_the_highest_level():
    pushing = (rule("allow", "git push"),)
    capped = verdict_on("git push", 3, pushing, standing=pushing, highest_level=2)
    assert (capped.decision, capped.offers) == ("ask", ())
    assert decision_on("git push", 3, workspace_rules=pushing, highest_level=2) == "allow"
    assert decision_on("make", 1, [rule("allow", "make")], highest_level=2) == "allow"
    assert not verdict_on("make", 1, highest_level=1).may_fall_back


def test_a_rules_words_say_who_answers():
    timed = {"remind_after": Decimal(90), "escalate_after": Decimal(3600), "escalate_to": ("u",)}
    assert describe(evolve(ADMINS, **timed), {"u": "On call"}) == (
        "ask shell.exec starting with `make deploy`, answered by 2 different people from"
        " role:admin, never by the requester, with a reminder after 90 seconds, going to On call"
        " too after 1 hour"
    )


def test_a_demand_that_nothing_would_enforce_is_refused():
    assert not fault_in(ADMINS)
    assert fault_in(evolve(ADMINS, decision="allow"))
    assert fault_in(evolve(ADMINS, approvers=("owner",)))
    assert fault_in(evolve(ADMINS, escalate_to=("any",)))
