"""What must hold of any history. It uses none of Chips's code."""

import re
from bisect import bisect
from collections import defaultdict
from datetime import datetime


def _moment(text):
    return datetime.fromisoformat(text).timestamp()


def _grouped(events, key):
    groups = defaultdict(list)
    for event in events:
        groups[key(event)].append(event)
    return groups


def _by_key(history):
    return _grouped(history.log, lambda event: (event["actor"]["id"], event.get("idempotency_key")))


def _by_approval(history, type):
    events = (event for event in history.log if event["type"] == type)
    return _grouped(events, lambda event: event["approval_id"])


def acknowledged_writes_are_there_once(history):
    logged = _by_key(history)
    for write in history.writes:
        if write.status >= 400:
            continue
        found = logged[write.sender_id, write.key]
        told = write.answer["event_id"], write.answer["seq"]
        if [(event["id"], event["seq"]) for event in found] != [told]:
            yield f"{write.key} was acknowledged as {told}, and is at {[e['seq'] for e in found]}"
        elif any(str(found[0].get(name)) != str(sent) for name, sent in write.fields.items()):
            yield f"{write.key} was sent as {write.fields}, and logged as {found[0]}"


def only_a_second_or_late_answer_is_refused(history):
    logged = _by_key(history)
    for write in history.writes:
        if write.status < 400:
            continue
        if (write.status, write.fields["type"]) != (422, "approval.resolved"):
            yield f"{write.fields} got {write.status}: {write.answer}"
        elif logged[write.sender_id, write.key]:
            yield f"{write.key} was refused, and is in the log"


def seq_has_no_gap(history):
    for place, event in enumerate(history.log, 1):
        if event["seq"] != place:
            yield f"event {place} has seq {event['seq']}"
            return


def each_approval_has_one_resolution(history):
    asks = _by_approval(history, "approval.request")
    answers = _by_approval(history, "approval.resolved")
    for approval_id in {*asks, *answers}:
        counts = len(asks[approval_id]), len(answers[approval_id])
        if counts != (1, 1):
            yield f"{approval_id} has {counts[0]} asks and {counts[1]} resolutions"


def everyone_saw_that_resolution(history):
    answers = _by_approval(history, "approval.resolved")
    told = [(wait.approval_id, wait.answer) for wait in history.waits]
    told += [
        (w.answer["approval_id"], w.answer) for w in history.writes if w.answer.get("resolution")
    ]
    for approval_id, answer in told:
        saw = answer.get("resolution"), answer.get("resolved_by")
        if saw not in [(e["decision"], e["resolved_by"]) for e in answers[approval_id][:1]]:
            yield f"someone saw {approval_id} as {answer.get('error') or saw}"


def no_wait_missed_its_wake(history):
    for wait in history.waits:
        if wait.ran_to_its_timeout:
            yield f"a wait on {wait.approval_id} ran to its timeout"


def met_a_clock_jump(history):
    """The approvals that were open while a clock was wrong, or until every node knew it was not."""
    opened = {w.fields["approval_id"]: w.first_sent for w in history.writes if "action" in w.fields}
    closed = defaultdict(float)
    for wait in history.waits:
        closed[wait.approval_id] = max(closed[wait.approval_id], wait.answered)
    setbacks = [event["seq"] for event in history.log if event["type"] == "clock.set_back"]
    asks, answers = (_by_approval(history, f"approval.{end}") for end in ("request", "resolved"))
    return {
        approval_id
        for approval_id, sent in opened.items()
        if any(sent <= end and start <= closed[approval_id] for start, end in history.clock_jumps)
        or any(
            bisect(setbacks, ask["seq"]) != bisect(setbacks, answer["seq"])
            for ask in asks[approval_id]
            for answer in answers[approval_id]
        )
    }


def no_clock_jump_lengthens_an_ask(history):
    """By the clients' clock alone. Chips does not count a setback of under a second."""
    asks = {w.fields["approval_id"]: w for w in history.writes if "action" in w.fields}
    for write in history.writes:
        if "decision" in write.fields and write.status < 400:
            ask = asks[write.fields["approval_id"]]
            if (late_by := write.first_sent - ask.answered - ask.fields["expires_in"]) >= 1:
                yield f"{write.key} was taken {late_by:.3f} s late"


def answers_come_before_the_expiry_and_expiry_never_does(history):
    asks = _by_approval(history, "approval.request")
    jumped = met_a_clock_jump(history)
    first_sent = {write.key: write.first_sent for write in history.writes}
    for approval_id, answers in _by_approval(history, "approval.resolved").items():
        for ask in () if approval_id in jumped else asks[approval_id]:
            for answer in answers:
                # The clients' clock counts too, in case the log's time is what is wrong.
                moment = max(
                    _moment(answer["ts"]), first_sent.get(answer.get("idempotency_key"), 0)
                )
                late_by = moment - _moment(ask["expires_at"])
                if (late_by >= 0) != (answer["decision"] == "expired"):
                    yield f"{approval_id} was {answer['decision']} {late_by:+.3f} s from its expiry"


def every_reader_saw_the_whole_log(history):
    for events in history.readers:
        for seen, logged in zip([*events, None], [*history.log, None], strict=False):
            if seen != logged:
                yield f"a reader saw {seen} where the log has {logged}"
                break


def the_audit_verifies(history):
    if not history.audit["ok"] or history.audit["checked"] != len(history.log):
        yield f"of {len(history.log)} events, the audit says {history.audit}"


def no_node_printed_a_traceback(history):
    for printed in history.node_logs:
        # The line before it, the frames, and the error.
        yield from re.findall(r"^.*\n.*Traceback .*\n(?: .*\n)*.*", printed, re.MULTILINE)[:1]


CHECKS = (
    acknowledged_writes_are_there_once,
    only_a_second_or_late_answer_is_refused,
    seq_has_no_gap,
    each_approval_has_one_resolution,
    everyone_saw_that_resolution,
    no_wait_missed_its_wake,
    answers_come_before_the_expiry_and_expiry_never_does,
    no_clock_jump_lengthens_an_ask,
    every_reader_saw_the_whole_log,
    the_audit_verifies,
    no_node_printed_a_traceback,
)


def violations(history):
    """Each check that fails, with its instances."""
    found = {check: list(check(history)) for check in CHECKS}
    return {check: instances for check, instances in found.items() if instances}
