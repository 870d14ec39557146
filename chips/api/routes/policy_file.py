"""Policy as a TOML file."""

from collections.abc import Callable
from contextlib import suppress

import trio
from attrs import frozen

from chips.api.request import Request
from chips.api.shapes import Keyed
from chips.api.table import Reply, reply, route
from chips.core.access import is_admin, require_no_guest
from chips.core.actions import Policy
from chips.core.admission.harnesses import DEFAULT_LEVEL
from chips.core.admission.policy_file import Change, Plan
from chips.core.draft import Draft
from chips.core.events.senders import PERSON
from chips.core.events.workspace import PolicyFileApplied
from chips.core.ids import digest
from chips.core.log import Entry, receipt_for
from chips.core.policy_file.examples import failing_examples
from chips.core.policy_file.naming import Directory, exported
from chips.core.policy_file.reading import read_policy, with_its_line
from chips.core.policy_file.shape import Mistake, PolicyFile
from chips.core.policy_file.writing import write_policy
from chips.core.records.workspace import Harness
from chips.core.repeats import key_reused
from chips.core.schema import to_json


@frozen(kw_only=True)
class ExportedQuery:
    """An export has the caller's harnesses that have a policy, or with `all` every one governed."""

    all: bool = False


@frozen(kw_only=True)
class FileText:
    """A mistake in `text` is refused with its `line`, as is an example that fails."""

    text: str


@frozen(kw_only=True)
class FileToApply(Keyed):
    text: str


@frozen(kw_only=True)
class Changes:
    changes: tuple[Change, ...]


class _Rehearsed(Exception):
    """Undoes what a job wrote."""


def _has_a_policy(harness: Harness) -> bool:
    untouched = harness.policy == Policy(autonomy=DEFAULT_LEVEL, rules=())
    return not (untouched and harness.budget_usd is None and not harness.spaces)


@route("GET", "/v1/policy/file", PERSON, FileText, query=ExportedQuery)
async def export_file(request: Request, query: ExportedQuery) -> Reply:
    """The workspace's policy and groups, as commented TOML."""

    def look(draft: Draft) -> PolicyFile:
        require_no_guest(draft, request.actor, "read the workspace's policy")
        directory = Directory(draft, request.actor)
        harnesses = [
            each
            for each in directory.harnesses.values()
            if query.all or (each.owner_id == request.actor.id and _has_a_policy(each))
        ]
        return exported(directory, harnesses)

    return reply({"text": write_policy(await request.do(look))})


async def _read(request: Request, text: str) -> PolicyFile:
    def work() -> PolicyFile:
        file = read_policy(text)
        for failure in failing_examples(file):
            raise with_its_line(text, failure)
        return request.node.vault.masker.mask(file, request.actor.id, trusted=True)[0]

    await request.do(lambda draft: require_no_guest(draft, request.actor, "use a policy file"))
    return await trio.to_thread.run_sync(work)


async def _changes(request: Request, text: str, job: Callable[[Draft], list[Change]]) -> Reply:
    try:
        return reply(to_json(Changes(changes=tuple(await request.do(job)))))
    except Mistake as mistake:
        raise await trio.to_thread.run_sync(with_its_line, text, mistake) from None


@route("POST", "/v1/policy/file/diff", PERSON, Changes, body=FileText)
async def diff_file(request: Request, body: FileText) -> Reply:
    """What applying a file would change. Nothing is written."""
    file = await _read(request, body.text)

    def look(draft: Draft) -> list[Change]:
        plan = Plan(draft, request.actor, file)

        def rehearse(draft: Draft) -> None:
            plan.carry_out()
            raise _Rehearsed

        # A member may see what a file would change, though only an admin could apply it.
        if is_admin(draft, request.actor):
            with suppress(_Rehearsed):
                draft.attempt(rehearse)
        return plan.changes

    return await _changes(request, body.text, look)


@route("POST", "/v1/policy/file/apply", PERSON, Changes, body=FileToApply)
async def apply_file(request: Request, body: FileToApply) -> Reply:
    """Make the workspace match a file, in one transaction. If it does, nothing is written."""
    file, key = await _read(request, body.text), body.idempotency_key
    applied = PolicyFileApplied(idempotency_key=key, sha256=digest(body.text))

    def write(draft: Draft) -> list[Change]:
        if first := draft.find(Entry, receipt_for(request.actor, key)):
            if first.event != applied:
                raise key_reused()
            return []
        plan = Plan(draft, request.actor, file)
        plan.carry_out()
        if plan.changes:
            draft.append(request.actor, applied)
        return plan.changes

    changes = await _changes(request, body.text, write)
    await request.node.preparer.judge_waiting()
    return changes
