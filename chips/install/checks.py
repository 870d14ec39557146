"""Whether a connected harness is protected: what `doctor` lists and `connect` ends with."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from chips.client.connection import Connection
from chips.client.errors import Failure, Unreachable
from chips.hooks import lines, memory
from chips.hooks.harnesses import base as at
from chips.hooks.harnesses.known import setups
from chips.hooks.harnesses.setup import LONGEST_TIMER_SECONDS, Hook, Setup, values_in
from chips.hooks.shells import start_up_noise
from chips.install import connections, root_copy
from chips.install.connecting import digest_of, own_files_in_place
from chips.install.findings import Finding, advice, fault, fine
from chips.install.hook_entries import has_ours, hooks_for, installed, program_in, words_in
from chips.install.settings_file import SettingsFile
from chips.local.addresses import is_loopback

_RECENT_SECONDS = 3 * 86400
# A harness may note a call a while after its hook has answered.
_NOTING_SECONDS = 600
_START_IT = "Start it with `chips up`, or for good with `chips service install`."
# Without any other hook the record is poorer, but no call runs unasked.
_VITAL = (at.BEFORE_TOOL, at.DESK_PROMPT, at.PROMPT, at.TURN_END)


def is_connected(setup: Setup, managed: bool) -> bool:
    """Whether any part of a connection is there."""
    shared = setup.shared_file(managed)
    with suppress(Failure, OSError):
        return (
            connections.path_of(setup.harness.name, managed).exists()
            or bool(own_files_in_place(setup, managed))
            or bool(shared and has_ours(SettingsFile.read(shared, setup.comments_allowed)))
        )
    return False


def findings_on(setup: Setup, managed: bool) -> Iterator[Finding]:
    name = setup.harness.name
    command = "sudo chips {} {} --managed" if managed else "chips {} {}"
    again = f"Run `{command.format('connect', name)}`."
    try:
        chips = Connection.from_file(str(connections.path_of(name, managed)))
    except Failure as failure:
        yield fault(failure.message, f"{again} Or `{command.format('disconnect', name)}`.")
        return
    yield from _token(chips, managed, again)
    try:
        yield from _hooks(setup, chips, managed, again)
    except Failure as failure:
        yield fault(failure.message, f"Until then {setup.harness.title} may run without its hooks.")
    yield from (fault(*gap) for gap in setup.gaps(managed))
    yield from _shell(setup)
    if managed:
        yield from _out_of_reach(chips, again)
    if managed and os.geteuid() == 0:
        return  # The rest is about the account that runs the agent.
    if trouble := memory.trouble_with(chips):
        yield fault(trouble, "No tool can run until it has room, and is this account's to write.")
    yield from _unheard(setup, chips, again)


def moved_hooks() -> list[str]:
    """A warning for each harness whose hooks start a Chips that is no longer there."""
    warnings = []
    for setup in setups():
        with suppress(Failure, OSError):
            if gone := _missing(_program_of(setup)):
                name, title = setup.harness.name, setup.harness.title
                warnings.append(
                    f"The hooks of {title} start {gone}, which is gone, so they refuse every"
                    f" call. Run `chips connect {name}`."
                )
    return warnings


def _program_of(setup: Setup) -> list[str]:
    if shared := setup.shared_file(managed=False):
        settings = SettingsFile.read(shared, setup.comments_allowed)
        entries = (
            entry for event in setup.harness.moments for _, entry in installed(settings, event)
        )
        return next((program_in(entry["command"]) for entry in entries), [])
    return list(values_in(connections.path_of(setup.harness.name)).get("program", ()))


def _missing(program: list[str]) -> str:
    return next((word for word in program if word[:1] == "/" and not Path(word).exists()), "")


def _token(chips: Connection, managed: bool, again: str) -> Iterator[Finding]:
    if not managed and Path(str(chips.path)).stat().st_mode & 0o077:
        yield fault(f"Other users can read the token in {chips.path}.", again)
    if chips.url.startswith("http://") and not is_loopback(chips.url):
        yield advice("The token crosses the network in the clear.", "Serve Chips over HTTPS.")
    try:
        if connections.is_accepted(chips):
            chips.request("GET", "/health")
            yield fine(f"{chips.url} accepts its token.")
        else:
            yield fault("Chips no longer accepts its token, so no tool can run.", again)
    except Failure as failure:
        is_down = isinstance(failure, Unreachable) and failure.status is None
        yield fault(failure.message, _START_IT if is_down else "")


def _hooks(setup: Setup, chips: Connection, managed: bool, again: str) -> Iterator[Finding]:
    program = chips.fields.get("program", []) if managed else lines.program()
    hooks = hooks_for(setup, program, Path(str(chips.path)), chips.fields)
    wanted_fields = setup.connection_fields(chips.fields)
    wanted_files = setup.own_files(hooks, chips.fields | wanted_fields, managed)
    problems = list(_problems_with_own_files(chips, wanted_files))
    is_current = wanted_fields.items() <= chips.fields.items() and all(
        path.exists() and path.read_text(errors="replace") == text
        for path, text in wanted_files.items()
    )
    may_oversleep = False
    if shared := setup.shared_file(managed):
        settings = SettingsFile.read(shared, setup.comments_allowed)
        events: dict[str, list[str]] = {}
        for hook in hooks:
            if problem := _problem_with(setup, settings, hook):
                events.setdefault(problem, []).append(hook.event)
            entries = [entry for _, entry in installed(settings, hook.event)]
            is_current &= entries == [wanted := setup.entry(hook)]
            if hook.moment == at.BEFORE_TOOL and entries and not problem:
                may_oversleep = entries[0]["timeout"] < wanted["timeout"]
        problems += (f"In {shared}, {each}: {', '.join(events[each])}." for each in events)
    elif gone := _missing(chips.fields.get("program", [])):
        problems.append(f"Its hooks start {gone}, which is gone.")
    yield from (fault(problem, again) for problem in problems)
    if not problems:
        yield fine("Its hooks are installed, and outlast an ask.")
    if not (problems or is_current):
        what = "They come from another version or installation of Chips, and can be improved."
        risk = (
            " As they are, a tool runs if this machine sleeps past their timeout." * may_oversleep
        )
        yield advice(what + risk, again)
    if os.environ.get("CHIPS_HARNESS_TOKEN"):
        yield fine("They use their own token, not the CHIPS_HARNESS_TOKEN of this shell.")


def _problems_with_own_files(chips: Connection, wanted: dict[Path, str]) -> Iterator[str]:
    written = {Path(path): digest for path, digest in chips.fields.get("files", {}).items()}
    # A harness that is pointed at another folder finds none of them.
    for path in wanted if written else ():
        if not path.exists():
            yield f"{path} is missing."
        elif digest_of(path.read_bytes()) != written.get(path):
            yield f"{path} was changed."


def _problem_with(setup: Setup, settings: SettingsFile, hook: Hook) -> str:
    """What keeps a hook from working. One that is only out of date has no problem."""
    found = installed(settings, hook.event)
    if len(found) > 1:
        return "hooks are installed twice"
    if not found:
        return "hooks are missing" if hook.moment in _VITAL else ""
    [(group, entry)] = found
    timeout, command = entry.get("timeout"), entry["command"]
    seconds = timeout / setup.timeout_units_per_second if isinstance(timeout, int | float) else 0
    if seconds < hook.seconds:
        return "timeouts are too short, and a hook that times out lets the tool run"
    if seconds > LONGEST_TIMER_SECONDS:
        return "timeouts are so long that they fire at once"
    if group.get("matcher") not in (None, "", "*", ".*"):
        return "a matcher keeps some calls from Chips"
    if gone := _missing(program_in(command)):
        return f"hooks start {gone}, which is gone"
    if entry.keys() - setup.entry(hook).keys() or not _is_whole(command, hook):
        return "hooks were changed, or belong to another home of Chips"
    return ""


def _is_whole(command: str, hook: Hook) -> bool:
    words = words_in(command)
    program = program_in(command)
    wanted = [*program, *hook.words[-4:]]
    if hook.moment not in at.GATING_MOMENTS:
        return hook.words[-1] in (word.rstrip(";") for word in words)
    return words[: len(wanted) + 1] == [*wanted, "||"] and words[-3:] == ["exit", "2;", "}"]


def _shell(setup: Setup) -> Iterator[Finding]:
    with suppress(OSError, subprocess.TimeoutExpired):
        if noise := start_up_noise(setup.harness):
            yield fault(
                f"{setup.harness.hook_shell()} prints “{noise[:60]}” as it starts, which hides"
                " what hooks answer: edits and steers cannot get through.",
                "Have its start-up files print only when the shell is interactive.",
            )


def _out_of_reach(chips: Connection, again: str) -> Iterator[Finding]:
    fields = chips.fields
    paths = (str(chips.path), *fields["program"][::2], *fields["settings"], *fields["files"])
    for path in map(Path, paths):
        if path.exists() and not root_copy.is_roots_alone(path):
            fix = f"Give it and its folders to root, for all to read and none to write. {again}"
            yield fault(f"{path} is not root's alone.", fix)


def _last_heard(chips: Connection, conversation: str) -> float:
    # The first release noted no times, and its connections name no program.
    if "program" not in chips.fields and memory.Memory.of(chips, conversation).exists():
        return time.time()
    return memory.last_heard(chips, conversation)


def _unheard(setup: Setup, chips: Connection, again: str) -> Iterator[Finding]:
    """However hooks were switched off, the harness's own records show calls that none saw."""
    since = max(Path(str(chips.path)).stat().st_mtime, time.time() - _RECENT_SECONDS)
    missed = {
        each.conversation: each
        for each in setup.activity(since)
        if each.time > max(since, _last_heard(chips, each.conversation) + _NOTING_SECONDS)
    }
    if not missed:
        yield fine("Chips has heard of every recent conversation that called a tool.")
        return
    latest = sorted(missed.values(), key=lambda each: each.time, reverse=True)
    listed = (
        f"{datetime.fromtimestamp(each.time):%a %H:%M} in {each.folder} ({each.conversation})"
        for each in latest[:5]
    )
    how_many = f"{len(missed)} recent conversation{'s' * (len(missed) > 1)}"
    fix = f"It was started before `connect`, or with hooks off. To clear this: {again}"
    yield fault(f"Tools ran in {how_many} that Chips never heard of.", "\n".join((*listed, fix)))
