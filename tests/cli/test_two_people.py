"""From a lead's policy file to a deploy that two other people release."""

import re
from pathlib import Path

from tests.cli.terminals import Terminal
from tests.hooks.agents import Agent
from tests.support.callers import Person

PAGE = Path(__file__).parents[2] / "docs/teams.md"


def test_a_members_deploy_takes_the_yeses_of_two_others(fresh, tmp_path):
    lead, member, first, second, second_laptop = (Terminal(tmp_path / name) for name in "abcde")
    lead("login", fresh.owner.post("/pairing-codes")["url"])
    for terminal, name in [(member, "Developer"), (first, "On-call"), (second, "Release manager")]:
        terminal("login", lead.json("people", "invite", name)["url"])
    second_laptop("login", second.json("pair")["url"])
    phone = Person.pair(fresh, member.json("pair")["code"])
    agent = Agent("claude-code", phone.register("Claude Code"), tmp_path)

    policy, loose = tmp_path / "policy.toml", tmp_path / "loose.toml"
    text = re.search(r"```toml\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]
    policy.write_text(text.replace('"On-call"', '"On-call", "Developer"'))
    lead("policy", "apply", policy)

    loose.write_text("highest_level = 3")
    assert "Only an admin" in member.refusal("policy", "apply", loose)
    assert "Only an admin" in member.refusal("groups", "remove", "sre", "On-call")
    assert "level 2 at most" in member.refusal("policy", "level", "3")
    member("policy", "allow", "make deploy")

    hook = agent.start("PreToolUse", command="make deploy")
    try:
        ask = agent.card()["approval_id"]
        assert member.refusal("approve", ask)
        assert member.refusal("hand-on", ask, "Developer")
        assert phone.decide(ask).status == 403
        own_yes = agent.harness.send("approval.resolved", approval_id=ask, decision="approved")
        assert own_yes.status == 403

        second("approve", ask)
        second_laptop.attempt("approve", ask)
        assert (agent.harness.wait(ask, 0)["resolution"], hook.poll()) == (None, None)
        first("approve", ask)
        said = hook.said()
    finally:
        agent.end()
    assert (said.status, said.decision) == (0, "allow")
    assert lead("audit", "verify")
