from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal, NotRequired, TypedDict

import jsonschema_rs
import pytest
from pydantic import BaseModel, Field, SecretStr

from chips.client import AlreadyRan, Denied, Expired, Failure, Refused, Run, Stopped, gate
from chips.client.shapes import Shapes, as_json
from chips.client.values import decode
from tests.support.callers import in_background


@pytest.fixture
def ran():
    return []


@pytest.fixture
def refund(ran):
    def refund(order: str, usd: Decimal = Decimal(5)):
        """Pay a customer back."""
        ran.append((order, usd))
        return "Refunded"

    return refund


def test_a_function_runs_only_after_a_yes(desk, refund, ran):
    with Run("Settle a complaint") as run:
        calling = in_background(gate(refund, run=run), "A-17")
        card = desk.card()
        assert (card["action"]["kind"], card["run_id"]) == ("tool.refund.call", run.id)
        assert (card["action"]["input"], ran) == ({"order": "A-17", "usd": 5}, [])
        desk.decide()
        assert (calling.result(), ran) == ("Refunded", [("A-17", 5)])
    assert desk.listed()[0]["outcome"] == "executed"


def test_an_edit_that_does_not_fit_is_refused_and_one_that_does_runs(desk, refund, ran):
    calling = in_background(gate(refund), "A-17")
    assert desk.decide("edited", updated_input={"order": "A-17", "usd": "five"}).status == 422
    exact = Decimal("0.1234567890123456789012")
    desk.decide("edited", updated_input={"order": "A-17", "usd": exact})
    calling.result()
    assert ran == [("A-17", exact)]


def test_an_edit_that_a_looser_schema_let_through_never_reaches_the_function(desk, refund, ran):
    desk.will_edit(order="A-17", usd="five")
    with pytest.raises(Failure, match="edit of usd"):
        gate(refund, input_schema={})("A-17")
    assert (ran, desk.listed()[0]["outcome"]) == ([], "skipped")


def test_a_secret_reaches_the_function_through_an_edit(desk, ran):
    @gate
    def deploy(token: str, target: str):
        ran.append((token, target))

    token = "ghp_" + "aB3dE6gH9" * 4
    calling = in_background(deploy, token, "production")
    shown = desk.card()["action"]["input"]
    assert token not in shown["token"]
    desk.decide("edited", updated_input=shown | {"target": "staging"})
    calling.result()
    assert ran == [(token, "staging")]


def test_a_no_is_raised_or_given_to_the_agent_but_a_stop_is_always_raised(desk, refund, ran):
    desk.owner.set_policy(desk.harness, 1, {"match": "*", "decision": "deny", "reason": "Closed"})
    with Run("Settle a complaint") as run:
        with pytest.raises(Denied, match="Closed"):
            gate(refund)("A-17")
        assert "Closed" in gate(refund, otherwise=str)("A-17")
        desk.owner.send("run.cancel", run_id=run.id)
        with pytest.raises(Stopped):
            gate(refund, otherwise=str)("A-17")
    assert ran == []


def test_the_function_s_own_error_is_reported_and_raised(desk):
    @gate(otherwise=str)
    def refund():
        raise Failure("No such order")

    desk.allow_everything()
    with pytest.raises(Failure):
        refund()
    assert desk.listed()[0]["outcome_detail"] == "Failure: No such order"


def test_one_yes_runs_a_keyed_call_once(desk, refund, ran):
    gated = gate(refund, key=lambda order, **_: f"refund-{order}")
    desk.will()
    gated("A-17")
    with pytest.raises(AlreadyRan):
        gated("A-17")
    assert len(ran) == 1


def test_a_keyed_call_does_not_run_beside_itself_but_does_after_a_failure(desk, ran):
    @gate(key=lambda: "refund")
    def refund():
        ran.append("refund")
        if len(ran) == 1:
            with pytest.raises(AlreadyRan):
                in_background(refund).result()
            raise ConnectionError

    desk.will()
    with pytest.raises(ConnectionError):
        refund()
    refund()
    assert (len(ran), desk.listed()[0]["outcome"]) == (2, "executed")


def test_a_key_s_yes_does_not_cover_another_secret(desk):
    desk.will()
    with Run("Deploy") as run:
        run.ask("deploy", {"token": "ghp_" + "aB3dE6gH9" * 4}, key="deploy")
        with pytest.raises(Refused, match="another action"):
            run.ask("deploy", {"token": "ghp_" + "zY8xW5vU2" * 4}, key="deploy")


def test_a_replay_of_an_edit_never_runs_with_a_mask(desk, ran):
    @gate(key=lambda **_: "deploy")
    def deploy(token: str, target: str):
        ran.append(token)
        raise ConnectionError

    token = "ghp_" + "aB3dE6gH9" * 4
    calling = in_background(deploy, token, "production")
    desk.decide("edited", updated_input=desk.card()["action"]["input"] | {"target": "staging"})
    with pytest.raises(ConnectionError):
        calling.result()
    with pytest.raises((ConnectionError, Expired)):
        deploy(token, "production")
    assert set(ran) == {token}


def test_an_argument_that_changes_under_its_card_does_not_run(desk, ran):
    names = ["draft.txt"]
    calling = in_background(gate(lambda names: ran.append(names)), names)
    desk.card()
    names.append("everything")
    desk.decide()
    with pytest.raises(Failure, match="changed while"):
        calling.result()
    assert ran == []


def test_every_kind_of_parameter_is_shown_or_hidden_on_purpose(desk):
    class Shop:
        @gate(hide=["database"])
        def tag(self, database, /, *paths: Path, note=..., **labels: "Unseen"):  # noqa: F821
            return self, database, paths, note, labels

    shop, database = Shop(), object()
    desk.will_edit(paths=["b"], labels={"size": 2})
    assert shop.tag(database, Path("a"), size=1) == (shop, database, (Path("b"),), ..., {"size": 2})
    with pytest.raises(TypeError, match=r"hide=\['note'\]"):
        shop.tag(database, note=object())


def test_a_model_s_unseen_fields_are_not_lost_to_an_edit(desk, ran):
    class Login(BaseModel):
        user: str
        code: SecretStr

    calling = in_background(gate(lambda login: ran.append(login)), Login(user="a", code="1234"))
    login = desk.card()["action"]["input"]["login"]
    desk.decide("edited", updated_input={"login": login | {"user": "b"}})
    with pytest.raises(Failure, match="no card shows"):
        calling.result()
    assert ran == []


def test_what_cannot_be_gated_is_refused_at_once(refund):
    for mistake in (
        lambda: gate(lambda: (yield)),
        lambda: gate("refund"),
        lambda: gate(refund, hide="order"),
        lambda: gate(person=True),
    ):
        with pytest.raises(TypeError):
            mistake()


class Size(Enum):
    SMALL = "s"


@dataclass
class Line:
    usd: float
    due: date


class Note(TypedDict):
    text: str
    urgent: NotRequired[bool]


class Parcel(BaseModel):
    size: Size


@pytest.mark.parametrize(
    ("annotation", "good", "value", "bad"),
    [
        (int, "5.0", 5, "true"),
        (int, "5", 5, "5.5"),
        (float, "5", 5.0, '"5"'),
        (str | None, "null", None, "5"),
        (Literal["a", 1], "1", 1, "true"),
        (Size, '"s"', Size.SMALL, '"xl"'),
        (set[int], "[1]", {1}, '["1"]'),
        (list[str], '["a"]', ["a"], '"a"'),
        (tuple[int, str], '[1,"a"]', (1, "a"), "[1]"),
        (dict[str, Decimal], '{"a":0.5}', {"a": Decimal("0.5")}, '{"a":null}'),
        (Line, '{"usd":1.5,"due":"2027-01-02"}', Line(1.5, date(2027, 1, 2)), '{"usd":1}'),
        (Note, '{"text":"a"}', {"text": "a"}, '{"text":"a","other":1}'),
        (list[Parcel], '[{"size":"s"}]', [Parcel(size=Size.SMALL)], '[{"size":"xl"}]'),
    ],
)
def test_a_type_s_schema_and_its_reading_agree(annotation, good, value, bad):
    shapes = Shapes()
    schema, read = shapes.of(annotation)
    validator = jsonschema_rs.validator_for(schema | {"$defs": shapes.definitions})
    good, bad = decode(f'{{"it":[{good},{bad}]}}'.encode(), float)["it"]
    assert validator.is_valid(good)
    assert (read(good), type(read(good)), as_json(value)) == (value, type(value), good)
    assert not validator.is_valid(bad)
    with pytest.raises(ValueError, match=r"\w"):
        read(bad)


def test_a_parameter_s_limits_are_in_its_schema():
    schema = Shapes().of(Annotated[int, Field(gt=0, le=100)]).schema
    assert schema == {"type": "integer", "exclusiveMinimum": 0, "maximum": 100}
