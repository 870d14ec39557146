"""When a notification may carry Approve and Deny."""

import pytest

from chips.push.messages import for_one
from chips.store.push import Notice


def message(given, kind="shell.exec", action=None, **fields):
    subject = {
        "harness_name": "Builder",
        "space_title": "shop",
        "expires_at": "2030-01-01T00:00:00.000Z",
        "action": {"kind": kind, "input": given, **(action or {})},
        "headline": "headline",
        "risk": [],
        "guarded": False,
        **dict.fromkeys(("preview", "question", "effect", "cwd", "project")),
        **fields,
    }
    standing = {"version": 1, "told": False, "is_member": True, "is_approver": True}
    return for_one(Notice(subject_id="apr_1", kind="approval", subject=subject, **standing))


MAKE = {"command": "make"}


@pytest.mark.parametrize(
    ("told", "body"),
    [
        (message(MAKE | {"description": "Build it"}, cwd="/p", project="/p"), "$ make"),
        (message(MAKE, cwd="/etc", project="/p"), "$ make\nIn /etc"),
        (message(MAKE | {"sandbox": False}), '$ make\nWith {"sandbox": false}'),
        (message(MAKE, effect="Ships it"), "$ make\nEffect: Ships it"),
        (message(MAKE, "tool.x.call"), 'Action: tool.x.call {"command": "make"}'),
        (message(None, "$ ls"), "Action: $ ls"),
        (
            message(None, "pay", {"money_usd": 12, "irreversible": True}, risk=["financial"]),
            "Action: pay\nRisk: $12, financial, irreversible",
        ),
    ],
)
def test_a_short_action_is_shown_whole_and_can_be_decided(told, body):
    assert (told.title, told.detail) == ("Builder needs approval in shop", body)
    assert told.decidable


@pytest.mark.parametrize(
    "told",
    [
        message({"command": "make " + "x" * 120}),
        message({"command": "ls\nrm notes"}),
        message({"command": "ls" + " " * 60 + "; rm notes"}),
        message({"command": "ls \u202eseton mr"}),
        message({"command": "cp \u05d0 \u05d1"}),
        message({"command": "curl \u0430pple.example"}),
        message(MAKE | {"env": {"A": "x" * 120}}),
        message({"description": "x" * 120}, "tool.issue.create"),
        message(MAKE, cwd="/a\nRisk: none"),
        message(MAKE, cwd="/a", effect="b", question="c"),
        message(MAKE, preview={"body": "The plan"}),
        message(MAKE, guarded=True),
        message(MAKE, truncated=True),
    ],
)
def test_anything_cut_hidden_or_easy_to_misread_must_be_opened(told):
    assert not told.decidable
