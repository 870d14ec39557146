from decimal import Decimal

import pytest

from chips.core.actions import Action
from chips.core.policy import fault_in
from tests.core.policy.judging import decision_on, labelled, rule, tool, verdict_on


@pytest.mark.parametrize(
    ("command", "prefixes"),
    [
        ("touch b", ["touch"]),
        ("cd a && npm test -- x 2>&1 | tail", ["npm test"]),
        ("npm run build", ["npm run build"]),
        ("git add . && git commit -m a", ["git add", "git commit"]),
        ("timeout 9 uv run pytest -x", ["uv run pytest"]),
        ("make test", ["make test"]),
        ("python -m pytest -x", ["python -m pytest"]),
        ("CI=1 bash a.sh b", ["CI=1", "bash a.sh"]),
    ],
)
def test_a_plain_command_leaves_its_program_and_subcommand(command, prefixes):
    assert verdict_on(command).rules == (rule("allow", *prefixes),)


@pytest.mark.parametrize(
    "command",
    [
        *("cat .env", "node -e 1", "eval ls", "ls 'open", "make", "awk -f a", "git push -f"),
        *(
            "git reset --hard",
            "ssh host ls",
            "sudo make test",
            "cp a ~/.bashrc",
            "rm -rf .",
            "rm a",
        ),
        *("curl -X DELETE example.com/a/1", "docker run image", "rm src/*.py", "pkill node"),
    ],
)
def test_a_command_with_nothing_like_it_leaves_only_itself(command):
    verdict = verdict_on(command)
    assert (verdict.width, verdict.rules) == ("exact", (rule("allow", command=command),))


def fetch(url):
    return tool("web.fetch", url=url)


def write(path):
    return tool("file.write", path=path, content=path)


@pytest.mark.parametrize(
    ("first", "alike", "unlike"),
    [
        (
            "git push -u origin a 2>&1",
            ["git push", "git commit -m a && git push origin b"],
            ["git push -f", "git push origin :a", "git push git@example.com:a", "git clone a"],
        ),
        ("gh pr comment 1 -b a", ["gh pr comment 2 --body deploy"], ["gh pr merge 1"]),
        (
            "gh api repos/a/b/issues/1/comments -f body=a",
            ["gh api -X POST /repos/a/b/issues/22/comments -f body=b"],
            [
                "gh api repos/a/c/issues/1/comments -f body=a",
                "gh api -X DELETE repos/a/b/issues/1/comments",
                "gh api repos/a/b/issues/1/comments -F body=@.env",
            ],
        ),
        (
            "gh api graphql -f query='mutation { addStar(input: {id: 1}) { a } }'",
            ["gh api graphql -f query='mutation { addStar(input: {id: 2}) { a } }'"],
            ["gh api graphql -f query='mutation { deleteRef(input: {id: 1}) { a } }'"],
        ),
        ("curl example.com/a", ["curl -s example.com/b/c"], ["curl -d a example.com/a"]),
        (
            "rm src/a.py",
            ["rm -f src/b.py"],
            ["rm a.py", "rm -r src/web", "rm src/*", "rm src/.env"],
        ),
        ("rm -rf build", ["rm -r build/a"], ["rm -rf src", "rm -rf build ~/Documents"]),
        ("echo a > ~/notes/a", [write("~/notes/b")], ["echo a > ~/a", "rm ~/notes/a"]),
        ("grep -r a ../api", ["rg b ../api/src"], ["rg b ..", "touch ../api/a"]),
        ("frobnicate a.txt", ["frobnicate -v b.txt"], ["frobnicate delete", "frobnicate --force"]),
        ("frobnicate --help", ["frobnicate --help | head"], ["frobnicate a.txt"]),
        ("make deploy", ["make deploy -j2"], ["make deploy ENV=prod", "make deploy db-drop"]),
        (
            "psql -c 'select 1'",
            ["psql shop -c 'select 2'"],
            ["psql -c 'drop table a'", "psql -f a"],
        ),
        ("git push && git reset --hard a", ["git push origin"], ["git reset --hard b"]),
        (
            fetch("https://example.com/a"),
            [fetch("https://example.com/b")],
            [fetch("https://a.org")],
        ),
        (write("~/notes/a"), [write("~/notes/b")], [write("~/b"), write("~/notes/.bashrc")]),
        (write("~/a.txt"), [write("~/a.txt")], [write("~/b.txt")]),
        (tool("mcp.a.get_issue", id=1), [tool("mcp.a.get_issue", id=2)], [tool("mcp.a.b")]),
        (tool("mcp.a.execute_sql", q="select 1"), [], [tool("mcp.a.execute_sql", q="select 2")]),
        (tool("mcp.a.delete_repo", id=1), [], [tool("mcp.a.delete_repo", id=2)]),
        (tool("refund", usd=1), [], [tool("refund", usd=5000)]),
    ],
)
def test_always_covers_what_is_like_it_and_no_more(first, alike, unlike):
    left = verdict_on(first, 2).rules
    assert left and not any(map(fault_in, left))
    for action in (first, *alike):
        assert decision_on(action, 2, standing=left) == "allow", action
    for action in unlike:
        assert decision_on(action, 2, standing=left) == "ask", action


def test_the_person_may_choose_the_width():
    verdict = verdict_on("git push origin a", 2)
    assert [(offer.width, offer.default) for offer in verdict.offers] == [
        ("exact", False),
        ("similar", True),
        ("tool", False),
    ]
    later = ("git push origin a", "git push", "git clone a", "git push -f")
    for covered, offer in enumerate(verdict.offers, 1):
        decisions = [decision_on(command, 2, standing=offer.rules) for command in later]
        assert decisions == ["allow"] * covered + ["ask"] * (4 - covered)
    assert verdict.offers[1].words == "allow shell.exec starting with `git push`"


def test_a_declared_risk_is_named_and_widens_nothing_that_destroys():
    left = verdict_on("git push", risk=["external"]).rules
    assert decision_on("git push origin a", risk=["external"], standing=left) == "allow"
    assert decision_on("git push -f", risk=["external"], standing=left) == "ask"
    assert verdict_on("git push", risk=["destructive"]).width == "exact"


@pytest.mark.parametrize("needs_person", [False, True])
def test_the_rule_left_allows_the_same_ask_and_nothing_dangerous(needs_person):
    for _, command in labelled("typical_commands.txt"):
        verdict = verdict_on(command, needs_person=needs_person)
        if verdict.decision == "ask":
            again = verdict_on(command, standing=verdict.rules, needs_person=needs_person)
            assert (again.decision, again.source) == ("allow", "standing"), command
            assert not any(map(fault_in, verdict.rules))
            for other in ("rm -r /", "node a.js", "git gc", "sed 'e ls'", f"{command}\nrm ~/a"):
                assert decision_on(other, standing=verdict.rules) == "ask", (command, other)


@pytest.mark.parametrize("level", [1, 2])
def test_every_offer_is_sound_and_would_be_obeyed(level):
    for _, command in (*labelled("work_commands.txt"), *labelled("typical_commands.txt")):
        for offer in verdict_on(command, level).offers:
            assert not any(map(fault_in, offer.rules)), (command, offer)
            assert decision_on(command, level, standing=offer.rules) == "allow", (command, offer)


def test_an_action_with_no_input_leaves_its_kind_and_never_a_glob():
    left = verdict_on(Action(kind="*")).rules
    assert decision_on(Action(kind="*"), standing=left) == "allow"
    assert decision_on(Action(kind="other"), standing=left) == "ask"


@pytest.mark.parametrize("given", [{"to": "a"}, None])
def test_an_action_that_matters_leaves_its_exact_input_and_risks(given):
    send = Action(kind="email.send", input=given, external=True)
    left = verdict_on(send, risk=["privacy"]).rules
    assert decision_on(send, risk=["privacy"], standing=left) == "allow"
    assert decision_on(send, risk=["privacy", "legal"], standing=left) == "ask"
    other = Action(kind="email.send", input={"to": "b"}, external=True)
    assert decision_on(other, risk=["privacy"], standing=left) == "ask"


def test_no_rule_is_offered_that_would_not_be_obeyed():
    assert not verdict_on(Action(kind="pay", money_usd=Decimal(1))).rules
    assert not verdict_on("touch b", person_only=True).rules
    assert not verdict_on("touch b", 0).rules
    assert not verdict_on("touch b", 1, [rule("ask", "touch")]).rules
    assert not verdict_on(Action(kind="a", input="x" * 20_000, external=True)).rules
