"""What runs cost, and prices."""

from decimal import Decimal

from attrs import evolve

from chips.core.events import runs
from chips.core.events.cost import PriceRemoved, PriceSet
from chips.core.log import Entry
from chips.core.records.cost import Price, Spend, Tally, month_of
from chips.core.records.runs import Run
from chips.core.records.workspace import Harness
from chips.core.state import State


def count_usage(event: runs.Usage, entry: Entry, state: State) -> None:
    tokens = event.all_input_tokens, event.output_tokens
    charge(entry, state, event.cost, *tokens, is_total=event.scope == "run")


def charge(
    entry: Entry, state: State, cost: runs.Cost | None, read: int, written: int, *, is_total: bool
) -> None:
    """Add to the run, the day and the month. A total adds only what it says beyond the run's."""
    usd, unpriced = (cost.usd, 0) if cost else (Decimal(0), 1)
    if entry.event.run_id:
        run = state.get(Run, entry.event.run_id)
        so_far = run.cost_usd or Decimal(0)
        if is_total:
            usd = max(usd - so_far, Decimal(0))
            read, written = max(read - run.input_tokens, 0), max(written - run.output_tokens, 0)
        state.update(
            Run,
            run.run_id,
            cost_usd=so_far + usd if cost else run.cost_usd,
            unpriced=run.unpriced + unpriced,
            input_tokens=run.input_tokens + read,
            output_tokens=run.output_tokens + written,
        )

    harness = state.get(Harness, entry.actor.id)
    day, space_id = entry.ts.date().isoformat(), entry.event.space_id
    assert space_id
    spend_id = f"{day}/{harness.harness_id}/{space_id}"
    spend = state.find(Spend, spend_id) or Spend(
        id=spend_id,
        day=day,
        harness_id=harness.harness_id,
        harness_name=harness.name,
        space_id=space_id,
    )
    state.put(
        evolve(
            spend,
            usd=spend.usd + usd,
            unpriced=spend.unpriced + unpriced,
            input_tokens=spend.input_tokens + read,
            output_tokens=spend.output_tokens + written,
        )
    )

    tally, month = state.get(Tally, harness.harness_id), month_of(entry.ts)
    warned = tally.warned_percent if tally.month == month else 0
    month_usd = tally.spent(entry.ts) + usd
    state.put(evolve(tally, month=month, month_usd=month_usd, warned_percent=warned))


def set_price(event: PriceSet, entry: Entry, state: State) -> None:
    state.put(
        Price(
            model=event.model,
            input=event.input,
            output=event.output,
            cache_read=event.cache_read,
            cache_write=event.cache_write,
        )
    )


def remove_price(event: PriceRemoved, entry: Entry, state: State) -> None:
    state.update(Price, Price.id_for(event.model), removed=True)
