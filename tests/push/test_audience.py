"""Who is told of what."""

import json

from chips.core.ids import new_id
from tests.push.receivers import Browser, Receiver, until_quiet
from tests.support.servers import until


def test_fifty_reads_and_one_write_make_one_push(server, harness, phone):
    run_id = harness.start_run()
    for _ in range(50):
        assert harness.ask(run_id, "ls")["resolution"] == "approved"
    write = harness.ask(run_id)["approval_id"]
    harness.send("run.completed", run_id=run_id, summary="Done")
    until_quiet(server)
    assert phone.ids == [write]


def test_a_question_and_a_failed_run_notify(server, service, person, harness, phone):
    bystander = person.add(server.owner.invite(), harness.space_id)
    topic = Receiver(service).add_for(bystander, "ntfy")
    run_id, ask_id = harness.start_run(), new_id("qst")
    prompts = [{"question_id": "q", "prompt": "Which port?"}]
    harness.send("question.ask", ask_id=ask_id, questions=prompts, space_id=harness.space_id)
    harness.send("run.failed", run_id=run_id, error="Out of \x1b[2Jdisk")
    until_quiet(server)
    assert [(m["kind"], m["body"], m["url"], m["decidable"]) for m in phone.messages] == [
        ("question", "Which port?", f"/#/questions/{ask_id}", False),
        ("run_failed", "Tidy up\nOut of \\x1b[2Jdisk", f"/#/runs/{run_id}", False),
    ]
    assert topic.requests == []


def test_an_ask_held_only_by_a_pause_is_silent_until_it_needs_a_person(
    server, person, harness, phone
):
    run_id = harness.start_run()
    person.send("run.pause", run_id=run_id)
    assert harness.ask(run_id, "ls")["state"] == "pending"
    personal = harness.ask(run_id, "ls", person_only=True)["approval_id"]
    write = harness.ask(run_id)["approval_id"]
    until_quiet(server)
    assert phone.ids == [write]
    person.send("run.resume", run_id=run_id)
    until_quiet(server)
    assert phone.ids == [write, personal]


def test_an_ask_that_is_handed_on_reaches_each_new_approver(
    server, service, person, harness, phone
):
    reviewer = person.add(server.owner.invite("admin"), harness.space_id)
    theirs, chat = Browser(service).subscribe(reviewer), Receiver(service)
    chat.add_for(reviewer, "webhook")
    approval_id = harness.ask()["approval_id"]
    until_quiet(server)
    assert (phone.ids, theirs.ids, len(chat.requests)) == ([approval_id], [], 1)

    person.send("approval.routed", approval_id=approval_id, to=reviewer.id)
    until_quiet(server)
    assert (phone.ids, theirs.ids) == ([approval_id], [approval_id])

    reviewer.send("approval.routed", approval_id=approval_id, to="any")
    until_quiet(server)
    assert (phone.ids, theirs.ids, len(chat.requests)) == ([approval_id] * 2, [approval_id], 1)


def test_an_agent_cannot_pick_who_is_told_by_what_it_writes(
    server, service, person, harness, phone
):
    bystander = person.add(server.owner.invite(), harness.space_id)
    topic = Receiver(service).add_for(bystander, "ntfy")
    claim = {"approvers": [bystander.id]}
    run_id = harness.start_run(goal=json.dumps(claim, separators=(",", ":")))
    harness.ask(run_id, action={"kind": "tool.x.call", "input": claim})
    until_quiet(server)
    assert (len(phone.requests), topic.requests) == (1, [])


def test_retries_stop_for_a_revoked_device_and_for_whoever_left(server, service, person, harness):
    leaver, removed = (person.add(server.owner.invite(), harness.space_id) for _ in range(2))
    lost = person.another_device()
    stopped = [
        Browser(service).subscribe(lost),
        Receiver(service).add_for(lost, "webhook"),
        Receiver(service).add_for(leaver, "ntfy"),
        Receiver(service).add_for(removed, "ntfy"),
    ]
    kept = Browser(service).subscribe(person)
    for receiver in (*stopped, kept):
        receiver.status = 500
        receiver.headers = {"Retry-After": "300"}
    harness.ask(approvers=["any"])
    until(lambda: all(receiver.requests for receiver in (*stopped, kept)))
    until_quiet(server)

    person.delete(f"/devices/{lost.device_id}")
    person.send("membership.removed", space_id=harness.space_id, participant_id=leaver.id)
    person.delete(f"/people/{removed.id}")
    server.clock_ahead += 300
    kept.wait_for(2)
    until_quiet(server)
    assert [len(receiver.requests) for receiver in stopped] == [1] * 4
    stored = {row["id"] for row in server.sql("SELECT id FROM push_routes")}
    assert stored == {kept.id, stopped[1].id, stopped[2].id}
    stopped[1].person = person
    assert "was unpaired" in stopped[1].last_delivery["detail"]


def test_a_new_route_is_not_told_of_the_past(server, service, person, harness, phone):
    harness.ask()
    harness.send("run.failed", run_id=harness.start_run(), error="No")
    late = Receiver(service).add_for(person, "ntfy")
    until_quiet(server)
    assert (len(phone.requests), late.requests) == (2, [])


def finish(server, harness, seconds):
    run_id = harness.start_run()
    server.clock_ahead += seconds
    harness.send("run.completed", run_id=run_id, summary="All tidy")
    until_quiet(server)
    return run_id


def test_a_long_run_is_news_when_it_finishes_and_a_short_one_is_not(
    server, service, person, harness, phone
):
    chat = Receiver(service).add_for(person, "webhook")
    finish(server, harness, 60)
    run_id = finish(server, harness, 120)
    assert [(m["kind"], m["body"], m["url"]) for m in phone.messages] == [
        ("run_finished", "Tidy up\nAll tidy", f"/#/runs/{run_id}")
    ]
    assert chat.requests == []


def test_a_person_chooses_to_hear_of_every_finish_or_of_none(server, person, harness, phone):
    person.put("/push/settings", {"finish_after_seconds": 0})
    told = finish(server, harness, 0)
    person.put("/push/settings", {"finish_after_seconds": None})
    finish(server, harness, 600)
    assert (phone.ids, person.get("/push")["finish_after_seconds"]) == ([told], None)


def test_each_unapproved_call_is_news_even_after_its_run(server, harness, phone):
    run_id = harness.start_run()
    ran = {"why": "unasked", "action": {"kind": "shell.exec"}, "space_id": harness.space_id}
    harness.send("step.unapproved", run_id=run_id, step_id="1", title="touch a", **ran)
    until_quiet(server)
    harness.send("run.completed", run_id=run_id, summary="Done")
    harness.send("step.unapproved", ended_run_id=run_id, step_id="2", title="touch b", **ran)
    until_quiet(server)
    assert [(m["kind"], m["body"], m["url"]) for m in phone.messages] == [
        ("unapproved", title, f"/#/runs/{run_id}") for title in ("touch a", "touch b")
    ]


def test_a_clock_that_was_fast_silences_no_route(server, harness, phone):
    server.clock_ahead += 86_400
    harness.ask()
    phone.wait_for(1)
    until_quiet(server)
    server.clock_ahead -= 86_400
    approval_id = harness.ask()["approval_id"]
    phone.wait_for(2)
    assert phone.ids[-1] == approval_id


def test_a_reminder_reaches_those_who_have_not_agreed(server, service, person, harness, phone):
    second = person.add(server.owner.invite("admin"), harness.space_id)
    theirs = Browser(service).subscribe(second)
    approval_id = harness.ask(approvers=["any"], quorum=2, remind_after=60)["approval_id"]
    until_quiet(server)
    person.decide(approval_id)
    until_quiet(server)
    server.clock_ahead += 60
    assert theirs.wait_for(2)["title"] == "Builder still needs approval"
    until_quiet(server)
    assert (phone.ids, theirs.ids) == ([approval_id], [approval_id] * 2)
