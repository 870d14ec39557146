"""Makes what a sample needs on demand, and checks answers against the OpenAPI document."""

import json
import re
from functools import cache, cached_property

import jsonschema_rs

from chips.api.openapi import document, template
from chips.api.table import all_routes
from chips.core.ids import new_id
from chips.core.wire import dumps
from tests.protocol.samples import BODIES, EVENTS, PRICE
from tests.protocol.team import question
from tests.push.receivers import Browser, Receiver

BY_NAME = {f"{route.method} {template(route)}": route for route in all_routes()}


class Scene:
    def __init__(self, team, harness=None):
        self.team, self.space_id = team, team.space_id
        self.harness = harness or team.harness
        self.harness_id = self.harness.id

    def caller(self, name):
        return self.harness if name == "harness" else getattr(self.team, name)

    @cached_property
    def run_id(self):
        return self.harness.start_run()

    @cached_property
    def paused_run_id(self):
        self.team.keeper.send("run.pause", run_id=self.run_id)
        return self.run_id

    @cached_property
    def stopped_run_id(self):
        self.team.keeper.send("run.cancel", run_id=self.run_id)
        return self.run_id

    @cached_property
    def approval_id(self):
        return self.harness.ask()["approval_id"]

    @cached_property
    def ask_id(self):
        return question(self.harness)["ask_id"]

    @cached_property
    def standing_id(self):
        approval_id = self.harness.ask(action={"kind": new_id("kind")})["approval_id"]
        return self.team.keeper.decide(approval_id, scope="always")["event_id"]

    @cached_property
    def token_id(self):
        return self.team.keeper.post(f"/harnesses/{self.harness_id}/tokens")["token_id"]

    @cached_property
    def device_id(self):
        return self.team.keeper.another_device().device_id

    @cached_property
    def person_id(self):
        return self.team.admin.post("/invites", {"name": new_id("person")})["participant_id"]

    person = property(lambda self: self.person_id)

    @cached_property
    def group_name(self):
        return new_id("group").lower()

    @cached_property
    def group(self):
        self.team.admin.post("/groups", {"name": self.group_name, "add": [self.person_id]})
        return self.group_name

    @cached_property
    def auditor_id(self):
        return self.team.admin.post("/auditors", {"name": new_id("siem")})["auditor_id"]

    @cached_property
    def member_id(self):
        self.team.keeper.send(
            "membership.added", space_id=self.space_id, participant_id=self.person_id
        )
        return self.person_id

    @cached_property
    def model(self):
        model = f"local/{new_id('model')}"
        self.team.admin.post("/prices", {"model": model, **PRICE})
        return model

    @cached_property
    def subscription(self):
        return Browser(self.team.push_service).subscription

    @cached_property
    def topic_url(self):
        return Receiver(self.team.push_service).url

    @cached_property
    def route_id(self):
        return Receiver(self.team.push_service).add_for(self.team.keeper, "ntfy").id

    @cached_property
    def code(self):
        return self.team.keeper.post("/pairing-codes")["code"]

    def fill(self, value):
        """The string `{name}` becomes that thing of the scene's, and `{new:apr}` a new id."""
        if isinstance(value, dict):
            return {name: self.fill(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.fill(item) for item in value]
        if isinstance(value, str) and (blank := re.fullmatch(r"\{(new:)?(\w+)\}", value)):
            return new_id(blank[2]) if blank[1] else getattr(self, blank[2])
        return value

    def request(self, name):
        """The method, target and body of a request to a route."""
        method, path = name.split()
        queries = {"wait": "?timeout=0", "suggestions": f"?harness_id={self.harness_id}"}
        target = "/".join(map(self.fill, path.split("/"))) + queries.get(path.split("/")[-1], "")
        has_body = BY_NAME[name].body is not None
        return method, target, dumps(self.fill(BODIES.get(name, {}))).encode() if has_body else b""

    def event(self, type):
        return {"type": type, **self.fill(EVENTS[type])}


@cache
def openapi():
    return json.loads(dumps(document(all_routes())))


@cache
def _validator(name, status):
    described, (method, path) = openapi(), name.split()
    response = described["paths"][path][method.lower()]["responses"][str(status)]
    if "$ref" in response:
        response = described["components"]["responses"][str(status)]
    schema = response["content"].get("application/json", {}).get("schema")
    return schema and jsonschema_rs.Draft202012Validator(
        schema | {"components": described["components"]}
    )


def assert_described(name, answer):
    """The route's OpenAPI entry has the answer's status, and a schema that the answer fits."""
    if validator := _validator(name, answer.status):
        validator.validate(json.loads(answer.content))
