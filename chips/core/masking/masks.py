"""A mask, its tag, and the values that masks stand for."""

import hmac
import re
from base64 import b32encode
from collections.abc import Mapping
from typing import Self, TypeVar

from attrs import evolve, field, frozen

from chips.core.masking.texts import with_texts
from chips.core.wire import dumps

T = TypeVar("T")

OPENS, CLOSES = "\u2039", "\u203a"
_INSIDE = "([a-z-]{1,24}):([a-z2-7]{16})"
MASK = re.compile(OPENS + _INSIDE + CLOSES)
# As they are in the JSON that Chips writes. An escaped backslash is passed over.
OPENS_IN_JSON = r"\u2039"
_MASK_IN_JSON = re.compile(rf"\\\\|\\u2039{_INSIDE}\\u203a")

SALT_LENGTH = 4


@frozen
class Tagger:
    """A tag is a salt and a keyed digest, so whoever reads the log cannot test a guess against it.

    The salt is the sender's own. So nobody can test one by sending it to be masked, either.
    """

    _key: bytes = field(repr=False)

    def _digest(self, text: str) -> str:
        signed = hmac.digest(self._key, text.encode(errors="surrogatepass"), "sha256")
        return b32encode(signed[:10]).decode().lower()

    def salt_of(self, sender_id: str) -> str:
        return self._digest(f"sender {sender_id}")[:SALT_LENGTH]

    def mask(self, kind: str, salt: str, value: str) -> str:
        return f"{OPENS}{kind}:{self.tag(salt, value)}{CLOSES}"

    def tag(self, salt: str, value: str) -> str:
        return salt + self._digest(f"value {salt} {value}")[SALT_LENGTH:]


@frozen
class Secrets:
    """True values, by their masks."""

    values: Mapping[str, str] = field(factory=dict, repr=False)
    tagger: Tagger | None = None

    def __bool__(self) -> bool:
        return bool(self.values)

    def __or__(self, other: Self) -> Self:
        values = {**self.values, **other.values}
        return evolve(self, values=values, tagger=self.tagger or other.tagger)

    def unmask(self, value: T) -> T:
        """In one pass, so a value that looks like a mask stays as it is."""

        def unmask_text(text: str) -> str:
            return MASK.sub(lambda mask: self.values.get(mask[0], mask[0]), text)

        return with_texts(value, unmask_text)

    def unmask_json(self, text: str) -> str:
        def unmask(found: re.Match[str]) -> str:
            value = self.values.get(f"{OPENS}{found[1]}:{found[2]}{CLOSES}")
            return found[0] if value is None else dumps(value)[1:-1]

        return _MASK_IN_JSON.sub(unmask, text)


# Of a value in which masking found none. With any other empty `Secrets`, they may be lost.
NO_SECRETS = Secrets()


def masks_in(value: object) -> set[str]:
    found: set[str] = set()

    def note(text: str) -> str:
        if OPENS in text:
            found.update(mask[0] for mask in MASK.finditer(text))
        return text

    with_texts(value, note)
    return found
