"""What policy would do with an action. Nothing is logged."""

from functools import partial

import trio
from attrs import asdict, evolve, frozen

from chips.api.request import Request
from chips.api.routes.harnesses import one_profile
from chips.api.routes.policy_history import past_asks
from chips.api.table import Reply, reply, route
from chips.core import limits
from chips.core.access import governs, is_member, require_member
from chips.core.actions import Action, Facts, Level, Risk
from chips.core.admission.judging import situation
from chips.core.draft import Draft
from chips.core.events.senders import PERSON
from chips.core.fields import HarnessId, Path, RunId, SpaceId
from chips.core.ids import digest
from chips.core.masking.judging import judge, read_through
from chips.core.policy import Reading, Situation, Verdict, read_action
from chips.core.records.asks import Approval
from chips.core.records.runs import Run
from chips.core.records.workspace import Harness, Space, SpaceKey
from chips.core.refusals import NotFound
from chips.core.schema import to_json


@frozen(kw_only=True)
class ExplainRequest:
    """The fields of an ask. `level` overrides the harness's. With no harness the level is 1.

    The space is the run's, or the one that the harness opened for `space_key`, or that of its
    latest ask. With no `cwd` or `project`, they are those of its latest ask there.
    """

    action: Action
    risk: tuple[Risk, ...] = ()
    harness_id: HarnessId | None = None
    space_id: SpaceId | None = None
    space_key: Path | None = None
    run_id: RunId | None = None
    level: Level | None = None
    cwd: Path | None = None
    project: Path | None = None
    facts: Facts | None = None
    needs_person: bool = False
    person_only: bool = False


@frozen(kw_only=True)
class Explanation(Verdict):
    """A verdict, and where it holds. It has no space if the harness would open a new one."""

    level: Level
    space_id: str | None = None
    space_title: str | None = None
    cwd: str | None = None
    project: str | None = None


@route("POST", "/v1/policy/explain", PERSON, Explanation, body=ExplainRequest)
async def explain(request: Request, body: ExplainRequest) -> Reply:
    """The verdict that this ask would get, and why."""
    latest = None
    if body.harness_id:
        await one_profile(request, body.harness_id)
        latest = next(iter(await past_asks(request, body.harness_id, body.space_id, 1)), None)
    space, today = await request.do(partial(_situation_of, request, body, latest))
    if body.level is not None:
        today = evolve(today, level=body.level)
    if latest and space and latest.space_id == space.space_id and not (body.cwd or body.project):
        facts = latest.facts and evolve(latest.facts, files=None, links=None)
        body = evolve(body, cwd=latest.cwd, project=latest.project, facts=body.facts or facts)

    def read(ask: ExplainRequest) -> Reading:
        paths = request.node.guarded_paths
        return read_action(
            ask.action,
            ask.risk,
            guarded_paths=paths,
            cwd=ask.cwd,
            project=ask.project,
            facts=ask.facts,
        )

    def work() -> Explanation:
        masked, secrets = request.node.vault.masker.mask(body, request.actor.id, trusted=True)
        verdict = judge(read_through(secrets, read, masked), today)
        return Explanation(
            **asdict(verdict, recurse=False),
            level=min(today.level, today.highest_level),
            space_id=space.space_id if space else None,
            space_title=space.title if space else None,
            cwd=body.cwd,
            project=body.project,
        )

    return reply(to_json(await trio.to_thread.run_sync(work)))


def _situation_of(
    request: Request, body: ExplainRequest, latest: Approval | None, draft: Draft
) -> tuple[Space | None, Situation]:
    space_id = body.space_id
    if body.run_id:
        run = draft.find(Run, body.run_id)
        if not run or run.harness_id != body.harness_id or space_id not in (None, run.space_id):
            raise NotFound(f"This harness has no run {body.run_id} there.")
        space_id = run.space_id
    if space_id:
        require_member(draft, request.actor, space_id)
    holds = {"needs_person": body.needs_person, "person_only": body.person_only}
    if body.harness_id is None:
        workspace = limits.workspace_policy(draft)
        return None, Situation(
            level=1,
            rules=(),
            workspace_rules=workspace.rules_in(space_id),
            highest_level=workspace.highest_level_in(space_id),
            needs_person=body.needs_person,
            person_only=body.person_only,
        )
    harness = draft.get(Harness, body.harness_id)
    space_id = space_id or _usual_space(draft, harness, body.space_key, latest)
    may_see = governs(draft, request.actor, harness)
    if space_id and not (may_see or is_member(draft, request.actor, space_id)):
        space_id = None
    today = situation(draft, harness.harness_id, space_id, body.run_id, **holds)
    return draft.get(Space, space_id) if space_id else None, today


def _usual_space(
    draft: Draft, harness: Harness, key: str | None, latest: Approval | None
) -> str | None:
    if key and (opened := draft.find(SpaceKey, digest(f"{harness.harness_id}:{key}"))):
        return opened.space_id
    if latest is None:
        return harness.home_space_id
    opens_its_own = draft.get(Space, latest.space_id).key is not None
    return None if key and opens_its_own else latest.space_id
