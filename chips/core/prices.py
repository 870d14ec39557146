"""What tokens cost: the workspace's own rows first, then the built-in prices."""

import re
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from chips.core.events.runs import Usage
from chips.core.records.cost import Price
from chips.core.state import State

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

_DATE_SUFFIX = re.compile(r"[-@]\d{4}-?\d\d-?\d\d$")
# Bedrock wraps a model's name: us.anthropic.NAME-v1:0.
_BEDROCK_ID = re.compile(r"(?:[a-z-]+\.){1,2}(.+?)(?:-v\d+(?::\d+)?)?")


def _spellings(model: str) -> list[str]:
    """`vendor/model-20250929` is priced as itself, or else as `model-20250929`, or as `model`."""
    model = model.strip()
    bare = model.rpartition("/")[2]
    unwrapped = found[1] if (found := _BEDROCK_ID.fullmatch(bare)) else bare
    return list(dict.fromkeys([model, bare, unwrapped, _DATE_SUFFIX.sub("", unwrapped)]))


def workspace_price(state: State, model: str) -> Price | None:
    rows = [state.find(Price, Price.id_for(spelling)) for spelling in _spellings(model)]
    return next((row for row in rows if row and not row.removed), None)


def cost_at(price: Price, usage: Usage) -> Decimal:
    cache_read = price.input if price.cache_read is None else price.cache_read
    cache_write = price.input if price.cache_write is None else price.cache_write
    for_an_hour = cache_write if price.cache_write_1h is None else price.cache_write_1h
    return (
        (usage.all_input_tokens - usage.cached_tokens) * price.input
        + usage.cache_read_tokens * cache_read
        + usage.cache_write_tokens * cache_write
        + (usage.cache_write_1h_tokens or 0) * (for_an_hour - cache_write)
        + usage.output_tokens * price.output
    ) / 1_000_000


def _calculate(model: str, when: datetime, **tokens: Any) -> "PriceCalculation | None":
    import genai_prices  # It takes most of a second to load, which start-up should not pay.

    for spelling in _spellings(model):
        provider = "aws" if _BEDROCK_ID.fullmatch(spelling) else None
        try:
            usage = genai_prices.Usage(**tokens)
            return genai_prices.calc_price(
                usage, spelling, provider_id=provider, genai_request_timestamp=when
            )
        except LookupError:
            continue
    return None


def built_in_cost(usage: Usage, when: datetime) -> Decimal | None:
    if usage.miscounted:
        return None
    if usage.scope == "run":  # A total of many prompts says nothing of how long each was.
        price = built_in_price(usage.model, when)
        return cost_at(price, usage) if price else None
    calculation = _calculate(
        usage.model,
        when,
        input_tokens=usage.all_input_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        cache_write_1h_tokens=usage.cache_write_1h_tokens or 0,
        output_tokens=usage.output_tokens,
    )
    return None if calculation is None else calculation.total_price


def built_in_price(model: str, when: datetime) -> Price | None:
    """A model's built-in rates, at the lowest tier where it has several."""
    calculation = _calculate(model, when, input_tokens=0)
    if calculation is None:
        return None

    def rate(name: str) -> Decimal | None:
        value: Any = getattr(calculation.model_price, f"{name}_mtok", None)
        base: Decimal | None = getattr(value, "base", value)
        return base

    return Price(
        model=calculation.model.id,
        input=rate("input") or Decimal(0),
        output=rate("output") or Decimal(0),
        cache_read=rate("cache_read"),
        cache_write=rate("cache_write"),
        cache_write_1h=rate("cache_write_1h"),
        source="built-in",
    )
