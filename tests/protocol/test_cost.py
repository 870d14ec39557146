"""Pricing usage, and totals that agree with the log."""

import random
from collections import Counter
from decimal import Decimal

import pytest

from chips.core.ids import new_id
from tests.protocol.team import issue_paths, new_space, use

BUILT_IN = "claude-haiku-4-5"
TOKENS = {
    "input_tokens": 10_000,
    "cache_read_tokens": 6_000,
    "cache_write_tokens": 3_000,
    "output_tokens": 500,
}


@pytest.fixture
def model():
    return new_id("model")


def set_price(admin, model, **rates):
    assert admin.post("/prices", {"model": model, "input": 2, "output": 10} | rates).status == 201


def total(harness, run_id):
    return harness.get(f"/runs/{run_id}")["cost_usd"]


def test_cached_tokens_are_priced_as_such_or_else_as_input(team, harness, model):
    set_price(team.admin, model, cache_read=Decimal("0.2"), cache_write=Decimal("2.5"))
    cost = use(harness, model=model, **TOKENS)["cost"]
    assert cost == {"usd": Decimal("0.0157"), "estimated": True}
    set_price(team.admin, model)
    assert use(harness, model=model, **TOKENS)["cost"]["usd"] == Decimal("0.025")


def test_a_later_price_rewrites_nothing(team, harness, model):
    set_price(team.admin, model)
    run_id = harness.start_run()
    use(harness, run_id, model=model, input_tokens=10**6, idempotency_key="k")
    set_price(team.admin, model, input=100)
    retried = use(harness, run_id, model=model, input_tokens=10**6, idempotency_key="k")
    [logged] = harness.events(run_id=run_id, type="usage")
    assert logged["cost"] == retried["cost"] == {"usd": 2, "estimated": True}
    assert total(harness, run_id) == 2


def test_a_reported_cost_is_kept(team, harness, model):
    set_price(team.admin, model)
    assert use(harness, usd=7, model=model, **TOKENS)["cost"] == {"usd": 7, "estimated": False}


def test_the_workspaces_row_comes_before_the_built_in_price_until_it_is_removed(fresh):
    harness = fresh.owner.register()

    def cost():
        return use(harness, model=f"anthropic/{BUILT_IN}-20251001", **TOKENS)["cost"]["usd"]

    [row] = harness.get("/prices", model=BUILT_IN)["prices"]
    assert row["source"] == "built-in"
    assert 0 < row["cache_read"] < row["input"] < row["cache_write"]
    tokens = {"input": 1000, "cache_read": 6000, "cache_write": 3000, "output": 500}
    built_in = sum(count * row[rate] for rate, count in tokens.items()) / 10**6
    assert cost() == built_in
    set_price(fresh.owner, BUILT_IN.upper())
    assert cost() == Decimal("0.025")
    fresh.owner.delete(f"/prices/{BUILT_IN}")
    assert (cost(), harness.get("/prices")["prices"]) == (built_in, [])


def test_only_one_long_prompt_costs_the_long_prompts_price(harness):
    tiered = {"model": "claude-sonnet-4-5", "input_tokens": 10**6}
    [row] = harness.get("/prices", model=tiered["model"])["prices"]
    assert use(harness, harness.start_run(), scope="run", **tiered)["cost"]["usd"] == row["input"]
    assert use(harness, **tiered)["cost"]["usd"] > row["input"]


def test_an_unknown_model_is_unpriced_and_never_free(harness, model):
    run_id = harness.start_run()
    assert "cost" not in use(harness, run_id, model=model, **TOKENS).json
    run = harness.get(f"/runs/{run_id}")
    assert (run["cost_usd"], run["unpriced"], run["input_tokens"]) == (None, 1, 10_000)
    assert harness.get("/prices", model=model)["prices"] == []


def test_a_step_adds_and_a_total_never_lowers(harness):
    run_id = harness.start_run()
    for scope, usd, expected in [
        ("step", "0.1", "0.1"),
        ("step", "0.2", "0.3"),
        ("run", "0.25", "0.3"),
        ("run", "1", "1"),
        ("step", "0.5", "1.5"),
    ]:
        use(harness, run_id, Decimal(usd), scope=scope)
        assert total(harness, run_id) == Decimal(expected)
    harness.send("run.completed", run_id=run_id, summary="Done", cost={"usd": 1})
    assert total(harness, run_id) == Decimal("1.5")


def test_usage_that_cannot_be_counted_is_refused(harness):
    assert issue_paths(use(harness, input_tokens=5, cache_read_tokens=6)) == ["input_tokens"]
    assert issue_paths(use(harness, scope="run")) == ["run_id"]
    assert issue_paths(use(harness, usd=-1)) == ["cost.usd"]


def totals_from(log):
    """The recipe that docs/cost.md gives."""
    by_run, by_day = Counter(), Counter()
    for event in log:
        if "cost" in event:
            usd, run_id = event["cost"]["usd"], event.get("run_id")
            if event.get("scope") != "step":
                usd = max(usd - by_run[run_id], 0)
            by_run[run_id] += usd
            by_day[event["ts"][:10], event["actor"]["id"], event["space_id"]] += usd
    return by_run, by_day


def test_spend_runs_and_the_month_are_what_the_log_gives(fresh):
    owner, dice = fresh.owner, random.Random(1)
    set_price(owner, "local", cache_read=Decimal("0.33"))
    harnesses = [owner.register(), owner.register()]
    shared = new_space(owner, *harnesses)
    runs = [(h, h.start_run(space_id=space)) for h in harnesses for space in (h.space_id, shared)]
    for step in range(45):
        fresh.clock_ahead = step // 15 * 86400
        harness, run_id = dice.choice(runs)
        usd = dice.choice([None, Decimal(dice.randrange(10**5)) / 10**6])
        fields = dice.choice(
            [{"scope": "step"}, {"scope": "run"}, {"scope": "step", "run_id": None}]
        )
        model = dice.choice(["local", "local", "unknown"])
        assert (
            use(harness, usd=usd, model=model, **TOKENS, **{"run_id": run_id} | fields).status
            == 201
        )
    runs[0][0].send("run.failed", run_id=runs[0][1], error="Broke", cost={"usd": 3})

    log = owner.events()
    by_run, by_day = totals_from(log)
    rows = owner.get("/spend")["spend"]
    assert Counter({(r["day"], r["harness_id"], r["space_id"]): r["usd"] for r in rows}) == by_day
    unpriced = [event for event in log if event["type"] == "usage" and "cost" not in event]
    assert sum(row["unpriced"] for row in rows) == len(unpriced) > 0
    assert [total(*run) for run in runs] == [by_run[run_id] for _, run_id in runs]
    today = max(row["day"] for row in rows)
    assert owner.get("/spend", since=today)["spend"] == [row for row in rows if row["day"] == today]
    for harness in harnesses:
        month = [r for r in rows if (r["harness_id"], r["day"][:7]) == (harness.id, today[:7])]
        assert owner.get(f"/harnesses/{harness.id}")["month_usd"] == sum(r["usd"] for r in month)


def test_spend_is_read_in_ones_own_spaces_and_by_whoever_governs_the_harness(team, harness):
    use(harness, usd=1)
    use(harness, usd=2, space_id=new_space(team.keeper, harness))

    def seen_by(person):
        return sum(r["usd"] for r in person.get("/spend")["spend"] if r["harness_id"] == harness.id)

    people = team.keeper, team.admin, team.member, team.outsider
    assert [seen_by(person) for person in people] == [3, 3, 1, 0]


@pytest.mark.parametrize(
    ("model", "for_an_hour", "usd"),
    [
        ("claude-sonnet-4-5", 100_000, "0.60"),
        ("claude-sonnet-4-5", 0, "0.375"),
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", 100_000, "0.60"),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", 100_000, "0.66"),
    ],
)
@pytest.mark.parametrize("scope", ["step", "run"])
def test_the_hour_long_cache_and_bedrock_have_their_prices(harness, scope, model, for_an_hour, usd):
    tokens = {"cache_write_tokens": 100_000, "cache_write_1h_tokens": for_an_hour}
    used = use(harness, harness.start_run(), scope=scope, model=model, **tokens)
    assert used["cost"]["usd"] == Decimal(usd)


def test_a_workspaces_price_covers_the_hour_long_cache_and_bedrocks_name(team, harness, model):
    set_price(team.admin, model, cache_write=3, cache_write_1h=5)
    tokens = {"cache_write_tokens": 10**6, "cache_write_1h_tokens": 10**6 // 2}
    assert use(harness, model=f"eu.vendor.{model}-v2:0", **tokens)["cost"]["usd"] == 4
    assert issue_paths(use(harness, cache_write_1h_tokens=1)) == ["cache_write_tokens"]


def test_a_stopped_run_takes_no_event_but_keeps_its_whole_cost(team, harness):
    run_id = harness.start_run()
    late = {"ended_run_id": run_id, "space_id": harness.space_id}
    use(harness, run_id, 1)
    assert issue_paths(use(harness, usd=2, **late)) == ["ended_run_id"]
    team.keeper.send("run.cancel", run_id=run_id)
    assert use(harness, run_id, 2).status == 422
    assert use(harness, usd=2, **late).status == 201
    assert use(team.keeper.register(), usd=4, ended_run_id=run_id).status == 403
    assert use(harness, usd=8, **late | {"space_id": new_space(team.keeper, harness)}).status == 403
    assert total(harness, run_id) == 3
    assert "run_id" not in harness.events(type="usage")[-1]


def test_a_days_spend_names_its_project_person_and_models(team, harness):
    for name, usd in [("small", 1), ("large", 2), ("small", 4)]:
        use(harness, usd=usd, model=name)
    harness.send("run.completed", run_id=harness.start_run(), summary="Done", cost={"usd": 8})
    [day] = [row for row in team.keeper.get("/spend")["spend"] if row["harness_id"] == harness.id]
    assert {use["model"]: use["usd"] for use in day["models"]} == {"small": 5, "large": 2, None: 8}
    assert (day["owner_id"], day["usd"]) == (team.keeper.id, 15)
    assert day["space_title"] == harness.get("/spaces")["spaces"][0]["title"]
