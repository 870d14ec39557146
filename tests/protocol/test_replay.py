"""Whatever happens, in whatever order, replaying the log gives the stored projections."""

import os
from decimal import Decimal

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from chips.core.catalog import EVENT_TYPES
from chips.core.catalog.row import nothing
from chips.core.ids import new_id
from tests.protocol.team import ANSWERS, question, shell_rule, use
from tests.support.servers import ThreadServer

PROJECTED = [row.cls for row in EVENT_TYPES.values() if row.change is not nothing]

EXAMPLES = int(os.environ.get("CHIPS_TEST_EXAMPLES", 10))

# What is drawn never depends on an answer, so a history repeats although ids are random.
picks = st.integers(0, 11)
likely = st.sampled_from([True, False])  # Hypothesis favours the first.
texts = st.sampled_from(["Plain", "nul \0 half \ud83d 🙂", "long " * 2000])
amounts = st.sampled_from([0, 1, *map(Decimal, ["1.0", "0.00", "0.10", "3E-9", "2E+1"])])
inputs = st.sampled_from([1, True, Decimal("1.0"), 10**30, {"b": 1, "a": 2}, {"a": 2, "b": 1}])
commands = st.sampled_from(["touch a", "git commit", "ls", "rm a", "make", "eval $x"])
rules = st.lists(
    st.sampled_from([shell_rule("deny", "rm"), shell_rule("ask", "make", approvers=["any"])])
    | inputs.map(lambda input: {"match": "pay", "decision": "ask", "when": {"input": input}}),
    max_size=2,
)
answers = st.sampled_from(
    [
        {"scope": "always"},
        {},
        {"scope": "session"},
        {"for_minutes": Decimal("1.5")},
        {"decision": "denied", "scope": "always"},
        {"decision": "edited", "updated_input": {"command": "ls"}},
    ]
)


def recent(things, pick):
    return things[-1 - pick // 3 % len(things)]


class Workspace(RuleBasedStateMachine):
    """Many steps are refused, as they would be in life. A refusal must leave no trace either."""

    def __init__(self, server, logged):
        super().__init__()
        self.server, self.logged = server, logged
        server.start()
        self.owner = server.owner
        self.harnesses, self.people, self.runs = [], [], []
        self.approvals, self.questions = [], []
        self.join("member")

    def note(self, answer, things=None, name=None, harness=None):
        assert answer.status < 500, answer.content
        if things is not None and answer.status == 201:
            things.append((harness, answer[name]))

    @rule(role=st.sampled_from(["member", "admin"]))
    def join(self, role):
        person = self.owner.invite(role)
        harness = self.owner.register()
        self.owner.add(person, harness.space_id)
        self.people.append(person)
        self.harnesses += [person.register(), harness]
        self.start(0, "Begin", None)
        self.ask(0, "touch b", [], 900)
        self.put_question(0, "use_default")

    @rule(pick=picks, goal=texts, key=st.none() | texts)
    def start(self, pick, goal, key):
        harness = recent(self.harnesses, pick)
        opened = harness.post(f"/harnesses/{harness.id}/spaces", {"key": key})
        space_id = opened.json.get("space_id", harness.space_id)
        started = harness.send("run.started", run_id=new_id("run"), space_id=space_id, goal=goal)
        self.note(started, self.runs, "run_id", harness)

    @rule(
        pick=picks,
        action=commands | inputs.map(lambda input: {"kind": "pay", "input": input}),
        approvers=st.sampled_from([[], ["any"]]),
        seconds=st.sampled_from([900, 60, Decimal("0.001")]),
    )
    def ask(self, pick, action, approvers, seconds):
        harness, run_id = recent(self.runs, pick)
        what = {"command" if isinstance(action, str) else "action": action}
        asked = harness.ask(
            run_id, **what, approvers=approvers, expires_in=seconds, fallback="allow"
        )
        self.note(asked, self.approvals, "approval_id", harness)

    @rule(pick=picks, on_no_answer=st.sampled_from(["use_default", "cancel", "continue"]))
    def put_question(self, pick, on_no_answer):
        harness, run_id = recent(self.runs, pick)
        asked = question(harness, run_id, on_no_answer=on_no_answer, timeout_seconds=60)
        self.note(asked, self.questions, "ask_id", harness)

    @rule(pick=picks, answer=answers, hand_on=likely, outcome=likely)
    def decide(self, pick, answer, hand_on, outcome):
        harness, approval_id = recent(self.approvals, pick)
        if hand_on:
            self.note(self.owner.send("approval.routed", approval_id=approval_id, to="any"))
        self.note(self.owner.decide(approval_id, **answer))
        if outcome:
            self.note(harness.send("approval.executed", approval_id=approval_id, outcome="failed"))

    @rule(pick=picks, by_harness=st.booleans())
    def answer(self, pick, by_harness):
        harness, ask_id = recent(self.questions, pick)
        sender = harness if by_harness else self.owner
        self.note(sender.send("question.answered", ask_id=ask_id, answers=ANSWERS))

    @rule(pick=picks, moves=st.lists(st.sampled_from(["pause", "resume", "steer"]), max_size=4))
    def direct(self, pick, moves):
        for move in moves:
            self.note(self.owner.send(f"run.{move}", run_id=recent(self.runs, pick)[1], text="Go"))
            self.ask(pick, "make", [], 900)

    @rule(pick=picks, level=st.integers(0, 3))
    def change_level_during_a_pause(self, pick, level):
        harness, _ = recent(self.runs, pick)
        self.direct(pick, ["pause"])
        self.note(self.owner.set_policy(harness, level))
        self.direct(pick, ["resume"])

    @rule(pick=picks, text=texts, progress=amounts)
    def report(self, pick, text, progress):
        harness, run_id = recent(self.runs, pick)
        self.note(
            harness.send("run.status", run_id=run_id, phase=text, verb_phrase="", progress=progress)
        )
        self.note(harness.send("run.plan", run_id=run_id, plan=[{"step_id": "1", "title": text}]))

    @rule(pick=picks, how=st.sampled_from(["completed", "failed", "cancel"]), usd=amounts)
    def end(self, pick, how, usd):
        harness, run_id = recent(self.runs, pick)
        fields = {"run_id": run_id, "summary": "Done", "error": "Broke", "cost": {"usd": usd}}
        self.note((self.owner if how == "cancel" else harness).send(f"run.{how}", **fields))

    @rule(pick=picks, costs=st.lists(st.none() | amounts, min_size=1, max_size=3))
    def spend(self, pick, costs):
        harness, run_id = recent(self.runs, pick)
        for usd in costs:
            scope, tokens = "step" if pick % 3 else "run", pick % 2 * 1000
            self.note(use(harness, run_id, usd, model="local", scope=scope, input_tokens=tokens))

    @rule(rate=amounts, remove=likely)
    def price(self, rate, remove):
        self.note(self.owner.post("/prices", {"model": "local", "input": rate, "output": 1}))
        if remove:
            self.note(self.owner.delete("/prices/local"))

    @rule(pick=picks, level=st.integers(0, 3), rules=rules, budget=st.none() | amounts)
    def set_policy(self, pick, level, rules, budget):
        harness = recent(self.harnesses, pick)
        space_id = harness.space_id if pick % 2 else None
        self.note(
            self.owner.set_policy(harness, level, *rules, budget_usd=budget, space_id=space_id)
        )

    @rule(pick=picks)
    def clear_policy(self, pick):
        harness = recent(self.harnesses, pick)
        for each in self.owner.get(f"/harnesses/{harness.id}").json.get("standing", [])[:1]:
            self.note(
                self.owner.send("standing.stopped", harness_id=harness.id, standing_id=each["id"])
            )
        self.note(self.owner.send("budget.cleared", harness_id=harness.id))
        self.note(
            self.owner.send("policy.cleared", harness_id=harness.id, space_id=harness.space_id)
        )

    @rule(
        pick=picks,
        change=st.sampled_from(["added", "removed"]),
        role=st.sampled_from(["owner", "guest"]),
    )
    def seat(self, pick, change, role):
        member = recent(self.people if pick % 3 else self.harnesses, pick)
        fields = {
            "space_id": self.harnesses[-1].space_id,
            "participant_id": member.id,
            "role": role,
        }
        self.note(self.owner.send(f"membership.{change}", **fields))

    @rule(pick=picks, role=st.sampled_from(["guest", "admin"]), leaves=likely)
    def change_person(self, pick, role, leaves):
        person = recent(self.people, pick)
        self.note(person.send("presence.updated", away=leaves))
        self.note(self.owner.post(f"/people/{person.id}/role", {"role": role}))
        if leaves:
            self.note(self.owner.delete(f"/people/{person.id}"))

    @rule(pick=picks, retires=st.booleans())
    def rotate_token(self, pick, retires):
        harness = recent(self.harnesses, pick)
        tokens = f"/harnesses/{harness.id}/tokens"
        for old in self.owner.get(tokens).json.get("tokens", []):
            harness.token = self.owner.post(tokens)["token"]
            self.note(self.owner.delete(f"{tokens}/{old['id']}"))
        if retires:
            self.note(self.owner.delete(f"/harnesses/{harness.id}"))
            self.join("member")

    @rule(pick=picks, edits=likely)
    def need_two(self, pick, edits):
        harness, run_id = recent(self.runs, pick)
        terms = {"quorum": 2, "remind_after": 30, "escalate_after": 40, "escalate_to": ["any"]}
        asked = harness.ask(run_id, "TOKEN=abc123 make", approvers=["any"], **terms)
        self.note(asked, self.approvals, "approval_id", harness)
        edit = {"decision": "edited", "updated_input": {"command": "PASSWORD=hunter2 make"}}
        self.decide(0, edit if edits else {}, False, False)

    @rule(pick=picks, level=st.integers(1, 3), rules=rules)
    def administer(self, pick, level, rules):
        owner, name = self.owner, new_id("name")[-8:].lower()
        self.note(
            owner.post("/workspace/policy", {"policy": {"highest_level": level, "rules": rules}})
        )
        self.note(
            owner.post("/groups", {"name": f"g{name}", "add": [recent(self.people, pick).id]})
        )
        self.note(owner.delete(f"/groups/g{name}"))
        self.note(
            owner.delete(f"/auditors/{owner.post('/auditors', {'name': name})['auditor_id']}")
        )
        self.note(owner.send("retention.set", days=level))

    @rule(
        what=st.sampled_from(
            [{"texts": ["touch b"]}, {"texts": ["\0 half "]}, {"older_than_days": 1}]
        )
    )
    def erase(self, what):
        last = self.owner.post("/audit/erasures", what).content.splitlines()[-1]
        assert b"head_hash" in last or b"would stop matching" in last, last

    @rule(seconds=st.sampled_from([61, 86400, 31 * 86400, -30]))
    def move_the_clock(self, seconds):
        self.server.clock_ahead += seconds

    def teardown(self):
        try:
            finding = self.owner.verify()
            assert (finding["ok"], finding["problem"]) == (True, None)
            self.logged.update(name for (name,) in self.server.sql("SELECT type FROM events"))
        finally:
            self.server.stop()


def test_replaying_the_log_always_gives_the_stored_projections(postgres, tmp_path, monkeypatch):
    # Small enough that the appender forgets records and the replay shelves them.
    monkeypatch.setattr("chips.store.memory.MOST_BYTES", 20_000)
    monkeypatch.setattr("chips.store.replay.MOST_RECORDS", 24)
    logged = set()
    run_state_machine_as_test(
        lambda: Workspace(ThreadServer(postgres.new_database(), tmp_path), logged),
        settings=settings(
            max_examples=EXAMPLES, stateful_step_count=40, suppress_health_check=list(HealthCheck)
        ),
    )
    never_reached = {cls.type for cls in PROJECTED} - logged
    assert len(never_reached) < len(PROJECTED) / 4, "the histories are too tame to prove much"
