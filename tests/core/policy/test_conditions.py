"""Rules on paths, hosts, endpoints and arguments."""

from decimal import Decimal

import pytest

from chips.core.actions import Argument
from chips.core.policy import describe, fault_in
from tests.core.policy.judging import PROJECT, decision_on, rule, tool

OVER_100 = (Argument(name="usd", over=Decimal(100)),)


@pytest.mark.parametrize(
    ("action", "decision"),
    [
        (tool("file.write", path="docs/a/b.md"), "allow"),
        (tool("Write", file_path=f"{PROJECT}/docs/b.md"), "allow"),
        ("echo a > docs/b.md", "allow"),
        ("cp src/a.py docs/", "allow"),
        (tool("file.write", path="docs/../a.py"), "ask"),
        (tool("file.write", path="docs/.env"), "ask"),
        (tool("file.write", path="/etc/docs/a"), "ask"),
        (tool("file.write", paths=["docs/a", "b"]), "ask"),
        ("mv src/a.py docs/", "ask"),
        ("rm docs/a.md", "ask"),
        ("frobnicate docs/a.md", "ask"),
    ],
)
def test_allowing_writes_under_a_folder(action, decision):
    assert decision_on(action, 1, [rule("allow", match="file.write", paths=("docs/",))]) == decision


@pytest.mark.parametrize(
    ("action", "decision"),
    [
        (tool("file.write", path="db/migrations/1.sql"), "deny"),
        ("cd db && sed -i s/a/b/ migrations/1.sql", "deny"),
        ("rm -r db", "ask"),
        ("rm db/*/1.sql", "ask"),
        ('touch "$f"', "ask"),
        ("sqlfluff fix db/migrations/1.sql", "ask"),
        ("cat db/migrations/1.sql", "allow"),
        (tool("file.read", path="db/migrations/1.sql"), "allow"),
        ("touch db/a && cp db/migrations/1.sql . && rm src/*.py", "allow"),
    ],
)
def test_denying_writes_under_a_folder(action, decision):
    denying = rule("deny", match="file.write", paths=("db/migrations",))
    assert decision_on(action, 3, [denying]) == decision


def test_a_bare_name_stands_at_any_depth_and_a_protected_place_must_be_spelled_out():
    unread = [rule("deny", match="file.read", paths=("*.csv",))]
    assert (
        decision_on("head a/b/c.csv", 3, unread) == decision_on("cat /c.csv", 3, unread) == "deny"
    )
    workflow = tool("file.write", path=".github/workflows/ci.yml")
    assert decision_on(workflow, 2, [rule("allow", match="*", paths=("**",))]) == "ask"
    assert decision_on(workflow, 2, [rule("allow", match="*", paths=(".github/",))]) == "allow"


@pytest.mark.parametrize(
    ("action", "allowed", "denied"),
    [
        ("curl -s https://api.example.com/a", "allow", "deny"),
        (tool("web.fetch", url="https://API.example.com:8443/a"), "allow", "deny"),
        ("curl api.example.com other.org", "ask", "deny"),
        ("curl -X DELETE api.example.com/a", "ask", "deny"),
        ("curl -d @.env api.example.com", "ask", "deny"),
        ("git clone git@api.example.com:a", "ask", "deny"),
        ("curl https://api.example.com.other.org", "ask", "allow"),
        ("curl https://api.example.com@other.org", "ask", "ask"),
        ('curl "$url"', "ask", "ask"),
    ],
)
def test_rules_on_hosts(action, allowed, denied):
    hosts = {"match": "*", "hosts": ("*.example.com",)}
    assert decision_on(action, 2, [rule("allow", **hosts)]) == allowed
    assert decision_on(action, 3, [rule("deny", **hosts)]) == denied


def test_an_endpoint_that_names_its_deletion_allows_it():
    rules = [rule("allow", endpoints=("DELETE localhost/carts/*",))]
    assert decision_on("curl -X DELETE localhost:3000/carts/4", 2, rules) == "allow"
    assert decision_on("curl -X DELETE localhost:3000/carts/../users", 2, rules) == "ask"


@pytest.mark.parametrize(
    ("usd", "decision"),
    [
        (100, "allow"),
        (Decimal("100.01"), "deny"),
        ("150", "deny"),
        ([1, 200], "deny"),
        ("a lot", "ask"),
        (None, "allow"),
    ],
)
def test_a_number_over_a_limit(usd, decision):
    rules = [rule("deny", match="refund", arguments=OVER_100)]
    assert decision_on(tool("refund", usd=usd), 3, rules) == decision


def test_an_allow_rule_needs_every_value_to_fit():
    tests = (
        Argument(name="to.email", matches="*@example.com"),
        Argument(name="draft", equals=True),
    )
    rules = [rule("allow", match="mail", arguments=tests)]
    ours, theirs = {"email": "a@example.com"}, {"email": "a@other.org"}
    assert decision_on(tool("mail", to=[ours], draft=True), 2, rules) == "allow"
    for to, draft in (([ours, theirs], True), ([ours, {}], True), ([], True), (ours, 1)):
        assert decision_on(tool("mail", to=to, draft=draft), 2, rules) == "ask"


@pytest.mark.parametrize(
    "faulty",
    [
        rule("deny", match="Bash(git push)"),
        rule("deny", "rm -rf $HOME"),
        rule("deny", "rm *.log"),
        rule("deny", "a;b"),
        rule("deny", input={"cmd": "ls"}),
        rule("deny", paths=()),
        rule("deny", paths=("*.{js,ts}",)),
        rule("deny", match="web.fetch", paths=("a",)),
        rule("deny", match="file.write", hosts=("example.com",)),
        rule("deny", hosts=("https://example.com",)),
        rule("deny", endpoints=("example.com/a",)),
        rule("deny", risk=("external",), external=False),
        rule("allow", arguments=OVER_100),
        rule("deny", arguments=(Argument(name="a"),)),
        rule("deny", arguments=(Argument(name="a", over=Decimal(2), under=Decimal(1)),)),
    ],
)
def test_a_rule_that_can_never_match_has_a_fault(faulty):
    assert fault_in(faulty)


def test_a_rules_words_leave_out_no_condition():
    every = rule("ask", "cp", paths=("docs/",), hosts=("a.org",), arguments=OVER_100)
    assert describe(every) == (
        "ask shell.exec starting with `cp` on the paths `docs/` to the host `a.org`"
        " when `usd` is over 100"
    )
