"""Names need not be unique. A label tells equal ones apart, and finds one again."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from typing import Any, get_args
from unicodedata import normalize

from attrs import evolve

from chips.core.events import workspace
from chips.core.events.base import Event
from chips.core.fields import KEYWORDS, is_persons_name
from chips.core.ids import read_id
from chips.core.records.workspace import Harness, Person, Space, Workspace
from chips.core.refusals import NotFound
from chips.core.state import State
from chips.core.text import one_line

_ID_TAIL_SHOWN = 6


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """The same however the name was typed."""
    return normalize("NFKC", " ".join(name.split())).casefold()


def with_id_tail(name: str, its_id: str) -> str:
    return f"{name} ({its_id[-_ID_TAIL_SHOWN:]})"


def labels(names: Mapping[str, str], hints: Mapping[str, str] | None = None) -> dict[str, str]:
    """By id: each name, then its hint if another has that name, or else the end of its id."""
    hinted = {
        each: f"{names[each]} ({hints[each]})" for each in _clashing(names) if hints and hints[each]
    }
    unclear = _clashing({**names, **hinted})
    return {**names, **hinted} | {each: with_id_tail(names[each], each) for each in unclear}


def _clashing(names: Mapping[str, str]) -> list[str]:
    counts = Counter(map(plain, names.values()))
    return [each for each, name in names.items() if counts[plain(name)] > 1]


def fitting(
    typed: str, names: Mapping[str, str], hints: Mapping[str, str] | None = None
) -> list[str]:
    """The ids that `typed` may mean, as an id, a name, or any label that they could have."""
    if its_id := read_id(typed.strip(), "usr", "hrn", "spc"):
        return [its_id] if its_id in names else []

    def spellings(each: str) -> tuple[str, ...]:
        name = names[each]
        return name, with_id_tail(name, each), f"{name} ({hints[each]})" if hints else name

    wanted = plain(typed)
    alike = (each for each, name in names.items() if wanted.startswith(plain(name)))
    return [each for each in alike if wanted in map(plain, spellings(each))]


def the_one(
    noun: str, typed: str, names: Mapping[str, str], hints: Mapping[str, str] | None = None
) -> str:
    """The id that `typed` means. Refuses if it could be none, or several."""
    found = fitting(typed, names, hints)
    if not found:
        raise NotFound(f"There is no {noun} “{one_line(typed, 60)}”.")
    if len(found) > 1:
        told_apart = labels(names, hints)
        choices = " or ".join(f"“{one_line(told_apart[each], 80)}”" for each in found[:5])
        raise NotFound(f"More than one {noun} is called “{one_line(typed, 60)}”. Say {choices}.")
    return found[0]


def roster(state: State) -> Workspace:
    return state.get(Workspace, Workspace.ID)


def person_id_for(state: State, typed: str) -> str:
    return the_one("person", typed, roster(state).people)


def as_meant(state: State, approver: str) -> str:
    """`Owner` or `ANY` is the keyword only if nobody is, or ever was, called that."""
    keyword = approver.lower()
    if approver == keyword or keyword not in KEYWORDS:
        return approver
    everyone = roster(state).people | roster(state).former_people
    return approver if fitting(approver, everyone) else keyword


def stored_approver(state: State, approver: str) -> str:
    """With an id for a person's name, so that a rule keeps its meaning as people come and go."""
    meant = as_meant(state, approver)
    return person_id_for(state, meant) if is_persons_name(meant) else meant


def unknown_in(approver: str, groups: Container[str]) -> str | None:
    """What is wrong with an approver that names no role or group."""
    kind, _, name = approver.partition(":")
    if kind == "role" and name not in (roles := get_args(workspace.Role)):
        return f"There is no role “{name}”. The roles are {', '.join(roles)}."
    return f"There is no group “{name}”." if kind == "group" and name not in groups else None


def could_mean(state: State, typed: str, person_id: str) -> bool:
    return bool(fitting(typed, {person_id: state.get(Person, person_id).name}))


def people_labels(state: State) -> dict[str, str]:
    gone = {each: f"{name} (removed)" for each, name in roster(state).former_people.items()}
    return labels(roster(state).people) | labels(gone)


Named = tuple[dict[str, str], dict[str, str]]


def harness_names(state: State, harnesses: Iterable[Harness]) -> Named:
    """Names and hints: a harness is told apart by its owner."""
    owners, listed = people_labels(state), list(harnesses)
    return (
        {each.harness_id: each.name + " (retired)" * each.removed for each in listed},
        {each.harness_id: owners[each.owner_id] for each in listed},
    )


def space_names(state: State, spaces: Iterable[Space]) -> Named:
    """Titles and hints: a space is told apart by the harness that opened it, or its owner."""
    people, listed = people_labels(state), list(spaces)

    def hint(space: Space) -> str:
        opener = state.find(Harness, space.key.partition(":")[0]) if space.key else None
        owners = (people[each] for each, role in space.members.items() if role == "owner")
        return opener.name if opener else next(owners, "")

    return (
        {each.space_id: each.title or "Untitled" for each in listed},
        {each.space_id: hint(each) for each in listed},
    )


def as_stored(state: State, event: Event) -> Event:
    """The event with ids for people's names, as admission left it. A retry is compared so."""

    def id_for(name: str) -> str:
        try:
            return stored_approver(state, name)
        except NotFound:
            return name

    def ids(names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return names and tuple(map(id_for, names))

    def with_ids(holder: Any) -> Any:
        rules = (
            evolve(rule, approvers=ids(rule.approvers), escalate_to=ids(rule.escalate_to))
            for rule in holder.rules
        )
        return evolve(holder, rules=tuple(rules))

    match event:
        case workspace.MembershipAdded() | workspace.MembershipRemoved():
            return evolve(event, participant_id=id_for(event.participant_id))
        case workspace.PolicyUpdated():
            return evolve(event, policy=with_ids(event.policy))
        case workspace.WorkspacePolicySet():
            spaces = tuple(map(with_ids, event.policy.spaces))
            return evolve(event, policy=evolve(with_ids(event.policy), spaces=spaces))
    return event
