"""`Run` in blocking code. `test_loops.py` has what differs under asyncio and Trio."""

import pytest

from chips.client import Denied, Expired, Failure, Refused, Run, Stopped, Unreachable
from chips.client.answers import approval_from
from chips.client.leases import leases
from tests.client.desks import Desk
from tests.hooks.bad_servers import BEHAVIOURS, server_that
from tests.support.callers import in_background
from tests.support.servers import until


@pytest.fixture
def run(desk):
    with Run("Settle a complaint") as run:
        yield run


def test_a_run_shows_its_steps_its_cost_and_how_it_ended(desk, monkeypatch):
    monkeypatch.delenv("CHIPS_SPACE_ID")
    with Run("Settle a complaint") as run:
        with run.step("Read the order"):
            run.usage("my-model", input_tokens=100, output_tokens=10, usd=0.25)
        with pytest.raises(KeyError), run.step("Find the customer"):
            raise KeyError("nobody")
        run.summary = "Refunded"
    with pytest.raises(ZeroDivisionError), Run("Divide"):
        _ = 1 / 0
    failed, done = desk.listed("runs")
    assert (done["state"], done["summary"], done["cost_usd"]) == ("done", "Refunded", 0.25)
    assert failed["state"] == "failed"
    steps = [(step["status"], step.get("error")) for step in desk.events("step.log")]
    assert steps[1::2] == [("done", None), ("failed", "KeyError: 'nobody'")]


def test_a_yes_returns_and_its_outcome_is_recorded(desk, run):
    desk.will(reason="Fine")
    yes = run.ask("refund", {"usd": 5}, question="Refund?", details="Order 7", money_usd=5)
    assert (yes.input, yes.edited, yes.by, yes.reason) == ({"usd": 5}, False, "Owner", "Fine")
    run.report(yes)
    [card] = desk.listed()
    assert (card["outcome"], card["preview"]["body"]) == ("executed", "Order 7")


def test_only_an_ask_that_says_so_can_be_edited(desk, run):
    asking = in_background(run.ask, "refund", {"usd": 5})
    assert desk.decide("edited", updated_input={"usd": 4}).status == 422
    desk.decide()
    asking.result()
    desk.will_edit(usd=4)
    assert run.ask("refund", {"usd": 5}, editable=True).input == {"usd": 4}


def test_a_denial_an_expiry_and_a_stop_are_told_apart(desk, run):
    desk.will("denied", reason="Too much")
    with pytest.raises(Denied, match="Denied by Owner: Too much"):
        run.ask("refund")
    with pytest.raises(Expired):
        run.ask("refund", expires_in=0.05)
    in_background(lambda: desk.card() and desk.owner.send("run.cancel", run_id=run.id))
    for _ in range(2):
        with pytest.raises(Stopped):
            run.ask("refund")
    run.usage("my-model", usd=1)
    assert desk.listed("runs")[0]["cost_usd"] == 1


def test_an_ask_that_its_owner_dismisses_does_not_stop_the_run(desk, run):
    in_background(lambda: desk.owner.delete(f"/approvals/{desk.card()['approval_id']}"))
    with pytest.raises(Denied) as denial:
        run.ask("refund")
    assert not isinstance(denial.value, Stopped)


def test_a_quorum_s_yes_names_all_who_agreed(desk, run):
    reviewer = desk.owner.add(desk.owner.invite(name="Second reviewer"), desk.harness.space_id)
    asking = in_background(run.ask, "refund", approvers=["any"], quorum=2)
    reviewer.decide(desk.decide()["approval_id"])
    assert asking.result().by == "Owner, Second reviewer"


def test_the_harness_s_own_yes_is_none(desk, run):
    asking = in_background(run.ask, "refund")
    own = {"approval_id": desk.card()["approval_id"], "decision": "approved"}
    assert desk.harness.send("approval.resolved", **own).status == 201
    with pytest.raises(Denied, match="own token"):
        asking.result()


@pytest.mark.parametrize(
    "answer",
    [
        {"resolution": "approved"},
        {"resolution": "approved", "decided_by": "rule"},
        {"resolution": "expired", "decided_by": "expiry", "fallback": "allow"},
        {"resolution": "edited", "decided_by": "person"},
        {"resolution": "granted", "decided_by": "person"},
        {
            "resolution": "edited",
            "decided_by": "person",
            "updated_input": "\u2039password:abcdefghijklmnop\u203a",
        },
    ],
)
def test_nothing_else_passes_for_a_person_s_yes(answer):
    request = {"approval_id": "", "action": {"input": 1}, "editable": True, "person_only": True}
    with pytest.raises(Failure):
        approval_from(answer | {"resolved_by_name": "Owner"}, request)


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_there_is_no_yes_from_a_server_that(behaviour, desk, monkeypatch):
    with server_that(BEHAVIOURS[behaviour]) as url:
        monkeypatch.setenv("CHIPS_URL", url)
        monkeypatch.setenv("CHIPS_PATIENCE", "0.05")
        with pytest.raises(Unreachable), Run("Settle a complaint") as run:
            run.ask("refund")


def test_a_mistake_in_an_ask_is_named(desk, run, monkeypatch):
    with pytest.raises(TypeError, match="people_only"):
        run.ask("refund", people_only=True)
    with pytest.raises(TypeError, match="a list"):
        run.ask("refund", approvers="any")
    with pytest.raises(Refused, match="risk"):
        run.ask("refund", risk=["scary"])
    for name in desk.variables:
        monkeypatch.delenv(name)
    with pytest.raises(Failure, match="chips connect custom"):
        Run("Settle a complaint")


def test_a_key_is_the_same_ask_in_any_run_and_never_another_action_s(desk, run):
    desk.will()
    first = run.ask("refund", {"usd": 5}, key="node-1")
    with Run("The same work, replayed") as again:
        assert again.ask("refund", {"usd": 5}, key="node-1") == first
        with pytest.raises(Refused, match="another action"):
            again.ask("refund", {"usd": 500}, key="node-1")
        desk.owner.send("run.cancel", run_id=again.id)
        with pytest.raises(Stopped):
            again.ask("refund", {"usd": 5}, key="node-1")
    assert len(desk.listed()) == 1


def test_a_replay_of_a_withdrawn_ask_asks_again(desk, run):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.ask("refund", key="node-1", on_wait=interrupt)
    assert not desk.pending()
    desk.will()
    assert run.ask("refund", key="node-1") == run.ask("refund", key="node-1")
    assert len(desk.listed()) == 2


def test_a_replay_asks_again_when_the_first_asker_is_given_up_on(desk, run):
    with Run("The first try") as first:
        asking = in_background(first.ask, "refund", key="node-1")
        desk.card()

        def give_up(_):
            if len(desk.listed()) == 1:
                desk.harness.send("run.failed", run_id=first.id, error="Killed", agent_gone=True)
            else:
                desk.decide()

        assert run.ask("refund", key="node-1", on_wait=give_up).by == "Owner"
        with pytest.raises(Refused, match="ended"):
            first.ask("refund")
        asking.exception()


def test_a_run_holds_a_lease_and_renews_it(desk, monkeypatch):
    monkeypatch.setattr("chips.client.leases._SECONDS_BETWEEN_LOOKS", 0.01)
    monkeypatch.setattr("chips.client.runs.leases", type(leases)())
    with Run("Think for hours") as run:
        [alive] = until(lambda: desk.events("run.alive"))
    assert (alive["run_id"], alive["lease_seconds"]) == (run.id, 900)
    assert desk.events("run.started")[0]["lease_seconds"] == 900


def test_the_end_of_a_run_withdraws_what_its_threads_still_ask(desk):
    with Run("Settle a complaint") as run:
        asking = in_background(run.ask, "refund")
        desk.card()
    assert not desk.pending()
    with pytest.raises(Denied):
        asking.result()


def test_a_question_returns_only_a_person_s_answer(desk, run):
    def ask():
        return run.question(
            "Where?", ["staging", "live"], several=True, free_text=True, key="where"
        )

    asking = in_background(ask)
    [card] = until(lambda: desk.pending("questions"))
    answer = {"question_id": "question", "values": ["staging"], "free_text": "for now"}
    desk.owner.send("question.answered", ask_id=card["ask_id"], answers=[answer])
    assert asking.result().choices == ("staging",)
    assert str(ask()) == "staging, for now"
    with pytest.raises(Expired):
        run.question("And then?", key="where", expires_in=0.05)


def test_a_steer_is_heard_once(desk, run):
    desk.owner.send("run.steer", run_id=run.id, text="Use staging")
    assert (run.steers(), run.steers()) == (["Use staging"], [])
    assert len(desk.events("steer.delivered")) == 1


def test_asks_and_reports_outlast_a_restart(fresh, monkeypatch):
    desk = Desk(fresh, monkeypatch)
    with Run("Settle a complaint") as run:
        asking = in_background(run.ask, "refund")
        desk.card()
        fresh.stop()
        run.usage("my-model", usd=2)
        fresh.start()
        desk.decide()
        assert asking.result().by == "Owner"
    assert desk.listed("runs")[0]["cost_usd"] == 2
