"""A harness's budget for the UTC month."""

from datetime import timedelta
from decimal import Decimal

from tests.protocol.team import shell_rule, use


def warnings(reader, harness):
    logged = reader.events(type="budget.warning")
    return [event["percent"] for event in logged if event["harness_id"] == harness.id]


def test_it_warns_once_at_80_and_once_at_100_and_then_allows_nothing_on_the_spot(team, harness):
    rules = shell_rule("allow", "make"), shell_rule("deny", "rm")
    team.keeper.set_policy(harness, 3, *rules, budget_usd=10)
    seen = []
    for usd in ("7.99", "0.01", "1.99", "0.01", "5"):
        use(harness, usd=Decimal(usd))
        seen.append((warnings(team.keeper, harness), harness.ask(command="ls")["resolution"]))
    assert seen == [
        ([], "approved"),
        ([80], "approved"),
        ([80], "approved"),
        ([80, 100], None),
        ([80, 100], None),
    ]
    assert harness.ask(command="make", fallback="allow")["fallback"] == "deny"
    assert harness.ask(command="rm notes")["resolution"] == "denied"
    assert team.keeper.decide(harness.ask()["approval_id"])["resolution"] == "approved"
    assert warnings(team.member, harness) == []


def test_the_cost_on_a_runs_end_counts(team, harness):
    team.keeper.set_policy(harness, 1, budget_usd=1)
    harness.send("run.completed", run_id=harness.start_run(), summary="Done", cost={"usd": 2})
    assert warnings(harness, harness) == [80, 100]


def test_a_budget_outlives_a_change_of_policy_until_it_is_raised_or_cleared(team, harness):
    use(harness, usd=5)
    for change, resolution in [
        (lambda: team.keeper.set_policy(harness, 1, budget_usd=5), None),
        (lambda: team.keeper.set_policy(harness, 2), None),
        (lambda: team.keeper.set_policy(harness, 2, budget_usd=50), "approved"),
        (lambda: team.keeper.set_policy(harness, 2, budget_usd=0), None),
        (lambda: team.keeper.send("budget.cleared", harness_id=harness.id), "approved"),
    ]:
        assert change().status == 201
        assert harness.ask(command="ls")["resolution"] == resolution


def test_a_new_month_starts_from_nothing(fresh):
    harness = fresh.owner.register()
    fresh.owner.set_policy(harness, 1, budget_usd=1)
    use(harness, usd=1)
    fresh.clock_ahead = timedelta(days=31).total_seconds()
    assert harness.ask(command="ls")["resolution"] == "approved"
    assert harness.get(f"/harnesses/{harness.id}")["month_usd"] == 0
    use(harness, usd=1)
    assert warnings(harness, harness) == [80, 100, 80, 100]
