"""Follows a script through everything that it may run, and notes a step for each part."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from chips.core.policy.guard import guard_unread, guard_variable
from chips.core.policy.shell.builtins import BUILTINS, is_scratch_name, study_assignment
from chips.core.policy.shell.calls import study_call
from chips.core.policy.shell.files import Surroundings, check_paths, places_of
from chips.core.policy.shell.lexer import MAX_DEPTH
from chips.core.policy.shell.parser import parse
from chips.core.policy.shell.streams import check_script_source, redirected_files
from chips.core.policy.shell.study import TOP_LEVEL, Study
from chips.core.policy.shell.syntax import (
    Compound,
    Entry,
    Redirect,
    Script,
    Simple,
    TooMuch,
    Unreadable,
)
from chips.core.policy.shell.variables import Variables
from chips.core.policy.steps import Call, Mark, Step
from chips.core.policy.words import SPLIT, UNKNOWN, is_literal, program_name, shown

MAX_STEPS = 300
MAX_WORDS = 5000
MAX_TEXT = 1024 * 1024  # loops and nested scripts make the same text count again
MAX_DIRECTORIES = 48

_COMPARES_NUMBERS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")
_DIRECTORY_OPTIONS = ("-C", "--directory", "--cwd", "--prefix", "--chdir")


def read_command(
    command: str, cwd: frozenset[str], around: Surroundings
) -> tuple[list[Step], bool]:
    """The steps, and whether all of the command was looked at."""
    walk = _Walk(cwd, around)
    doubts, complete = [], True
    try:
        walk.text(command)
        # A function runs wherever the shell has got to when it is called.
        walk.here = walk.visited
        for function in list(walk.functions):
            walk.script(function.body)
    except TooMuch as limit:
        doubts, complete = [str(limit)], False
    doubts += walk.variables.doubts()
    steps = list(walk.steps)
    mention = None if any(step.guard for step in steps) else _mention(command, cwd, around)
    if doubts or mention or not steps:
        marks = tuple(Mark(None, why) for why in doubts[:5])
        steps.append(Step(text=command, is_read=not marks, marks=marks, guard=mention))
    return steps, complete


def _mention(command: str, cwd: frozenset[str], around: Surroundings) -> str | None:
    places = (around.guard.place(directory, with_contents=False) for directory in cwd)
    return around.guard.text(command) or next(filter(None, places), None)


class _Walk:
    def __init__(self, cwd: frozenset[str], around: Surroundings) -> None:
        self.around = around
        self.steps: dict[Step, None] = {}
        self.variables = Variables(self.subshell)
        # A `cd` may fail or be skipped, so the shell is in one of several directories.
        self.start = self.here = self.visited = cwd
        self.functions: list[Compound] = []
        self.written: set[str] = set()
        self.depth = self.words_seen = self.text_seen = 0

    def spend(self, words: list[str]) -> None:
        self.words_seen += 1 + len(words) * len(self.here)
        self.text_seen += sum(map(len, words)) * len(self.here)
        if self.words_seen > MAX_WORDS or self.text_seen > MAX_TEXT or len(self.steps) > MAX_STEPS:
            raise TooMuch(f"it has more than {MAX_STEPS} parts or {MAX_WORDS:,} words")

    def text(self, text: str) -> None:
        script: Script = []
        try:
            if not is_literal(text) and self.depth:
                raise Unreadable("its script is only known when it runs")
            parse(text, script, self.depth)
        except TooMuch:
            self.script(script)
            raise
        except Unreadable as fault:
            marks = (Mark(None, str(fault)),)
            self.steps[Step(text=shown(text), marks=marks, guard=guard_unread(text))] = None
        self.script(script)

    @contextmanager
    def own_directory(self) -> Iterator[None]:
        outer = self.here, self.visited
        self.visited = self.here
        yield
        self.here, self.visited = outer

    def subshell(self, script: Script, fed: str | None = None) -> str:
        with self.own_directory():
            return self.script(script, fed)

    def script(self, script: Script, fed: str | None = None) -> str:
        """Gives a word that stands for each line that the script prints."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooMuch(f"it nests more than {MAX_DEPTH} deep")
        printed = UNKNOWN
        piped_text: list[str] = []
        for entry, following in pairwise([*script, None]):
            assert entry
            if entry.joint in (";", "||") and entry is not script[0]:
                self.here = self.visited
            piped_text = piped_text if entry.joint == "|" else []
            before = self.here
            printed = self.entry(entry, printed if entry.joint == "|" else fed, piped_text)
            # Only `cd x && ...` is sure to have moved.
            if (
                entry.negated
                or entry.joint in ("|", "||")
                or (following and following.joint == "|")
            ):
                self.here |= before
        self.depth -= 1
        one_pipeline = all(entry.joint == "|" for entry in script[1:])
        return printed if one_pipeline else UNKNOWN

    def entry(self, entry: Entry, fed: str | None, piped_text: list[str]) -> str:
        command, study = entry.command, Study(input_text=piped_text)
        writes = []
        for redirect in command.redirects:
            fed = UNKNOWN if redirect.operator.startswith("<") else fed
            if redirect.operator in ("<<", "<<<"):
                study.input_text.append(self.variables.text_of(redirect.target, study))
            elif redirect.operator in ("<", "<&"):
                study.shown += self.targets(redirect, study)
            else:
                write = Study(does="writes to a file")
                write.handled += self.targets(redirect, write)
                self.written.update(map(program_name, write.handled))
                writes += [self.finish(redirect.text, write, [])] if write.has_findings else []
        if isinstance(command, Simple):
            printed = self.simple(command, study, fed)
        else:
            printed = UNKNOWN
            self.compound(command, study, fed)
        for step in writes:  # a card lists them after their command
            self.steps[step] = self.steps.pop(step)
        return printed

    def targets(self, redirect: Redirect, study: Study) -> list[str]:
        words = self.variables.expand(redirect.target, study)
        return redirected_files(redirect.operator, words, study, self.here)

    def simple(self, simple: Simple, study: Study, fed: str | None) -> str:
        expand = self.variables.expand
        words = [text for word in simple.words for text in expand(word, study)]
        settings = []
        for assignment in simple.assignments:
            own = Study()
            values = [text for value in assignment.values for text in expand(value, own)]
            if assignment.text.startswith(f"{assignment.name}+"):
                values = [UNKNOWN + value for value in values]
            settings.append((assignment, values, own))
        leading = [f"{assignment.name}={' '.join(values)}" for assignment, values, _ in settings]
        for index, (assignment, values, own) in enumerate(settings):
            # `IFS= read` only says how that one read splits its line.
            if assignment.name != "IFS" or words[:1] != ["read"] or own.has_findings:
                spelled = (*leading[index:], *words)
                self.assign(assignment.text, assignment.name, values, own, Call(words=spelled))
        if words:
            self.call(simple.text, leading + words, len(leading), study, fed)
        elif study.has_findings:
            study.is_read = True
            self.finish(" ".join(redirect.text for redirect in simple.redirects), study, [])
        return self.around.project if study.prints == TOP_LEVEL else study.prints

    def assign(self, text: str, name: str, values: list[str], study: Study, call: Call) -> None:
        study.does = "sets a variable"
        study.caught(guard_variable(name))
        for value in values:
            study_assignment(name, value, study)
        guesses = [guess for value in values for guess in study.guesses.get(value) or [value]]
        self.variables.assign(name, guesses)
        self.finish(text, study, [], call)

    def call(self, text: str, words: list[str], start: int, study: Study, fed: str | None) -> None:
        self.spend(words)
        in_context = fed is not None or self.here != self.start or start > 0
        call = study_call(words, start, study, fed or UNKNOWN, in_context)
        name = call.programs[-1][0] if call.programs else ""
        check_script_source(name, study, self.here, self.written)
        if name == "tee":
            self.written.update(map(program_name, words))
        self.finish(text, study, words, call)
        study.input_text.append(" ".join(words))
        for variable, value in study.assigned:
            if name == "read" and is_scratch_name(variable):
                self.variables.assign(variable, [fed or UNKNOWN])
            else:
                own = Study(guesses=study.guesses)
                spelled = f"{variable}={value}"
                # A rule for `env` alone must not cover what it sets.
                declared = name in BUILTINS and len(call.programs) == 1
                reach = words.index(spelled) if spelled in words and not declared else call.reach
                openings = tuple(at for at in call.openings if at <= reach)
                setting = Call(words=call.words, openings=openings, reach=reach)
                self.assign(shown(spelled), variable, [value], own, setting)
        if study.moves_to is not None:
            self.move(study.moves_to, study, surely=words[0] == "cd" and not self.functions)

    def move(self, target: str, study: Study, surely: bool) -> None:
        reached = frozenset(places_of(target, study, self.here))
        if target == UNKNOWN and target not in study.guesses:
            reached |= self.visited
        self.here = reached if surely else self.here | reached
        self.visited |= reached
        if len(self.visited) > MAX_DIRECTORIES:
            raise TooMuch("it changes directory too often to follow")

    def finish(self, text: str, study: Study, words: list[str], call: Call | None = None) -> Step:
        """Check the paths, note the step, and go on into whatever it runs."""
        directories = self.here
        for option, value in pairwise(words):
            if option in _DIRECTORY_OPTIONS and not value.isdecimal():
                directories |= frozenset(places_of(value, study, directories))
                if len(directories) > MAX_DIRECTORIES:
                    raise TooMuch("it changes directory too often to follow")
        self.spend([guess for guesses in study.guesses.values() for guess in guesses])
        check_paths(study, words, directories, self.around)
        marks = tuple(dict.fromkeys(study.marks))
        if len(marks) > 20:
            marks = tuple(dict.fromkeys(Mark(mark.risk, mark.why) for mark in marks))
        is_read = study.is_read and not study.counts_blindly
        step = Step(
            text=text, is_read=is_read, does=study.does, marks=marks, guard=study.guard, call=call
        )
        self.steps[step] = None
        for script in study.scripts:
            self.spend([script])
            with self.own_directory(), self.variables.unbound():
                self.text(script)
        for command in filter(None, study.commands):
            with self.own_directory():
                inner = Study(guesses=study.guesses)
                self.call(shown(" ".join(command)), command, 0, inner, UNKNOWN)
        return step

    def compound(self, compound: Compound, study: Study, fed: str | None) -> None:
        variables, kind = self.variables, compound.kind
        study.is_read = kind != "function"
        words = [text for word in compound.words for text in variables.expand(word, study)]
        self.spend(words)
        text = compound.text
        if kind == "function":
            text = f"{shown(' '.join(words))}() {{ … }}"
            self.functions.append(compound)
        elif kind == "test":
            self.test(compound, study)
        elif kind == "for":
            study.is_read = is_scratch_name(compound.name)
            for word in words:
                study_assignment(compound.name, word, study)
            study.caught(guard_variable(compound.name))
            study.handled.clear()
        if study.has_findings or not study.is_read or kind == "test":
            self.finish(text or " ".join(r.text for r in compound.redirects) or "case", study, [])
        visited, revision = self.visited, variables.revision
        self.body(compound, words, study, fed)
        # Each further turn starts with the directory and the values that the last one left.
        if kind in ("for", "while", "function"):
            if self.visited != visited:
                self.move(UNKNOWN, Study(), surely=False)
            if self.visited != visited or variables.revision != revision:
                self.body(compound, words, study, fed)

    def body(self, compound: Compound, words: list[str], study: Study, fed: str | None) -> None:
        before = self.here, self.visited
        if compound.kind == "subshell":
            self.subshell(compound.body, fed and UNKNOWN)
        elif compound.kind == "for":
            self.for_loop(compound, words, study)
        else:
            self.script(compound.body, fed)
        if (self.here, self.visited) != before:
            self.here = self.visited

    def for_loop(self, loop: Compound, words: list[str], study: Study) -> None:
        variables = self.variables
        if loop.name in variables.bound:
            variables.assign(loop.name, words)
        for word in dict.fromkeys(words):
            variables.bind(loop.name, word.replace(SPLIT, ""), study.guesses.get(word, []))
            self.script(loop.body)
            self.here = self.visited
        variables.bound.pop(loop.name, None)

    def test(self, test: Compound, study: Study) -> None:
        """`[[ a -eq b ]]` and `[[ -v a ]]` do arithmetic on their operands."""
        for before, after in pairwise(test.words):
            if before in _COMPARES_NUMBERS or before == "-v":
                self.variables.count(after, study)
            if after in _COMPARES_NUMBERS:
                self.variables.count(before, study)
