"""A short run of every fault, and proof that the checker would have noticed."""

import copy
import random

import pytest

from tests.system.faults import checker, faults
from tests.system.faults.deployment import deployment
from tests.system.faults.ordeal import ordeal, tally


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    with deployment(tmp_path_factory.mktemp("nodes"), replicated=True) as running:
        return ordeal(running, seed=1, count=len(faults.FAULTS))


def test_the_history_holds_through_every_kind_of_fault(history):
    assert checker.violations(history) == {}
    assert set(history.faults) == {fault.__name__ for fault in faults.FAULTS}


def test_the_run_had_retries_races_and_expiries(history):
    happened = tally(history)
    assert all(happened.values()), happened
    assert {"asks approved", "asks denied", "asks expired"} <= set(happened)


@pytest.mark.parametrize(
    ("bug", "fault", "check"),
    [
        (
            "acknowledges_before_the_disk",
            faults.kill_postgres,
            checker.acknowledged_writes_are_there_once,
        ),
        (
            "forgets_idempotency_keys",
            faults.drop_responses,
            checker.acknowledged_writes_are_there_once,
        ),
        (
            "leaves_expiry_to_a_slow_timer",
            faults.cut_listen,
            checker.answers_come_before_the_expiry_and_expiry_never_does,
        ),
    ],
    ids=lambda value: getattr(value, "__name__", value),
)
def test_a_bug_planted_in_a_running_server_is_caught(tmp_path, bug, fault, check):
    def is_caught(seed):
        with deployment(tmp_path / str(seed), workers=[1], planted=bug) as running:
            return check in checker.violations(ordeal(running, seed, count=2, kinds=[fault]))

    # A run this short may end before the bug has had its chance.
    assert any(map(is_caught, range(5)))


def first(history, type, **fields):
    wanted = {"type": type, **fields}.items()
    return next(event for event in history.log if wanted <= event.items())


def first_approval_on_a_true_clock(history):
    jumped = checker.met_a_clock_jump(history)
    approvals = (event for event in history.log if event.get("decision") == "approved")
    return next(event for event in approvals if event["approval_id"] not in jumped)


def lose_a_write(history):
    history.log.remove(first(history, "step.log"))


def log_a_write_twice(history):
    history.log.append(first(history, "step.log") | {"seq": len(history.log) + 1})


def log_another_command(history):
    first(history, "approval.request")["action"]["input"]["command"] = "git push --force"


def log_a_refused_decision(history):
    refused = next(write for write in history.writes if write.status == 422)
    history.log[-1] |= {"actor": {"id": refused.sender_id}, "idempotency_key": refused.key}


def fail_a_request(history):
    history.writes[0].status = 500


def skip_a_seq(history):
    history.log[-1]["seq"] += 1


def resolve_twice(history):
    denial = {"seq": len(history.log) + 1, "decision": "denied", "idempotency_key": "another"}
    history.log.append(first(history, "approval.resolved", decision="approved") | denial)


def never_resolve(history):
    history.log.remove(first(history, "approval.resolved", decision="expired"))


def tell_a_waiter_yes_for_no(history):
    told_no = next(wait for wait in history.waits if wait.answer["resolution"] == "denied")
    told_no.answer["resolution"] = "approved"


def miss_a_wake(history):
    history.waits[0].ran_to_its_timeout = True


def approve_at_the_very_expiry(history):
    answer = first_approval_on_a_true_clock(history)
    answer["ts"] = first(history, "approval.request", approval_id=answer["approval_id"])[
        "expires_at"
    ]


def backdate_a_late_approval(history):
    key = first_approval_on_a_true_clock(history)["idempotency_key"]
    next(write for write in history.writes if write.key == key).first_sent += 3600


def approve_an_hour_late(history):
    next(w for w in history.writes if "decision" in w.fields and w.status < 400).first_sent += 3600


def skip_an_event_in_a_reader(history):
    del history.readers[0][random.Random(1).randrange(len(history.log))]


def stop_a_reader_short(history):
    history.readers[0].pop()


def break_the_audit(history):
    history.audit["ok"] = False


def crash_a_node(history):
    history.node_logs.append("It failed\nTraceback (most recent call last):\n  File\nKeyError")


SPOILED = {
    lose_a_write: checker.acknowledged_writes_are_there_once,
    log_a_write_twice: checker.acknowledged_writes_are_there_once,
    log_another_command: checker.acknowledged_writes_are_there_once,
    log_a_refused_decision: checker.only_a_second_or_late_answer_is_refused,
    fail_a_request: checker.only_a_second_or_late_answer_is_refused,
    skip_a_seq: checker.seq_has_no_gap,
    resolve_twice: checker.each_approval_has_one_resolution,
    never_resolve: checker.each_approval_has_one_resolution,
    tell_a_waiter_yes_for_no: checker.everyone_saw_that_resolution,
    miss_a_wake: checker.no_wait_missed_its_wake,
    approve_at_the_very_expiry: checker.answers_come_before_the_expiry_and_expiry_never_does,
    backdate_a_late_approval: checker.answers_come_before_the_expiry_and_expiry_never_does,
    approve_an_hour_late: checker.no_clock_jump_lengthens_an_ask,
    skip_an_event_in_a_reader: checker.every_reader_saw_the_whole_log,
    stop_a_reader_short: checker.every_reader_saw_the_whole_log,
    break_the_audit: checker.the_audit_verifies,
    crash_a_node: checker.no_node_printed_a_traceback,
}


@pytest.mark.parametrize("spoil", SPOILED)
def test_a_bug_planted_in_a_real_history_is_caught(history, spoil):
    spoiled, check = copy.deepcopy(history), SPOILED[spoil]
    spoil(spoiled)
    assert len(list(check(spoiled))) > len(list(check(history)))
