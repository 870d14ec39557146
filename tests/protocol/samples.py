"""A sound body for every route and event type. A `Scene` fills in what stands in braces."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.protocol.team import ANSWERS, QUESTIONS
from tests.support.callers import public_half

PRICE = {"input": 1, "output": 2}
_MESSAGE = {"type": "message.post", "text": "Hello"}
BODIES = {
    "POST /v1/events": _MESSAGE | {"space_id": "{space_id}"},
    "POST /v1/runs/{run_id}/events": _MESSAGE,
    "POST /v1/harnesses/{harness_id}/events": _MESSAGE | {"space_id": "{space_id}"},
    "POST /v1/approvals/{approval_id}/decision": {"decision": "approved"},
    "POST /v1/questions/{ask_id}/answer": {"answers": ANSWERS},
    "POST /v1/harnesses": {"name": "Tester"},
    "POST /v1/harnesses/{harness_id}/spaces": {"key": "{new:key}", "title": "A branch"},
    "POST /v1/policy/explain": {"harness_id": "{harness_id}", "action": {"kind": "deploy"}},
    "POST /v1/prices": {"model": "{new:model}", **PRICE},
    "POST /v1/invites": {"name": "{new:person}", "role": "guest"},
    "POST /v1/people/{person}/role": {"role": "guest"},
    "POST /v1/devices/{device_id}/name": {"name": "Old phone"},
    "POST /v1/groups": {"name": "{group_name}", "add": ["{person_id}"]},
    "POST /v1/workspace/policy": {"policy": {"highest_level": 3, "rules": []}},
    "POST /v1/auditors": {"name": "{new:siem}"},
    "POST /v1/connections": {"name": "{new:agent}"},
    "POST /v1/connect": {"name": "{new:agent}", "code": "{code}"},
    "POST /v1/pair/preview": {"code": "{code}"},
    "POST /v1/policy/file/diff": {"text": "highest_level = 3"},
    "POST /v1/policy/file/apply": {"text": "highest_level = 3"},
    "POST /v1/audit/erasures": {"scan": True, "dry_run": True},
    "POST /v1/policy/replay": {
        "harness_id": "{harness_id}",
        "policy": {"autonomy": 2, "rules": []},
    },
    "POST /v1/markdown": {"text": "*Plan*"},
    "PUT /v1/push/settings": {"finish_after_seconds": 60},
    "PUT /v1/push/subscription": "{subscription}",
    "POST /v1/push/routes": {"kind": "ntfy", "url": "{topic_url}"},
    "POST /v1/push/test": {"route_id": "{route_id}"},
    "POST /v1/pair": {
        "code": "{code}",
        "name": "Tablet",
        "public_key": public_half(Ed25519PrivateKey.generate()),
    },
}

_RUN = {"run_id": "{run_id}"}
_SPACE = {"space_id": "{space_id}"}
_HARNESS = {"harness_id": "{harness_id}"}
_APPROVAL = {"approval_id": "{approval_id}"}
_SESSION = _SPACE | {"session_ref": "chat-1", "title": "Notes"}
_PLAN = [{"step_id": "1", "title": "Look"}]
_COST = {"usd": 1, "estimated": False}

# Each has every field that the protocol gives its type.
EVENTS = {
    "run.started": _SPACE
    | {"run_id": "{new:run}", "goal": "Tidy", "plan": _PLAN, "session_ref": "s", "goal_from": "x"},
    "run.status": _RUN
    | {"phase": "a", "verb_phrase": "b", "progress": 0.5, "estimate_seconds": 9, "pausable": True},
    "run.plan": _RUN | {"plan": _PLAN, "reason": "Shorter"},
    "run.completed": _RUN | {"summary": "Done", "changed": ["a"], "follow_ups": [], "cost": _COST},
    "run.failed": _RUN | {"error": "No", "left_undone": ["a"], "retryable": True, "cost": _COST},
    "step.log": _RUN
    | {"step_id": "1", "status": "failed", "title": "Look", "tool": "ls", "kind": "tool"}
    | {"summary": "Looked", "duration_ms": 3, "error": "Gone"},
    "run.alive": _RUN | {"lease_seconds": 600},
    "step.unapproved": _RUN
    | {"step_id": "1", "why": "unasked", "title": "ls", "action": {"kind": "shell.exec"}},
    "steer.delivered": _RUN | {"steers": [1]},
    "stop.lifted": _SPACE | {"ended_run_id": "{stopped_run_id}"},
    "approval.request": _RUN
    | {"approval_id": "{new:apr}", "risk": ["legal"], "expires_in": 600, "fallback": "deny"}
    | {
        "action": {
            "kind": "pay",
            "input": {},
            "external": True,
            "irreversible": True,
            "money_usd": 5,
        }
    }
    | {"question": "Pay?", "effect": "Pays", "approvers": ["owner"], "editable": False}
    | {"preview": {"format": "diff", "body": "+5", "title": "Bill"}}
    | {"needs_person": True, "step_id": "1"},
    "approval.executed": _APPROVAL | {"outcome": "skipped", "detail": "Not needed"},
    "question.ask": _RUN
    | {"ask_id": "{new:qst}", "timeout_seconds": 600, "on_no_answer": "continue"}
    | {"questions": [{**QUESTIONS[0], "multi_select": False}]},
    "usage": _RUN
    | {"scope": "step", "model": "m", "input_tokens": 9, "output_tokens": 1, "cost": _COST}
    | {"cache_read_tokens": 2, "cache_write_tokens": 3},
    "context.usage": _RUN | {"used_tokens": 1, "limit_tokens": 2, "model": "m", "compacted": True},
    "checkpoint": _RUN | {"label": "Half", "next": "The rest", "compacted": False},
    "artifact.create": _RUN
    | {"artifact_id": "a", "kind": "code", "title": "A", "body": "pass", "language": "python"},
    "handoff": _RUN | {"to": "owner", "context_summary": "So far", "open_items": [], "reason": "x"},
    "session.started": _SESSION,
    "session.ended": _SESSION,
    "session.renamed": _SESSION,
    "message.post": _RUN | {"text": "Hello", "reply_to": "{new:evt}"},
    "approval.resolved": _APPROVAL
    | {
        "decision": "edited",
        "reason": "Safer",
        "updated_input": {"command": "ls"},
        "scope": "once",
    },
    "question.answered": {"ask_id": "{ask_id}", "answers": ANSWERS},
    "run.pause": _RUN | {"reason": "Wait"},
    "run.resume": {"run_id": "{paused_run_id}", "reason": "Go on"},
    "run.cancel": _RUN | {"reason": "Enough"},
    "run.steer": _RUN | {"text": "Go left", "mode": "interrupt"},
    "approval.routed": _APPROVAL | {"to": "any", "reason": "Away"},
    "policy.updated": _HARNESS | {"policy": {"autonomy": 1, "rules": []}, "budget_usd": 10**6},
    "policy.cleared": _HARNESS | _SPACE,
    "standing.stopped": _HARNESS | {"standing_id": "{standing_id}"},
    "budget.cleared": _HARNESS,
    "space.created": {"space_id": "{new:spc}", "kind": "channel", "title": "Releases"},
    "membership.added": _SPACE | {"participant_id": "{person_id}", "role": "guest"},
    "membership.removed": _SPACE | {"participant_id": "{member_id}"},
    "retention.set": {"days": 3650},
    "presence.updated": {"away": False},
}


# Who of the team may send each of those.
ADMITTED = {
    type: senders.split()
    for senders, types in {
        "harness": "run.status run.plan run.completed run.failed step.log approval.request"
        " approval.executed question.ask usage context.usage checkpoint artifact.create handoff"
        " run.alive step.unapproved steer.delivered",
        "harness neighbour": "run.started session.started session.ended session.renamed",
        "harness keeper member guest": "message.post",
        "harness keeper": "approval.resolved question.answered",
        "keeper member": "run.pause run.resume run.cancel run.steer stop.lifted",
        "keeper": "approval.routed membership.added membership.removed policy.cleared",
        "keeper admin": "policy.updated standing.stopped budget.cleared",
        "admin": "retention.set",
        "keeper member outsider admin": "space.created",
        "keeper member guest outsider admin": "presence.updated",
    }.items()
    for type in types.split()
}
