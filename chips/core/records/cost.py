"""Prices, and what each harness has spent."""

from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal, Self

from attrs import frozen

from chips.core.events.runs import Cost
from chips.core.ids import digest
from chips.core.records.base import Record
from chips.core.text import folded
from chips.core.thawing import evolve


@frozen(kw_only=True)
class Tally(Record):
    """A harness's counts. They change often, so they are kept apart from its policy."""

    stored_as = "tally"
    id_field = "harness_id"
    harness_id: str
    open_asks: int = 0
    month: str = ""
    month_usd: Decimal = Decimal(0)
    warned_percent: int = 0

    def spent(self, now: datetime) -> Decimal:
        return self.month_usd if self.month == month_of(now) else Decimal(0)


def month_of(moment: datetime) -> str:
    return moment.isoformat()[:7]


@frozen(kw_only=True)
class Used:
    """What some reports of use add up to. `unpriced` counts those that had no price."""

    usd: Decimal = Decimal(0)
    unpriced: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @classmethod
    def costing(cls, cost: Cost | None, read: int = 0, written: int = 0) -> "Used":
        usd, unpriced = (cost.usd, 0) if cost else (Decimal(0), 1)
        return Used(usd=usd, unpriced=unpriced, input_tokens=read, output_tokens=written)

    def plus(self, more: "Used") -> Self:
        return evolve(
            self,
            usd=self.usd + more.usd,
            unpriced=self.unpriced + more.unpriced,
            input_tokens=self.input_tokens + more.input_tokens,
            output_tokens=self.output_tokens + more.output_tokens,
        )


@frozen(kw_only=True)
class ModelUse(Used):
    """With no `model`, what a run's stated total added, and the models past a day's fiftieth."""

    model: str | None


@frozen(kw_only=True)
class Spend(Used, Record):
    """What one harness used in one space on one UTC day."""

    stored_as = "spend"
    id: str
    day: str
    harness_id: str
    harness_name: str
    owner_id: str
    owner_name: str
    space_id: str
    space_title: str | None
    models: tuple[ModelUse, ...] = ()

    def listed_by(self) -> dict[str, Any]:
        return {
            "position": date.fromisoformat(self.day).toordinal(),
            "space_id": self.space_id,
            "parent_id": self.harness_id,
        }


@frozen(kw_only=True)
class Price(Record):
    """USD per million tokens. Cached tokens with no price of their own cost the same as input."""

    stored_as = "price"
    model: str
    input: Decimal
    output: Decimal
    cache_read: Decimal | None = None
    cache_write: Decimal | None = None
    cache_write_1h: Decimal | None = None
    source: Literal["workspace", "built-in"] = "workspace"
    removed: bool = False

    @staticmethod
    def id_for(model: str) -> str:
        return digest(folded(model.strip()))

    @property
    def record_id(self) -> str:
        return self.id_for(self.model)
