"""Puts masks in place of the secrets in an event, or in any other value."""

import re
from collections.abc import Collection
from typing import Any, TypeVar

from attrs import define, field, frozen

from chips.core.masking.finding import MOST_MASKS, find, may_hold_secret, too_many
from chips.core.masking.masks import MASK, NO_SECRETS, OPENS, Secrets, Tagger
from chips.core.masking.names import kind_named
from chips.core.masking.spans import Span
from chips.core.masking.texts import free_fields, with_fields, with_texts
from chips.core.policy.secrets import is_secret_file

T = TypeVar("T")

_PATH_FIELDS = frozenset(("file_path", "filePath", "absolute_path", "path", "filename", "title"))
_CONTENT_FIELDS = frozenset(
    (
        *("content", "contents", "text", "file_text", "body", "edits", "diff"),
        *("old_string", "new_string", "oldString", "newString", "old_str", "new_str"),
        *("oldText", "newText"),
    )
)
_COMMAND_FIELDS = ("command", "cmd", "script", "starts_with", "args", "argv")
_NAME_FIELDS = ("name", "machine", "model")
# Never logged, and compared with a stored policy that may be older than masking.
_LEFT_ALONE = "replaces"

# A value is also masked where it is only repeated, if it could not be there by chance.
_UNMISTAKABLE = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z]).{7,500}")
_MOST_REPEATED = 64


@frozen
class Masker:
    tagger: Tagger

    def mask(
        self, value: T, sender_id: str, *, trusted: bool, in_clear: Collection[str] = ()
    ) -> tuple[T, Secrets]:
        """The value with masks, and what they stand for. `in_clear` are known to be no secrets.

        Only a `trusted` sender may pass masks on. From any other, what looks like one is masked.
        """
        if not may_need_masks(value):
            return value, NO_SECRETS
        masking = _Masking(self.tagger, sender_id, trusted, in_clear)
        masked = masking.walk(value)
        if not masking.values:
            return value, NO_SECRETS
        return masking.with_repeats(masked), Secrets(masking.values, self.tagger)

    def mask_names(self, body: T) -> T:
        """A request's body, with masks in the names that it gives to things, which are logged."""

        def mask(field: str, text: Any) -> Any:
            return self.mask(text, "names", trusted=True)[0] if field in _NAME_FIELDS else text

        return with_fields(body, mask)


def may_need_masks(value: object) -> bool:
    """A quick look, at which nearly every ask ends."""
    texts: list[str] = []
    _gather(value, texts)
    joined = "\n".join(texts)
    return OPENS in joined or may_hold_secret(joined)


def _gather(value: Any, texts: list[str]) -> None:
    """Every free text and key, and a hint for each file of secrets."""
    kind = type(value)
    if kind is dict:
        for name, item in value.items():
            if name not in _PATH_FIELDS:
                texts.append(name)
            elif _is_secret_file(value):
                texts.append("secret")
            if type(item) is str:
                texts.append(item)
            else:
                _gather(item, texts)
    elif kind is str:
        texts.append(value)
    elif kind is list or kind is tuple:
        if value and type(value[0]) is str:
            texts.append(" ".join(item for item in value if type(item) is str))
        for item in value:
            _gather(item, texts)
    else:
        for name in free_fields(kind):
            item = getattr(value, name)
            if type(item) is str:
                texts.append(item)
                if name == "body" and _is_secret_file(_as_dict(value)):
                    texts.append("secret")
            elif item:
                _gather(item, texts)


def _as_dict(instance: Any) -> dict[str, Any]:
    return {name: getattr(instance, name) for name in free_fields(type(instance))}


def _is_secret_file(fields: dict[str, Any]) -> bool:
    """Whether these fields hold a file's name and its content. A title may go on in brackets.

    Every name must agree, or a second one could hide what is written to an ordinary file.
    """
    if _CONTENT_FIELDS.isdisjoint(fields):
        return False
    paths = {name: path for name in _PATH_FIELDS if type(path := fields.get(name)) is str}
    if len(paths) > 1:
        paths.pop("title", None)
    return bool(paths) and all(
        is_secret_file(path[-4096:].partition(" (")[0]) for path in paths.values()
    )


@define
class _Masking:
    _tagger: Tagger
    _sender_id: str
    _trusted: bool
    _in_clear: Collection[str]
    values: dict[str, str] = field(factory=dict)
    _salt: str = ""
    _count: int = 0

    def walk(self, value: Any, name: str = "", in_file: bool = False) -> Any:
        if type(value) is str:
            return self._put_masks(value, self._find(value, name, in_file))
        if type(value) in (list, tuple):
            if name in ("command", "args", "argv") and all(type(each) is str for each in value):
                return type(value)(self._arguments(value))
            return type(value)(self.walk(each, name, in_file) for each in value)
        if type(value) is dict:
            fields = value
        elif not (fields := _as_dict(value)):
            return value
        is_file = in_file or _is_secret_file(fields)
        label = fields.get("name") or fields.get("key")

        def change(key: str, item: Any) -> Any:
            known_as = label if key == "value" and type(label) is str else key
            return self.walk(item, known_as, is_file and key in _CONTENT_FIELDS)

        if type(value) is dict:
            return {self.walk(key): change(key, item) for key, item in value.items()}
        fields.pop(_LEFT_ALONE, None)
        return with_fields(value, lambda key, item: change(key, item) if key in fields else item)

    def _find(self, text: str, name: str, in_file: bool = False) -> list[Span]:
        masks = [Span(*m.span(), "lookalike") for m in MASK.finditer(text)] if OPENS in text else []
        # What is inside a mask must not be taken for a name and its value.
        blanked = MASK.sub(lambda mask: OPENS * len(mask[0]), text) if masks else text
        named = kind_named(name) if len(name) < 100 else None
        spans = find(
            blanked, is_command=name in _COMMAND_FIELDS, is_secret_file=in_file, named=named
        )
        spans = [span for span in spans if text[span.start : span.end] not in self._in_clear]
        return spans if self._trusted else sorted(spans + masks)

    def _arguments(self, words: list[str]) -> list[str]:
        """No mask stands for a space, so each that is found in the whole lies within one word."""
        spans = self._find(" ".join(words), "command")[::-1]
        masked, start = [], 0
        for word in words:
            own = []
            while spans and spans[-1].start < start + len(word):
                span = spans.pop()
                own.append(Span(span.start - start, span.end - start, span.kind))
            masked.append(self._put_masks(word, own))
            start += len(word) + 1
        return masked

    def _put_masks(self, text: str, spans: list[Span]) -> str:
        if not spans:
            return text
        self._count += len(spans)
        if self._count > MOST_MASKS:
            raise too_many()
        self._salt = self._salt or self._tagger.salt_of(self._sender_id)
        pieces: list[str] = []
        done = 0
        for start, end, kind in spans:
            mask = self._tagger.mask(kind, self._salt, text[start:end])
            self.values[mask] = text[start:end]
            pieces += text[done:start], mask
            done = end
        return "".join(pieces) + text[done:]

    def with_repeats(self, masked: T) -> T:
        """An action is spared: there, naming a word a secret once would hide it everywhere."""
        masks = {
            value: mask
            for mask, value in self.values.items()
            if _UNMISTAKABLE.fullmatch(value) and OPENS not in value
        }
        if not masks:
            return masked
        repeated = sorted(list(masks)[:_MOST_REPEATED], key=len, reverse=True)
        either = re.compile("|".join([MASK.pattern, *map(re.escape, repeated)]))

        def mask_repeats(text: str) -> str:
            if not any(value in text for value in repeated):
                return text
            return either.sub(lambda found: masks.get(found[0], found[0]), text)

        free = set(_as_dict(masked)) - {"action", "updated_input", "policy", _LEFT_ALONE}
        free -= {"idempotency_key", "cwd", "project", "facts", "approvers"}
        return with_fields(
            masked, lambda name, item: with_texts(item, mask_repeats) if name in free else item
        )
