"""Answers that also cover later asks, and policy that holds in one space."""

import pytest

from tests.protocol.team import issue_paths, new_space, shell_rule

COMMIT = "git commit -m one"


def resolution(harness, *arguments, **fields):
    return harness.ask(*arguments, **fields)["resolution"]


def standing(harness):
    return harness.get(f"/harnesses/{harness.id}")["standing"]


def test_always_leaves_the_rule_that_the_card_showed_for_that_harness_in_that_space(team, harness):
    asked = harness.ask(harness.start_run(), COMMIT)
    team.keeper.decide(asked["approval_id"], scope="always")
    [left] = standing(harness)
    assert (
        left["rules"]
        == asked["rules"]
        == [shell_rule("allow") | {"when": {"starts_with": ["git commit"]}}]
    )

    assert harness.ask(harness.start_run(), "git commit -m two")["decided_by"] == "standing"
    assert resolution(harness, command="git push") is None
    assert resolution(harness, command=f"{COMMIT} && touch notes") is None
    assert resolution(harness, command=COMMIT, space_id=new_space(team.keeper, harness)) is None
    assert resolution(team.neighbour, command=COMMIT) is None

    team.keeper.send("standing.stopped", harness_id=harness.id, standing_id=left["id"])
    assert resolution(harness, command=COMMIT) is None


def test_session_holds_for_the_rest_of_that_run(team, harness):
    run_id = harness.start_run()
    team.keeper.decide(harness.ask(run_id, COMMIT)["approval_id"], scope="session")
    assert resolution(harness, run_id, COMMIT) == "approved"
    assert resolution(harness, harness.start_run(), COMMIT) is None
    assert resolution(harness, None, COMMIT) is None
    harness.send("run.completed", run_id=run_id, summary="Done")
    assert standing(harness) == []


def test_a_span_that_would_keep_no_rule_is_not_offered_and_is_refused(team, harness):
    ended = harness.start_run()
    late = harness.ask(ended)
    harness.send("run.completed", run_id=ended, summary="Done")
    for asked, spans, refused in [
        (harness.ask(harness.start_run()), ["session", "minutes", "always"], None),
        (harness.ask(), ["minutes", "always"], "session"),
        (late, ["minutes", "always"], "session"),
        (harness.ask(action={"kind": "pay", "money_usd": 5}), [], "always"),
    ]:
        path = f"/approvals/{asked['approval_id']}"
        assert team.keeper.get(path)["spans"] == spans
        assert team.member.get(path)["spans"] == []
        if refused:
            assert team.keeper.decide(asked["approval_id"], scope=refused).status == 422
            assert harness.get(path)["state"] == "pending"
    assert standing(harness) == []


def test_for_minutes_lapses(fresh):
    harness = fresh.owner.register()
    fresh.owner.decide(harness.ask()["approval_id"], for_minutes=60)
    fresh.clock_ahead = 59 * 60
    assert resolution(harness) == "approved"
    fresh.clock_ahead = 60 * 60
    assert (resolution(harness), standing(harness)) == (None, [])


def test_what_matters_is_covered_only_exactly(team, harness):
    team.keeper.decide(harness.ask(command="rm old")["approval_id"], scope="always")
    assert resolution(harness, command="rm old") == "approved"
    assert resolution(harness, command="rm new") is None


def test_an_edit_cannot_be_remembered(team, harness):
    edit = {"decision": "edited", "updated_input": {"command": "touch other"}}
    assert team.keeper.decide(harness.ask()["approval_id"], **edit, scope="always").status == 422


@pytest.mark.parametrize("level", [0, 1])
def test_a_standing_no_denies_on_the_spot(team, harness, level):
    action = {"kind": "Bash", "input": {"command": COMMIT}}
    team.keeper.set_policy(harness, level)
    team.keeper.decide(harness.ask(action=action)["approval_id"], "denied", scope="always")
    team.keeper.set_policy(harness, 3)
    assert resolution(harness, action=action) == "denied"
    assert resolution(harness, command="touch notes") == "approved"


def test_a_standing_no_never_quotes_a_large_input(team, harness):
    action = {"kind": "pay", "money_usd": 5, "input": "x" * 20_000}
    team.keeper.decide(harness.ask(action=action)["approval_id"], "denied", scope="always")
    assert standing(harness) == []


def test_a_pause_or_a_deny_rule_beats_a_standing_yes(team, harness):
    run_id = harness.start_run()
    team.keeper.decide(harness.ask(run_id)["approval_id"], scope="always")
    team.keeper.send("run.pause", run_id=run_id)
    assert resolution(harness, run_id) is None
    team.keeper.set_policy(harness, 1, shell_rule("deny", "touch"))
    assert resolution(harness) == "denied"


@pytest.mark.parametrize("fields", [{"scope": "session"}, {"scope": "always"}, {"for_minutes": 5}])
def test_an_approver_who_does_not_govern_the_harness_answers_only_once(team, harness, fields):
    approval_id = harness.ask(harness.start_run(), approvers=["any"])["approval_id"]
    assert team.member.decide(approval_id, **fields).refusal == (403, "forbidden")
    assert team.member.decide(approval_id).status == 201


def test_a_spaces_policy_sets_the_level_there_and_adds_to_the_harnesss_rules(team, harness):
    there = new_space(team.keeper, harness)
    team.keeper.set_policy(harness, 1, shell_rule("deny", "mkdir"))
    team.keeper.set_policy(harness, 2, shell_rule("deny", "ls"), space_id=there)

    def resolutions(space_id):
        commands = ("touch a", "mkdir a", "ls")
        return [resolution(harness, None, command, space_id=space_id) for command in commands]

    assert resolutions(there) == ["approved", "denied", "denied"]
    assert resolutions(team.space_id) == [None, "denied", "approved"]
    team.keeper.send("policy.cleared", harness_id=harness.id, space_id=there)
    assert resolutions(there) == [None, "denied", "approved"]


def test_a_neighbour_sees_only_the_policy_of_shared_spaces_and_no_tokens(team, harness):
    private = new_space(team.keeper, harness)
    team.keeper.set_policy(harness, 0, space_id=private)
    team.keeper.set_policy(harness, 2, space_id=team.space_id)
    seen = team.guest.get(f"/harnesses/{harness.id}")
    assert (list(seen["spaces"]), seen["tokens"]) == ([team.space_id], [])


def test_explain_gives_the_verdict_that_an_ask_would_get_and_logs_nothing(team, harness):
    team.keeper.set_policy(harness, 2, shell_rule("deny", "rm"))
    head = harness.get("/me")["head_seq"]
    action = {"kind": "shell.exec", "input": {"command": "ls && rm notes"}}
    explained = team.keeper.post("/policy/explain", {"harness_id": harness.id, "action": action})
    assert team.keeper.events(since=head) == []
    assert (explained["decision"], explained["reason"]) == (
        "deny",
        harness.ask(action=action)["reason"],
    )


@pytest.mark.parametrize(("width", "next_push"), [(None, "approved"), ("exact", None)])
def test_the_width_says_how_much_is_remembered(team, harness, width, next_push):
    asked = harness.ask(command="git push origin main")
    team.keeper.decide(asked["approval_id"], scope="always", width=width)
    assert resolution(harness, command="git push origin main") == "approved"
    assert resolution(harness, command="git push origin next") == next_push
    assert resolution(harness, command="git push --force origin main") is None


def test_a_width_that_was_not_offered_is_refused(team, harness):
    asked = harness.ask(command="git push --force", risk=["destructive"])
    assert issue_paths(team.keeper.decide(asked["approval_id"], scope="always", width="tool"))


def test_waiting_asks_that_a_standing_answer_covers_are_settled(team, harness):
    commands = COMMIT, "git commit -m two", f"git commit -m {'x' * 10_000}", "git push"
    first, *others = [harness.ask(command=each)["approval_id"] for each in commands]
    team.keeper.decide(first, scope="always")
    assert [harness.wait(each, 0)["decided_by"] for each in others] == ["standing"] * 2 + [None]


def test_a_new_rule_settles_waiting_asks_or_demands_more_of_them(team, harness):
    waiting = [harness.ask(command=f"{each} a")["approval_id"] for each in ("touch", "rm", "make")]
    two = shell_rule("ask", "make", quorum=2)
    team.keeper.set_policy(harness, 1, shell_rule("allow", "touch"), shell_rule("deny", "rm"), two)
    assert [harness.wait(each, 0)["resolution"] for each in waiting] == ["approved", "denied", None]
    assert team.keeper.decide(waiting[2])["resolution"] is None


def test_a_standing_answer_rewrites_only_a_page_of_the_others(chips, team, harness):
    commands = [f"rm {'x' * 900}{number}" for number in range(40)]
    for command in commands:
        asked = harness.ask(command=command)["approval_id"]
        seq = team.keeper.decide(asked, scope="always", width="exact")["seq"]
    written = "SELECT sum(length(body)) FROM records WHERE version = $1 AND kind <> 'approval'"
    assert chips.sql(written, seq)[0][0] < 12_000
    assert [each["rules"][0]["when"]["command"] for each in standing(harness)] == commands
    assert {resolution(harness, command=each) for each in commands[::13]} == {"approved"}


def test_a_standing_denial_that_an_admin_left_is_not_the_members_to_end(team):
    harness = team.keeper.register()
    team.keeper.add(team.admin, harness.space_id)
    team.admin.decide(harness.ask()["approval_id"], "denied", scope="always")
    stop = {"harness_id": harness.id, "standing_id": standing(harness)[0]["id"]}
    assert team.keeper.send("standing.stopped", **stop).status == 403
    assert team.admin.send("standing.stopped", **stop).status == 201
