"""GET /v1/events: paging, filters and the long poll."""

import pytest

from chips.live.fanout import EVERYTHING
from chips.store.lists import Lists
from tests.support.callers import in_background


@pytest.fixture
def harness(chips):
    return chips.owner.register()


def say(harness, *texts):
    return [harness.send("message.post", text=text)["seq"] for text in texts]


def pages(harness, **query):
    cursor = 0
    while cursor is not None:
        page = harness.get("/events", since=cursor, type="message.post", **query)
        yield [event["seq"] for event in page["events"]]
        cursor = page["next_cursor"]


def test_pages_follow_on_and_the_last_has_no_cursor(harness):
    seqs = say(harness, *"abcd")
    assert list(pages(harness, limit=2)) == [seqs[:2], seqs[2:]]
    assert list(pages(harness, limit=3)) == [seqs[:3], seqs[3:]]
    assert list(pages(harness, last=3)) == [seqs[1:]]


def test_a_page_of_large_events_is_cut_by_size_and_loses_none(harness):
    seqs = say(harness, *["x" * 2_500_000] * 3)
    assert list(pages(harness)) == [seqs[:2], seqs[2:]]


def test_a_list_gives_the_seq_from_which_the_log_continues(harness):
    harness.ask()
    head_seq = harness.get("/approvals")["head_seq"]
    later = harness.ask()
    assert [event["id"] for event in harness.events(since=head_seq)] == [later["event_id"]]


def test_a_long_poll_is_woken_only_by_what_its_caller_may_read(fresh):
    harness, stranger = fresh.owner.register(), fresh.owner.register()
    since = harness.get("/events")["head_seq"]
    polling = in_background(harness.get, "/events", since=since, timeout=30)
    fresh.until_parked(1, EVERYTHING)
    say(stranger, "Not yours")
    fresh.owner.set_policy(stranger, 2)
    say(harness, "Yours")
    assert [event["text"] for event in polling.result()["events"]] == ["Yours"]


def test_a_long_poll_that_times_out_says_where_to_go_on_from(chips, harness):
    since = harness.get("/events")["head_seq"]
    [later] = say(chips.owner.register(), "Not yours")
    page = harness.get("/events", since=since, timeout=0.01)
    assert (page["events"], page["next_cursor"]) == ([], None)
    assert page["head_seq"] >= later


def test_approvals_page_newest_first(harness):
    ids = [harness.ask()["approval_id"] for _ in range(3)]
    first = harness.get("/approvals", limit=2)
    rest = harness.get("/approvals", limit=2, cursor=first["next_cursor"])
    assert [each["approval_id"] for each in first["approvals"] + rest["approvals"]] == ids[::-1]
    assert rest["next_cursor"] is None


def test_a_filtered_long_poll_searches_no_stretch_of_the_log_twice(fresh, monkeypatch):
    harness, searched, search = fresh.owner.register(), [], Lists.events

    def counted(lists, *args, **options):
        searched.append(options["until"] - options["since"])
        return search(lists, *args, **options)

    monkeypatch.setattr(Lists, "events", counted)
    run_id = harness.start_run()
    polled = in_background(harness.get, "/events", type="run.pause", timeout=30)
    fresh.until_parked(1, EVERYTHING)
    for _ in range(10):
        harness.start_run()
    paused = fresh.owner.post("/events", {"type": "run.pause", "run_id": run_id})
    assert [event["seq"] for event in polled.result()["events"]] == [paused["seq"]]
    assert (len(searched), sum(searched)) == (2, paused["seq"])
