"""What policy would do."""

import trio
from attrs import evolve, frozen

from chips.api.request import Request
from chips.api.routes.harnesses import one_profile
from chips.api.table import Reply, reply, route
from chips.core.access import require_member
from chips.core.actions import Action, Level, Risk
from chips.core.admission.judging import situation
from chips.core.draft import Draft
from chips.core.events.senders import PERSON
from chips.core.fields import HarnessId, Path, SpaceId
from chips.core.policy import Situation, Verdict, judge, read_action
from chips.core.schema import to_json


@frozen(kw_only=True)
class ExplainRequest:
    """`level` overrides the harness's. With no harness there are no rules, and the level is 1."""

    action: Action
    risk: tuple[Risk, ...] = ()
    harness_id: HarnessId | None = None
    space_id: SpaceId | None = None
    level: Level | None = None
    cwd: Path | None = None
    project: Path | None = None


@route("POST", "/v1/policy/explain", PERSON, Verdict, body=ExplainRequest)
async def explain(request: Request, body: ExplainRequest) -> Reply:
    """What policy would do with an action, and why. Nothing is logged."""
    if body.harness_id:
        await one_profile(request, body.harness_id)

    def look(draft: Draft) -> Situation:
        if body.space_id:
            require_member(draft, request.actor, body.space_id)
        if body.harness_id is None:
            return Situation(level=1, rules=())
        return situation(draft, body.harness_id, body.space_id)

    standing = await request.do(look)
    if body.level is not None:
        standing = evolve(standing, level=body.level)

    def work() -> Verdict:
        paths = request.node.guarded_paths
        reading = read_action(
            body.action, body.risk, guarded_paths=paths, cwd=body.cwd, project=body.project
        )
        return judge(reading, standing)

    return reply(to_json(await trio.to_thread.run_sync(work)))
