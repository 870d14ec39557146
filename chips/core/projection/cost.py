"""What runs cost, and prices."""

from decimal import Decimal

from chips.core.events import runs
from chips.core.events.cost import PriceRemoved, PriceSet
from chips.core.log import Entry
from chips.core.records.cost import ModelUse, Price, Spend, Tally, Used, month_of
from chips.core.records.runs import Run
from chips.core.records.workspace import Harness, Person, Space
from chips.core.state import State
from chips.core.thawing import evolve

_MODELS_A_DAY = 50


def count_usage(event: runs.Usage, entry: Entry, state: State) -> None:
    used = Used.costing(event.cost, event.all_input_tokens, event.output_tokens)
    charge(entry, state, event.about_run, used, is_total=event.scope == "run", model=event.model)


def charge(
    entry: Entry,
    state: State,
    run_id: str | None,
    used: Used,
    *,
    is_total: bool,
    model: str | None = None,
) -> None:
    """Add to the run, the day and the month. A total adds only what it says beyond the run's."""
    if run_id:
        run = state.get(Run, run_id)
        used = _beyond(run, used) if is_total else used
        state.update(
            Run,
            run_id,
            cost_usd=run.cost_usd if used.unpriced else (run.cost_usd or 0) + used.usd,
            unpriced=run.unpriced + used.unpriced,
            input_tokens=run.input_tokens + used.input_tokens,
            output_tokens=run.output_tokens + used.output_tokens,
        )
    harness = state.get(Harness, entry.actor.id)
    _add_to_day(entry, state, harness, used, model)
    tally, month = state.get(Tally, harness.harness_id), month_of(entry.ts)
    warned = tally.warned_percent if tally.month == month else 0
    month_usd = tally.spent(entry.ts) + used.usd
    state.put(evolve(tally, month=month, month_usd=month_usd, warned_percent=warned))


def _beyond(run: Run, total: Used) -> Used:
    return evolve(
        total,
        usd=max(total.usd - (run.cost_usd or 0), Decimal(0)),
        input_tokens=max(total.input_tokens - run.input_tokens, 0),
        output_tokens=max(total.output_tokens - run.output_tokens, 0),
    )


def _add_to_day(
    entry: Entry, state: State, harness: Harness, used: Used, model: str | None
) -> None:
    day, space_id = entry.ts.date().isoformat(), entry.event.space_id
    assert space_id
    spend_id = f"{day}/{harness.harness_id}/{space_id}"
    spend = state.find(Spend, spend_id) or Spend(
        id=spend_id,
        day=day,
        harness_id=harness.harness_id,
        harness_name=harness.name,
        owner_id=harness.owner_id,
        owner_name=state.get(Person, harness.owner_id).name,
        space_id=space_id,
        space_title=state.get(Space, space_id).title,
    )
    models = {each.model: each for each in spend.models}
    if model not in models and len(models) >= _MODELS_A_DAY:
        model = None
    models[model] = models.get(model, ModelUse(model=model)).plus(used)
    state.put(evolve(spend.plus(used), models=tuple(models.values())))


def set_price(event: PriceSet, entry: Entry, state: State) -> None:
    state.put(
        Price(
            model=event.model,
            input=event.input,
            output=event.output,
            cache_read=event.cache_read,
            cache_write=event.cache_write,
            cache_write_1h=event.cache_write_1h,
        )
    )


def remove_price(event: PriceRemoved, entry: Entry, state: State) -> None:
    state.update(Price, Price.id_for(event.model), removed=True)
