import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chips.core.actions import Action
from chips.core.policy.verdicts import MAX_PART_TEXT, MAX_PARTS
from tests.core.policy.judging import decision_on, rule, verdict_on

TOO_MUCH = {
    "a megabyte": "echo " + "a" * 1_000_000,
    "many words": "echo" + " a" * 10_000,
    "many parts": "; ".join(f"echo {n}" for n in range(1000)),
    "deep substitutions": "echo " + "$(echo " * 500 + ")" * 500,
    "deep subshells": "( " * 3000 + "ls" + " )" * 3000,
    "deep defaults": "echo " + "${a:-" * 2000 + "}" * 2000,
    "a pipeline that never ends": "a|" * 15_000,
    "values that double": "a=xxxxxxxx;" + "a=$a$a;" * 60 + "ls",
    "many braces": "echo " + "{a,b}" * 40,
    "nested loops": "for a in 1 2 3 4 5 6 7 8; do " * 8 + "ls" + "; done" * 8,
    "many moves": "cd a; cd b; cd c; cd d; cd e; cd f; cd g",
}


@pytest.mark.parametrize("start", TOO_MUCH.values(), ids=TOO_MUCH)
def test_no_rule_or_level_allows_a_command_that_was_not_read_to_its_end(start):
    command = f"{start}; rm b"
    verdict = verdict_on(command, 3, [rule("allow", command=command), rule("deny", "rm")])
    assert verdict.decision != "allow"
    assert not verdict.rules
    assert len(verdict.parts) <= MAX_PARTS and len(verdict.reason) < 400
    assert all(len(part.text) <= MAX_PART_TEXT for part in verdict.parts)


def test_a_rule_on_the_kind_still_denies_a_command_too_long_to_read():
    assert decision_on(TOO_MUCH["a megabyte"], 3, [rule("deny")]) == "deny"


def test_a_path_too_long_to_check_is_never_allowed_and_hides_nothing_after_it():
    command = "touch " + "x" * 5000
    assert decision_on(command, 3, [rule("allow", command=command)]) == "ask"
    assert decision_on(command + " && rm b", 3, [rule("deny", "rm")]) == "deny"


def test_a_long_here_document_is_read():
    command = "cat > a.txt <<'E'\n" + "a line of text\n" * 10_000 + "E\n"
    assert decision_on(command, 2) == "allow"
    assert decision_on(command + "rm b", 3, [rule("deny", "rm")]) == "deny"


def test_a_long_quoted_program_is_read():
    assert decision_on("node -e '" + "f(a[0] | b);\n" * 1000 + "'", 2) == "allow"


def test_a_card_with_too_many_parts_keeps_the_strictest_and_says_so():
    parts = verdict_on("; ".join(f"echo {n}" for n in range(99)) + "; rm b").parts
    assert [part.text for part in parts[-2:]] == ["rm b", "… and 61 more parts"]


def test_a_large_write_is_judged_by_its_path():
    write = Action(kind="Write", input={"file_path": "a", "content": "x" * 2_000_000})
    assert decision_on(write, 2) == "allow"


FRAGMENTS = [
    *" \n;&|()<>{}[]'\"`\\$#*?=,-~/\x00\x04\ud800é",
    "$(",
    "${",
    "<<E",
    "\nE\n",
    "[[ ",
    " ]]",
]
FRAGMENTS += [
    f"{word} "
    for word in [
        "git",
        "sed",
        "awk",
        "find",
        "xargs",
        "env",
        "cd",
        "for",
        "in",
        "do",
        "done",
        "bash",
        "-c",
        "a",
    ]
]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join))
def test_any_text_gets_a_verdict(text):
    assert decision_on(text, 0) == "ask"
    assert decision_on(Action(kind="Read", input={"path": text}), 0) == "ask"
