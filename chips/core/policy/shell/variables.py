"""What is known of a command's variables, and the words that they make."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice, product

from chips.core.policy.guard import guard_variable
from chips.core.policy.secrets import is_secret_variable
from chips.core.policy.shell.findings import GO_MODULES, Findings
from chips.core.policy.shell.syntax import (
    CLOSE_BRACE,
    CLOSE_CLASS,
    COMMA,
    OPEN_BRACE,
    OPEN_CLASS,
    Arithmetic,
    Piece,
    Script,
    Substitution,
    TooMuch,
    Variable,
    Word,
)
from chips.core.policy.words import NUMBER, ONE, PLAIN_NAME, SPLIT, STAR, UNKNOWN, is_glob

MAX_ALTERNATIVES = 64
MAX_WORD = 32 * 1024

_KNOWN = {"HOME": "~", "PWD": ".", "?": NUMBER, "$": NUMBER, "#": NUMBER}
_KNOWN |= dict.fromkeys(("RANDOM", "SECONDS", "LINENO", "UID", "EUID", "PPID"), NUMBER)
_LIKELY = {"XDG_DATA_HOME": "~/.local/share", "XDG_CONFIG_HOME": "~/.config", "TMPDIR": "/tmp"}
_LIKELY |= {"USER": "user", "LOGNAME": "user", "VIRTUAL_ENV": ".venv", "!": "%1"}
_UNMARKED = str.maketrans(OPEN_BRACE + COMMA + CLOSE_BRACE + OPEN_CLASS + CLOSE_CLASS, "{,}[]")
_INSIDE = f"[^{OPEN_BRACE}{CLOSE_BRACE}]*+"
_BRACES = re.compile(f"{OPEN_BRACE}({_INSIDE}){CLOSE_BRACE}")
_NUMBERS = re.compile(r"[0-9]+\.\.[0-9]+(?:\.\.[0-9]+)?")
_CLASS = re.compile(f"{OPEN_CLASS}[^/{OPEN_CLASS}{CLOSE_CLASS}]++{CLOSE_CLASS}")
_ODD_CLASS = re.compile(f"{OPEN_CLASS}[^/]*{CLOSE_CLASS}")
_SIMPLE_CLASS = re.compile(f"{OPEN_CLASS}(?:[!^]?{CLOSE_CLASS}|[^{CLOSE_CLASS}]*{OPEN_CLASS})")
_AROUND_A_REVISION = ("origin/", "..HEAD", "...HEAD")
_INTEGER = re.compile(f"-?[0-9{NUMBER}]+")
_NAMES = re.compile(r"(?<![0-9A-Za-z_])[A-Za-z_]\w*")
_SET_AT_START = re.compile(r"\s*([a-z]\w*)\s*=\s*[0-9]+\s*(?:;|$)")
_CHANGES = re.compile(r"\+\+|--|(?<![=!<>])=(?!=)|<<=|>>=")


class Variables:
    """Only a loop's variable has a certain value. Any other may have been set somewhere else, so
    what is assigned to it is a guess, good for finding danger and never for showing a read.
    Once a variable is `surely_set`, its guesses are all that it can be, which is enough to tell
    where routine work writes."""

    def __init__(self, run: Callable[[Script], str]) -> None:
        self.run = run  # walks a substitution, and says what it prints
        self.bound: dict[str, str] = {}
        self._guesses: dict[str, list[str]] = {name: [value] for name, value in _LIKELY.items()}
        self._trusted: set[str] = set()  # those whose value was taken as certain
        self._assigned: set[str] = set()
        self._counted: set[str] = set()
        self.surely_set: frozenset[str] = frozenset()
        self.revision = 0  # grows whenever an assignment adds a guess

    def assign(self, name: str, values: list[str]) -> None:
        self._assigned.add(name)
        self.revision += not set(values) <= set(self._guesses.get(name, ()))
        self._remember(name, values)

    def bind(self, name: str, value: str, guesses: list[str]) -> None:
        if name == "_":
            return  # the shell sets it after every command
        self._trusted.add(name)
        self.bound[name] = value
        self._remember(name, guesses or [value])

    @contextmanager
    def unbound(self) -> Iterator[None]:
        """Another shell does not see this one's variables."""
        outer = self.bound, self.surely_set
        self.bound, self.surely_set = {}, frozenset()
        yield
        self.bound, self.surely_set = outer

    def _remember(self, name: str, values: list[str]) -> None:
        known = self._guesses.setdefault(name, [UNKNOWN] if name == "_" else [])
        known += [value for value in dict.fromkeys(values) if value not in known]
        if len(known) > MAX_ALTERNATIVES:
            known[MAX_ALTERNATIVES:] = [UNKNOWN]

    def doubts(self) -> Iterator[str]:
        """What only shows once the whole command has been seen."""
        if self._trusted & self._assigned or (self._trusted and "IFS" in self._assigned):
            yield "it changes a variable that its other words depend on"
        for name in sorted(self._counted):
            if not all(map(_INTEGER.fullmatch, self._guesses.get(name) or [_KNOWN.get(name, "")])):
                yield f"arithmetic on ${name[:40]} would run any command that it holds"

    def expand(self, word: Word, findings: Findings) -> list[str]:
        """The words that this one becomes. Guesses at the unknown ones go into `findings`."""
        if isinstance(word, str):
            self._trusted.update(["HOME"] if word.startswith("~") else [])
            return [word]
        pieces = [piece for piece in word if piece != ""]
        alone = sum(piece not in _AROUND_A_REVISION for piece in pieces) == 1
        resolved = [self._resolve(piece, findings, alone) for piece in pieces]
        # Values that hold other values could otherwise double without end.
        if sum(max(map(len, [value, *guesses])) for value, guesses in resolved) > MAX_WORD:
            raise TooMuch("its variables make a word too long to follow")
        text = "".join(value for value, _ in resolved)
        self._trusted.update(["HOME"] if text.startswith("~") else [])
        words = _finish(text)
        if UNKNOWN in text:
            choices = product(*(guesses or [value] for value, guesses in resolved))
            guessed = ["".join(choice) for choice in islice(choices, MAX_ALTERNATIVES)]
            if next(choices, None):
                guessed.append(text)
            if SPLIT in text:
                guessed = [field for guess in guessed for field in guess.split()]
            for unknown in words:
                findings.guesses.setdefault(unknown, []).extend(
                    finished for guess in guessed for finished in _finish(guess)
                )
        return words

    def text_of(self, word: Word, findings: Findings) -> str:
        """For a place where the shell expands no braces and matches no files."""
        if isinstance(word, str):
            return word
        return "".join(self._resolve(piece, findings)[0] for piece in word).translate(_UNMARKED)

    def count(self, expression: Word, findings: Findings) -> None:
        """Arithmetic runs what a variable holds, so each must be known to hold a number."""
        pieces = [expression] if isinstance(expression, str) else expression
        text, names = "", []
        for piece in pieces:
            if isinstance(piece, Variable) and not piece.altered:
                names.append(piece.name)
                text += NUMBER
            else:
                text += self._resolve(piece, findings)[0]
        if re.search(rf"[^\w\s{NUMBER}+\-*/%<>=!&|^~?:,;()]|[A-Za-z_]{NUMBER}", text):
            findings.doubt("its arithmetic could run a command")
        if start := _SET_AT_START.match(text):
            self.assign(start[1], [NUMBER])
        names += _NAMES.findall(text)
        self._counted.update(names)
        findings.may_do_more |= any(name not in self.bound and name not in _KNOWN for name in names)
        if _CHANGES.search(text):
            self._assigned.update(names)

    def _resolve(
        self, piece: Piece, findings: Findings, alone: bool = True
    ) -> tuple[str, list[str]]:
        if isinstance(piece, str):
            return piece, []
        if isinstance(piece, Arithmetic):
            self.count(piece.expression, findings)
            return NUMBER, []
        if isinstance(piece, Substitution):
            return _substituted(piece, self.run(piece.script), alone)
        name = piece.name
        findings.caught(guard_variable(name))
        if is_secret_variable(name) and not (name.islower() and name in self._guesses):
            findings.risk("credential", f"uses the secret in ${name[:40]}")
        value = self.bound.get(name) if name in self._guesses else _KNOWN.get(name)
        if value == PLAIN_NAME and not piece.altered:
            return value, []
        if value is not None and UNKNOWN not in value and not piece.altered:
            return _used(value, piece.quoted), []
        guesses = list(self._guesses.get(name) or [value or UNKNOWN])
        findings.guesses_may_miss |= name not in self.surely_set
        if piece.altered:
            guesses += [self.text_of(piece.operand, findings), UNKNOWN]
        if not piece.quoted:
            guesses = [guess.replace("*", STAR).replace("?", ONE) for guess in guesses]
        return _used(UNKNOWN, piece.quoted and name != "@"), guesses


def _substituted(piece: Substitution, printed: str, alone: bool) -> tuple[str, list[str]]:
    if piece.as_file:
        return f"/dev/fd/{NUMBER}", []
    if printed == PLAIN_NAME and alone:
        return printed, []
    if printed in (".", GO_MODULES) or (alone and not (piece.quoted and is_glob(printed))):
        return _used(printed, piece.quoted), []
    # A command that fails prints nothing, and the rest of the word then stands by itself.
    return _used(UNKNOWN, piece.quoted), [printed, ""]


def _used(value: str, quoted: bool) -> str:
    if quoted:
        return value.replace(SPLIT, "")
    if not value or re.search(r"[\s*?\[]", value):
        return UNKNOWN + SPLIT
    return value + SPLIT if is_glob(value) or UNKNOWN in value else value


def _finish(text: str) -> list[str]:
    if len(text) > 4096 and (OPEN_BRACE in text or OPEN_CLASS in text):
        raise TooMuch("it has a very long word with braces or brackets")
    words = _expand_braces(text) if OPEN_BRACE in text else [text]
    return [_mark_classes(word).translate(_UNMARKED) for word in words]


def _mark_classes(word: str) -> str:
    if OPEN_CLASS not in word:
        return word
    if _SIMPLE_CLASS.search(word):
        return _ODD_CLASS.sub(ONE + STAR, word)
    return _CLASS.sub(ONE, word)


def _expand_braces(text: str) -> list[str]:
    words: list[str] = []
    waiting = [text]
    for _ in range(4 * MAX_ALTERNATIVES):
        if not waiting:
            # Bash drops the empty ones, so the next word may be the program.
            return [word for word in words if word]
        word = waiting.pop()
        if not (braces := _BRACES.search(word)):
            words.append(word)
            continue
        before, inside, after = word[: braces.start()], braces[1], word[braces.end() :]
        if COMMA in inside and OPEN_BRACE not in before:
            choices = inside.split(COMMA)
        elif _NUMBERS.fullmatch(inside):
            choices = [NUMBER]
        elif COMMA in text or ".." in inside:
            choices = [UNKNOWN + SPLIT]
        else:
            choices = ["{" + inside + "}"]
        waiting += [before + choice + after for choice in reversed(choices)]
    raise TooMuch("its braces make too many words")
