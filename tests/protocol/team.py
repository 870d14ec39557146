"""One caller of every kind, around one harness and its space."""

from chips.core.ids import new_id

QUESTIONS = [
    {
        "question_id": "target",
        "prompt": "Deploy where?",
        "options": [{"value": "staging"}, {"value": "production"}],
        "allow_free_text": False,
        "default_value": "staging",
    }
]
ANSWERS = [{"question_id": "target", "values": ["production"]}]


class Team:
    """`keeper` is a plain member of the workspace who owns the harness and the space.

    `member`, `guest` and the harness `neighbour` are in the space too. `outsider`, `admin` and the
    outsider's harness `stranger` are not.
    """

    def __init__(self, server, push_service=None):
        owner = server.owner
        self.push_service = push_service
        self.nobody = server.nobody
        self.keeper = owner.invite(name="Keeper")
        self.outsider = owner.invite(name="Outsider")
        self.admin = owner.invite("admin", "Admin")
        self.harness = self.keeper.register()
        self.space_id = self.harness.space_id
        self.member = self.keeper.add(owner.invite(name="Member"), self.space_id)
        self.guest = self.keeper.add(owner.invite("guest", "Guest"), self.space_id)
        self.neighbour = self.new_harness()
        self.stranger = self.outsider.register()
        self.revoked_token = self.new_harness()
        tokens = f"/harnesses/{self.revoked_token.id}/tokens"
        self.keeper.delete(f"{tokens}/{self.keeper.get(tokens)['tokens'][0]['id']}")
        self.revoked_device = self.keeper.another_device()
        self.keeper.delete(f"/devices/{self.revoked_device.device_id}")

    def new_harness(self):
        return self.keeper.register(space_id=self.space_id)


def question(harness, run_id=None, **fields):
    fields = {"ask_id": new_id("qst"), "run_id": run_id, "questions": QUESTIONS} | fields
    return harness.send("question.ask", **fields)


def answer(person, ask_id, answers=ANSWERS):
    return person.post(f"/questions/{ask_id}/answer", {"answers": answers})


def new_space(person, *members, title=None):
    space_id = new_id("spc")
    assert person.send("space.created", space_id=space_id, kind="group", title=title).status == 201
    for member in members:
        person.add(member, space_id)
    return space_id


def shell_rule(decision, *prefixes, **fields):
    when = {"starts_with": prefixes}
    return {"match": "shell.exec", "decision": decision, "when": when, **fields}


def use(harness, run_id=None, usd=None, **fields):
    cost = None if usd is None else {"usd": usd}
    fields = {"scope": "step", "model": "no-such-model", "cost": cost} | fields
    return harness.send("usage", run_id=run_id, **fields)


def issue_paths(refused):
    assert refused.refusal == (422, "invalid_event"), refused.content
    return [issue["path"] for issue in refused.json["error"]["issues"]]
