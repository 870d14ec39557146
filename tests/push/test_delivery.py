"""Retries, floods, slow services, crashes and several nodes."""

import io
from datetime import timedelta

import trio

from chips.push.courier import LEASE
from chips.store.archive import Archive, back_up
from chips.store.bridge import open_database
from chips.store.push import Outbox
from tests.push.receivers import Browser, Receiver, until_quiet
from tests.support.servers import ProcessServer, ThreadServer, until


def test_a_failure_is_shown_and_retried_under_the_same_tag(server, harness, phone):
    phone.status, phone.headers = 500, {"Retry-After": "100"}
    harness.ask()
    failure = until(lambda: phone.last_delivery)
    assert (failure["ok"], failure["status"]) == (False, 500)
    assert failure["detail"] == "The service answered 500 Internal Server Error."

    phone.status = 201
    server.clock_ahead += 100
    until(lambda: phone.last_delivery["ok"])
    until_quiet(server)
    first, second = phone.requests
    assert phone.messages[0]["tag"] == phone.messages[1]["tag"]
    assert int(second.headers["TTL"]) <= int(first.headers["TTL"]) - 100


def test_a_silent_service_is_given_up_on(person, phone, monkeypatch):
    monkeypatch.setattr("chips.push.posting.PATIENCE", 0.05)
    phone.answering.clear()
    [delivery] = person.post("/push/test")["deliveries"]
    assert (delivery["ok"], delivery["status"]) == (False, None)
    assert "did not answer" in delivery["detail"]


def test_retries_end_when_the_ask_is_answered(server, person, harness, phone):
    phone.status, phone.headers = 429, {"Retry-After": "100"}
    answered = harness.ask()["approval_id"]
    until(lambda: phone.last_delivery)
    person.decide(answered)
    phone.status = 201
    server.clock_ahead += 100
    later = harness.ask()["approval_id"]
    phone.wait_for(2)
    until_quiet(server)
    assert phone.ids == [answered, later]


def test_a_subscription_that_is_gone_says_so_and_its_successor_gets_the_ask(
    server, service, person, harness, phone
):
    phone.status = 410
    approval_id = harness.ask()["approval_id"]
    failure = until(lambda: phone.last_delivery)
    assert failure["status"] == 410
    assert "off and on again" in failure["detail"]

    server.clock_ahead += 100
    witness = Receiver(service).add_for(person, "ntfy")
    second = harness.ask()["approval_id"]
    witness.wait_for()
    until_quiet(server)
    assert len(phone.requests) == 1

    renewed = Browser(service).subscribe(person)
    renewed.wait_for(2)
    assert (renewed.id, renewed.ids) == (phone.id, [approval_id, second])


def test_a_slow_service_delays_no_other_route_and_no_wake_and_its_backlog_is_one_push(
    server, service, person, harness, phone
):
    other = Browser(service).subscribe(person.another_device())
    phone.answering.clear()
    first = harness.ask()["approval_id"]
    phone.wait_for()
    assert other.wait_for()["id"] == first
    person.decide(first)
    assert harness.wait(first)["resolution"] == "approved"

    for _ in range(12):
        harness.ask()
    harness.send("run.failed", run_id=harness.start_run(), error="No")
    owed = "SELECT count(*) FROM push_notices WHERE route_id = $1"
    until(lambda: server.sql(owed, phone.id)[0][0] == 14)
    assert phone.last_delivery is None
    phone.answering.set()
    until_quiet(server)
    [summary] = phone.messages[1:]
    assert (summary["kind"], summary["title"]) == ("summary", "12 new asks and 1 failed run")
    assert (summary["url"], summary["decidable"]) == ("/", False)


def test_the_sweep_keeps_only_notices_of_open_asks(server, person, harness, phone):
    answered, still_open = (harness.ask()["approval_id"] for _ in range(2))
    harness.send("run.failed", run_id=harness.start_run(), error="No")
    until_quiet(server)
    person.decide(answered)

    async def sweep():
        async with open_database(server.database_url) as database:
            await Outbox(database).sweep(server.now() - timedelta(days=1))

    trio.run(sweep)
    assert [row[0] for row in server.sql("SELECT subject_id FROM push_notices")] == [still_open]


def test_a_killed_nodes_pushes_are_sent_once_by_the_nodes_that_remain(
    database_url, service, tmp_path
):
    def node(name):
        return ThreadServer(database_url, tmp_path / name, push_hosts=(service.host,))

    with ProcessServer(tmp_path / "doomed", database_url, f"--push-host={service.host}") as doomed:
        with node("founder") as founder:
            owner = founder.owner.on(doomed)
        harness, key = owner.register(), owner.get("/push")["vapid_public_key"]
        phone = Browser(service).subscribe(owner)
        phone.answering.clear()
        in_flight = harness.ask()["approval_id"]
        phone.wait_for()
        unsent = harness.ask()["approval_id"]
        doomed.kill()
    assert phone.secret not in doomed.log.read_text()

    phone.answering.set()
    with node("one") as one, node("two") as two:
        one.clock_ahead = two.clock_ahead = LEASE.total_seconds()
        last = harness.on(two).ask()["approval_id"]
        phone.wait_for(4)
        until_quiet(one)
        assert phone.ids == [in_flight, in_flight, unsent, last]
        assert {each.owner.get("/push")["vapid_public_key"] for each in (one, two)} == {key}


def test_a_restored_backup_keeps_the_key_and_sends_what_was_owed(
    server, service, postgres, person, harness, phone, tmp_path
):
    phone.status, phone.headers = 503, {"Retry-After": "100"}
    approval_id = harness.ask()["approval_id"]
    until(lambda: phone.last_delivery)
    until_quiet(server)
    phone.status, restored_url, file = 201, postgres.new_database(), io.BytesIO()

    async def copy():
        async with open_database(server.database_url) as database:
            await back_up(database, file, lambda *_: None)
        file.seek(0)
        async with open_database(restored_url) as database:
            await Archive.open(file).restore(database, lambda *_: None)

    trio.run(copy)
    restored = ThreadServer(restored_url, tmp_path / "home", push_hosts=(service.host,))
    restored.clock_ahead = server.clock_ahead + 100
    with restored:
        assert phone.wait_for(2)["id"] == approval_id
    assert (
        len({request.headers["Authorization"].split("k=")[-1] for request in phone.requests}) == 1
    )
