"""The kinds of field in Chips's JSON.

A bound's `check` gives a value's canonical form or raises ValueError; `json_schema` describes it.
"""

import re
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Any

import attrs
from attrs import frozen

from chips.core.ids import ID_TAIL, read_id

LONGEST_ASK = timedelta(days=7)
KEYWORDS = ("owner", "any")


@frozen
class Id:
    prefixes: tuple[str, ...]

    def check(self, value: str) -> str:
        if canonical := read_id(value, *self.prefixes):
            return canonical
        prefix = " or ".join(f"{prefix}_" for prefix in self.prefixes)
        raise ValueError(f"must be {prefix} and 26 Crockford base32 characters, the first 0 to 7")

    def json_schema(self) -> dict[str, Any]:
        return {"pattern": f"^({'|'.join(self.prefixes)})_{ID_TAIL}$"}


@frozen
class Length:
    most: int

    def check(self, value: str) -> str:
        if not value.strip():
            raise ValueError("must not be blank")
        if len(value) > self.most:
            raise ValueError(f"must be at most {self.most} characters")
        return value

    def json_schema(self) -> dict[str, Any]:
        return {"minLength": 1, "maxLength": self.most}


@frozen
class UpTo:
    """A number from zero to `most`."""

    most: int
    zero: bool = True

    def check(self, value: int | Decimal) -> int | Decimal:
        if not 0 <= value <= self.most or (value == 0 and not self.zero):
            raise ValueError(f"must be {'at least' if self.zero else 'above'} 0, up to {self.most}")
        return value

    def json_schema(self) -> dict[str, Any]:
        return {"minimum" if self.zero else "exclusiveMinimum": 0, "maximum": self.most}


@frozen
class IdOrName:
    prefixes: tuple[str, ...]

    def check(self, value: str) -> str:
        if value.strip().lower().startswith(tuple(f"{prefix}_" for prefix in self.prefixes)):
            return Id(self.prefixes).check(value.strip())
        return Length(300).check(value).strip()

    def json_schema(self) -> dict[str, Any]:
        return Length(300).json_schema()


@frozen
class NamesGroup:
    def check(self, value: str) -> str:
        if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,49}", name := value.strip().lower()):
            raise ValueError("must be up to 50 letters, digits, dots and dashes, such as sre")
        return name

    def json_schema(self) -> dict[str, Any]:
        return {"pattern": "^[A-Za-z0-9][A-Za-z0-9._-]{0,49}$"}


@frozen
class NamesApprover:
    """Capitals are kept, since `Owner` may be someone's name. See `names.as_meant`."""

    def check(self, value: str) -> str:
        kind, colon, rest = (part.strip() for part in value.lower().partition(":"))
        if colon and kind == "group":
            return f"group:{NamesGroup().check(rest)}"
        if colon and kind == "role":
            if not re.fullmatch("[a-z_-]{1,50}", rest):
                raise ValueError("must name a role, as role:admin does")
            return f"role:{rest}"
        if kind.startswith("hrn_"):
            raise ValueError("must be owner, any, role:NAME, group:NAME, or a person's name or id")
        return IdOrName(("usr",)).check(value)

    def json_schema(self) -> dict[str, Any]:
        return Length(300).json_schema()


def is_persons_name(approver: str) -> bool:
    return approver not in KEYWORDS and not approver.startswith(("role:", "group:", "usr_"))


ApprovalId = Annotated[str, Id(("apr",))]
AuditorId = Annotated[str, Id(("aud",))]
DeviceId = Annotated[str, Id(("dev",))]
EventId = Annotated[str, Id(("evt",))]
HarnessId = Annotated[str, Id(("hrn",))]
PersonId = Annotated[str, Id(("usr",))]
QuestionId = Annotated[str, Id(("qst",))]
RunId = Annotated[str, Id(("run",))]
SpaceId = Annotated[str, Id(("spc",))]
TokenId = Annotated[str, Id(("tok",))]

Approver = Annotated[str, NamesApprover()]
GroupName = Annotated[str, NamesGroup()]
ParticipantIdOrName = Annotated[str, IdOrName(("usr", "hrn"))]
PersonIdOrName = Annotated[str, IdOrName(("usr",))]
Name = Annotated[str, Length(255)]
Path = Annotated[str, Length(4096)]
Count = Annotated[int, UpTo(2**53 - 1)]
Amount = Annotated[Decimal, UpTo(10**12)]
Seconds = Annotated[Decimal, UpTo(int(LONGEST_ASK.total_seconds()), zero=False)]

# Marks a field that Chips works out: `x: Annotated[str | None, BY_CHIPS] = None`. Whatever a sender
# puts there is ignored.
BY_CHIPS = "set by Chips"


def is_set_by_chips(field: "attrs.Attribute[Any]") -> bool:
    return BY_CHIPS in getattr(field.type, "__metadata__", ())
