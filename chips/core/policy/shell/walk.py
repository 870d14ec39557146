"""Follows a script through everything that it may run, and notes a step for each part."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from chips.core.policy.addresses import hosts_in
from chips.core.policy.guard import guard_unread, guard_variable
from chips.core.policy.places import MAX_PATH
from chips.core.policy.shell.builtins import BUILTINS, examine_assignment, is_scratch_name
from chips.core.policy.shell.files import Paths, places_of
from chips.core.policy.shell.findings import TOP_LEVEL, Findings
from chips.core.policy.shell.invocations import examine_invocation
from chips.core.policy.shell.lexer import MAX_DEPTH
from chips.core.policy.shell.parser import parse
from chips.core.policy.shell.streams import check_script_source, redirected_files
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
from chips.core.policy.steps import ROUTINE, UNFAMILIAR, Concern, Invocation, Step
from chips.core.policy.surroundings import Surroundings
from chips.core.policy.words import SPLIT, UNKNOWN, is_literal, program_name, set_of, shown

MAX_STEPS = 300
MAX_WORDS = 5000
MAX_TEXT = 1024 * 1024  # loops and nested scripts make the same text count again
MAX_DIRECTORIES = 48

_COMPARES_NUMBERS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")
_DIRECTORY_OPTIONS = set_of("-C --directory --cwd --prefix --chdir")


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
        if walk.skipped_a_path:
            raise TooMuch(f"it names a path longer than {MAX_PATH} characters")
    except TooMuch as limit:
        doubts, complete = [str(limit)], False
    doubts += walk.variables.doubts()
    steps = list(walk.steps)
    mention = None if any(step.guard for step in steps) else _mention(command, cwd, around)
    if doubts or mention or not steps:
        concerns = tuple(Concern(None, why) for why in doubts[:5])
        steps.append(Step(text=command, is_read=not concerns, concerns=concerns, guard=mention))
    return steps, complete


def _mention(command: str, cwd: frozenset[str], around: Surroundings) -> str | None:
    places = (around.guard.place(directory, with_contents=False) for directory in cwd)
    return around.guard.text(command) or next(filter(None, places), None)


class _Walk:
    def __init__(self, cwd: frozenset[str], around: Surroundings) -> None:
        self.around = around
        self.steps: dict[Step, None] = {}
        self.variables = Variables(self.subshell)
        self.variables.surely_set = frozenset(["TMPDIR"] if around.has_temp else [])
        # A `cd` may fail or be skipped, so the shell is in one of several directories.
        self.start = self.here = self.visited = cwd
        self.functions: list[Compound] = []
        self.function_names: set[str] = set()
        self.written: set[str] = set()
        self.skipped_a_path = False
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
            concerns = (Concern(None, str(fault)),)
            self.steps[Step(text=shown(text), concerns=concerns, guard=guard_unread(text))] = None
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

    def script(self, script: Script, fed: str | None = None, branches: bool = False) -> str:
        """Gives a word that stands for each line that the script prints.

        With `branches`, as in an `if`, any of its commands may be skipped.
        """
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooMuch(f"it nests more than {MAX_DEPTH} deep")
        printed = UNKNOWN
        piped_text: list[str] = []
        variables = self.variables
        # The variables that are surely set: outside this script, before this list of commands,
        # after its first command, which always runs, and before the latest one.
        outside = before_list = after_first = before_entry = variables.surely_set
        for entry, following in pairwise([*script, None]):
            assert entry
            starts_list = entry.joint in (";", "&")
            if starts_list:
                before_list = before_list if branches or entry.joint == "&" else after_first
                before_entry = after_first = before_list
            elif entry.joint != "|":
                before_entry = variables.surely_set if entry.joint == "&&" else after_first
            variables.surely_set = before_entry
            if entry.joint in (";", "&", "||") and entry is not script[0]:
                self.here = self.visited
            piped_text = piped_text if entry.joint == "|" else []
            before = self.here
            printed = self.entry(entry, printed if entry.joint == "|" else fed, piped_text)
            if (following and following.joint == "|") or entry.joint in ("|", "||"):
                variables.surely_set = before_entry
            elif starts_list:
                after_first = variables.surely_set
            # Only `cd x && ...` is sure to have moved.
            if (
                entry.negated
                or entry.joint in ("|", "||")
                or (following and following.joint == "|")
            ):
                self.here |= before
        variables.surely_set = outside
        self.depth -= 1
        one_pipeline = all(entry.joint == "|" for entry in script[1:])
        return printed if one_pipeline else UNKNOWN

    def entry(self, entry: Entry, fed: str | None, piped_text: list[str]) -> str:
        command, findings = entry.command, Findings(input_text=piped_text)
        findings.has_unseen_input = fed is not None
        writes = []
        for redirect in command.redirects:
            fed = UNKNOWN if redirect.operator.startswith("<") else fed
            if redirect.operator in ("<<", "<<<"):
                findings.input_text.append(self.variables.text_of(redirect.target, findings))
            elif redirect.operator in ("<", "<&"):
                findings.shown += self.targets(redirect, findings)
                findings.has_unseen_input = True
            else:
                write = Findings(does="writes to a file", is_routine=True, only_writes=True)
                write.written += self.targets(redirect, write)
                self.written.update(map(program_name, write.written))
                writes += [self.finish(redirect.text, write, [])] if write.is_noteworthy else []
        if isinstance(command, Simple):
            printed = self.simple(command, findings, fed)
        else:
            printed = UNKNOWN
            self.compound(command, findings, fed)
        for step in writes:  # a card lists them after their command
            self.steps[step] = self.steps.pop(step)
        return printed

    def targets(self, redirect: Redirect, findings: Findings) -> list[str]:
        words = self.variables.expand(redirect.target, findings)
        return redirected_files(redirect.operator, words, findings, self.here)

    def simple(self, simple: Simple, findings: Findings, fed: str | None) -> str:
        expand = self.variables.expand
        words = [text for word in simple.words for text in expand(word, findings)]
        settings = []
        for assignment in simple.assignments:
            own = Findings()
            values = [text for value in assignment.values for text in expand(value, own)]
            if assignment.text.startswith(f"{assignment.name}+"):
                values = [UNKNOWN + value for value in values]
            settings.append((assignment, values, own))
        leading = [f"{assignment.name}={' '.join(values)}" for assignment, values, _ in settings]
        for index, (assignment, values, own) in enumerate(settings):
            # `IFS= read` only says how that one read splits its line.
            if assignment.name != "IFS" or words[:1] != ["read"] or own.is_noteworthy:
                call = Invocation(words=(*leading[index:], *words), stem_end=1)
                self.assign(assignment.text, assignment.name, values, own, call)
                if not (words or own.guesses_may_miss):
                    self.variables.surely_set |= {assignment.name}
        if words:
            self.call(simple.text, leading + words, len(leading), findings, fed)
        elif findings.is_noteworthy:
            findings.is_read = True
            self.finish(" ".join(redirect.text for redirect in simple.redirects), findings, [])
        return self.around.project if findings.prints == TOP_LEVEL else findings.prints

    def assign(
        self, text: str, name: str, values: list[str], findings: Findings, call: Invocation
    ) -> None:
        findings.does, findings.is_routine = "sets a variable", True
        findings.caught(guard_variable(name))
        for value in values:
            examine_assignment(name, value, findings)
        guesses = [guess for value in values for guess in findings.guesses.get(value) or [value]]
        self.variables.assign(name, guesses)
        self.finish(text, findings, [], call)

    def call(
        self, text: str, words: list[str], start: int, findings: Findings, fed: str | None
    ) -> None:
        self.spend(words)
        in_context = fed is not None or self.here != self.start or start > 0
        call = examine_invocation(words, start, findings, fed or UNKNOWN, self.around)
        call = call._replace(in_context=True) if in_context else call
        if words[start] in self.function_names:
            findings.is_routine = True  # Its body is judged by itself.
        name = call.programs[-1][0] if call.programs else ""
        check_script_source(name, findings, self.here, self.written)
        if name == "tee":
            self.written.update(map(program_name, words))
        self.finish(text, findings, words, call)
        findings.input_text.append(" ".join(words))
        for variable, value in findings.assigned:
            if name in ("read", "export", "local") and not findings.guesses_may_miss:
                self.variables.surely_set |= {variable}
            if name == "read" and is_scratch_name(variable):
                self.variables.assign(variable, [fed or UNKNOWN])
            else:
                own = Findings(guesses=findings.guesses)
                spelled = f"{variable}={value}"
                # A rule for `env` alone must not cover what it sets.
                declared = name in BUILTINS and len(call.programs) == 1
                reach = words.index(spelled) if spelled in words and not declared else call.reach
                openings = tuple(at for at in call.openings if at <= reach)
                setting = Invocation(
                    call.words,
                    openings=openings,
                    reach=reach,
                    stem_end=(call.words.index(spelled) + 1 if spelled in call.words else None),
                )
                self.assign(shown(spelled), variable, [value], own, setting)
        if findings.moves_to is not None:
            self.move(findings.moves_to, findings, surely=words[0] == "cd" and not self.functions)

    def move(self, target: str, findings: Findings, surely: bool) -> None:
        reached = frozenset(places_of(target, findings, self.here))
        if target == UNKNOWN and target not in findings.guesses:
            reached |= self.visited
        elif findings.guesses_may_miss and UNKNOWN in target:
            reached |= {UNKNOWN}
        self.here = reached if surely else self.here | reached
        self.visited |= reached
        if len(self.visited) > MAX_DIRECTORIES:
            raise TooMuch("it changes directory too often to follow")

    def finish(
        self, text: str, findings: Findings, words: list[str], call: Invocation | None = None
    ) -> Step:
        """Check the paths, note the step, and go on into whatever it runs."""
        directories = self.here
        for option, value in () if _DIRECTORY_OPTIONS.isdisjoint(words) else pairwise(words):
            if option in _DIRECTORY_OPTIONS and not value.isdecimal():
                directories |= frozenset(places_of(value, findings, directories))
                if len(directories) > MAX_DIRECTORIES:
                    raise TooMuch("it changes directory too often to follow")
        self.spend([guess for guesses in findings.guesses.values() for guess in guesses])
        paths = Paths(findings, words, directories, self.around, self.here != self.start)
        self.skipped_a_path |= not paths.is_complete
        concerns = tuple(dict.fromkeys(findings.concerns))
        if len(concerns) > 20:
            concerns = tuple(
                dict.fromkeys(Concern(concern.risk, concern.why) for concern in concerns)
            )
        is_routine = findings.is_routine or findings.is_read
        step = Step(
            text=text,
            is_read=findings.is_read and not findings.may_do_more,
            is_routine=is_routine,
            does=ROUTINE if is_routine and findings.does == UNFAMILIAR else findings.does,
            concerns=concerns,
            excused=findings.excused,
            guard=findings.guard,
            call=call,
            reads=tuple(paths.reads),
            writes=tuple(paths.writes),
            only_writes=findings.only_writes,
            hosts=(
                *(each.host for each in findings.requests or ()),
                *(host for word in findings.handled for host in hosts_in(word)),
            ),
            requests=findings.requests or (),
            goes_anywhere=findings.requests == (),
        )
        self.steps[step] = None
        for script in findings.scripts:
            self.spend([script])
            with self.own_directory(), self.variables.unbound():
                self.text(script)
        for command in filter(None, findings.commands):
            with self.own_directory():
                inner = Findings(guesses=findings.guesses)
                self.call(shown(" ".join(command)), command, 0, inner, UNKNOWN)
        return step

    def compound(self, compound: Compound, findings: Findings, fed: str | None) -> None:
        variables, kind = self.variables, compound.kind
        findings.is_read, findings.is_routine = kind != "function", True
        words = [text for word in compound.words for text in variables.expand(word, findings)]
        self.spend(words)
        text = compound.text
        if kind == "function":
            text = f"{shown(' '.join(words))}() {{ … }}"
            self.functions.append(compound)
            self.function_names.update(words)
        elif kind == "test":
            self.test(compound, findings)
        elif kind == "for":
            findings.is_read = is_scratch_name(compound.name)
            for word in words:
                examine_assignment(compound.name, word, findings)
            findings.caught(guard_variable(compound.name))
            findings.handled.clear()
        if findings.is_noteworthy or not findings.is_read or kind == "test":
            self.finish(
                text or " ".join(r.text for r in compound.redirects) or "case", findings, []
            )
        visited, revision = self.visited, variables.revision
        self.body(compound, words, findings, fed)
        # Each further turn starts with the directory and the values that the last one left.
        if kind in ("for", "while", "function"):
            if self.visited != visited:
                self.move(UNKNOWN, Findings(), surely=False)
            if self.visited != visited or variables.revision != revision:
                self.body(compound, words, findings, fed)

    def body(
        self, compound: Compound, words: list[str], findings: Findings, fed: str | None
    ) -> None:
        before = self.here, self.visited
        if compound.kind == "subshell":
            self.subshell(compound.body, fed and UNKNOWN)
        elif compound.kind == "for":
            self.for_loop(compound, words, findings)
        else:
            self.script(compound.body, fed, branches=compound.kind == "group")
        if (self.here, self.visited) != before:
            self.here = self.visited

    def for_loop(self, loop: Compound, words: list[str], findings: Findings) -> None:
        variables = self.variables
        if loop.name in variables.bound:
            variables.assign(loop.name, words)
        for word in dict.fromkeys(words):
            variables.bind(loop.name, word.replace(SPLIT, ""), findings.guesses.get(word, []))
            self.script(loop.body)
            self.here = self.visited
        variables.bound.pop(loop.name, None)

    def test(self, test: Compound, findings: Findings) -> None:
        """`[[ a -eq b ]]` and `[[ -v a ]]` do arithmetic on their operands."""
        for before, after in pairwise(test.words):
            if before in _COMPARES_NUMBERS or before == "-v":
                self.variables.count(after, findings)
            if after in _COMPARES_NUMBERS:
                self.variables.count(before, findings)
