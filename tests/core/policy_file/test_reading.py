"""Reading and writing a policy file, and testing its examples."""

import re
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from chips.core.actions import Rule, When
from chips.core.policy_file.examples import failing_examples
from chips.core.policy_file.reading import MAX_CHARACTERS, read_policy, with_its_line
from chips.core.policy_file.shape import PolicyFile
from chips.core.policy_file.writing import write_policy
from chips.core.refusals import InvalidEvent, TooLarge

TEAM = Path(__file__).with_name("team.toml").read_text("utf-8")


def changed(old, new):
    assert old in TEAM
    return TEAM.replace(old, new, 1)


@pytest.mark.parametrize(
    ("how", "saved"),
    {
        "bom": "\ufeff" + TEAM,
        "crlf": TEAM.replace("\n", "\r\n"),
        "cr": TEAM.replace("\n", "\r"),
        "no final newline": TEAM.rstrip(),
        "capitals": TEAM.replace('"ask"', '"Ask"').replace("group:", "Group: "),
        "numbers in quotes": re.sub(r"= (2[\d.]*)\n", r'= "\1"\n', TEAM),
    }.items(),
)
def test_a_file_is_read_as_it_was_saved(how, saved):
    assert read_policy(saved) == read_policy(TEAM), how


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("highest_level = 2", "highest_level = 4", 2, "highest_level must be one of 0, 1, 2, 3"),
        ("200.50", "nan", 3, "no text, amount or flag"),
        ("200.50", "200,50", 3, "not TOML"),
        ("sre = [", "'s r e' = [", 6, "group's name must be"),
        ('"Second"]', '"Second"]\nbudget_usd = 3', 7, "Move it above the first table"),
        ('decision = "ask"\n', "", 8, "decision is required"),
        ('["make deploy"]', "[“make deploy”]", 10, "not TOML"),
        ('["make deploy"]', '["make *"]', 8, "cannot work"),
        ('"group:sre",', '"group:ser",', 11, "no group “ser”"),
        ('"role:admin",', '"role:admins",', 11, "no role “admins”"),
        ("quorum = 2", 'quorum = "two"', 15, "quorum must be a whole number"),
        ("not_requester", "not_requestor", 16, "Did you mean not_requester?"),
        ('expect = "ask"', "expect = 2027-01-01", 20, "put it in quotes"),
        ('"git push --force"', "7", 26, "starts_with must be a string"),
        ('reason = """', 'quorum = 0\nreason = """', 27, "quorum must be above 0"),
        ('"make lint"', '"make lint"\nlevel = 7', 34, "level must be one of"),
        ('expect = "allow"\n', 'expect = """allow\n', 34, "not TOML"),
    ],
)
def test_a_mistake_names_its_line_and_cause(old, new, line, cause):
    with pytest.raises(InvalidEvent) as refused:
        read_policy(changed(old, new).replace("\n", "\r\n"))
    assert refused.value.details == {"line": line}
    assert refused.value.message.startswith(f"Line {line}: ") and cause in refused.value.message


def test_an_empty_file_is_not_taken_for_no_policy():
    with pytest.raises(InvalidEvent, match="empty"):
        read_policy("# Nothing yet.\n")


@pytest.mark.parametrize("text", ["#" * (MAX_CHARACTERS + 1), "a = " + "[" * 5000])
def test_a_file_past_a_limit_is_refused(text):
    with pytest.raises(TooLarge):
        read_policy(text)


def failures(text):
    return [with_its_line(text, each).message for each in failing_examples(read_policy(text))]


def test_an_example_that_fails_says_what_it_got_and_why():
    assert failures(TEAM) == []
    [unheld] = failures(changed("cd infra && make deploy", "make test"))
    assert unheld.startswith("Line 18: `make test` expects ask, and gets allow. ")
    [fewer] = failures(changed("quorum = 2", "quorum = 1"))
    assert "expects quorum 2, and gets 1" in fewer
    [others] = failures(changed('    "role:admin",\n', ""))
    assert "expects approvers group:sre, role:admin, and gets group:sre" in others


def test_an_example_is_judged_where_it_says():
    text = """
        spaces = [{title = "Live", highest_level = 0}]
        [[harnesses]]
        name = "ci"
        level = 1
        spaces = [{title = "Lab", level = 1, rules = [{decision = "deny", starts_with = "ls"}]}]
    """
    for place, command, verdict in [
        ("", "rm a", "allow"),
        ("level = 2", "rm a", "ask"),
        ("space = 'live'", "ls", "ask"),
        ("harness = 'ci'", "touch a", "ask"),
        ("harness = 'ci'\nspace = 'Lab'", "ls", "deny"),
    ]:
        text += f"[[examples]]\n{place}\ncommand = '{command}'\nexpect = '{verdict}'\n"
    assert failures(text) == []
    [unknown] = failures(text + "[[examples]]\nspace = 'Liv'\ncommand = 'ls'\nexpect = 'allow'")
    assert "no policy for the space “Liv”" in unknown


def test_what_is_written_reads_back_the_same():
    file = evolve(read_policy(TEAM), examples=())
    assert read_policy(write_policy(file)) == file


def test_the_samples_in_the_comments_work():
    file = read_policy(re.sub(r"(?m)^# (?=\[\[|\w+ = )", "", write_policy(PolicyFile())))
    assert (len(file.rules), len(file.examples), list(failing_examples(file))) == (1, 1, [])


@settings(max_examples=25)
@given(st.text(st.characters(codec="utf-8")), st.sampled_from([None, True, 1, [None]]))
def test_any_text_and_input_survive_the_file(text, value):
    rule = Rule(match="mcp.*", decision="deny", when=When(input={text: value}), reason=text)
    assert read_policy(write_policy(PolicyFile(rules=(rule,)))).rules == (rule,)
