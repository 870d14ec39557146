import json
from pathlib import Path

import pytest

from chips.client.errors import Failure
from chips.hooks.harnesses.known import setup_of, setups
from chips.hooks.harnesses.setup import values_in
from chips.install.changes import all_or_nothing
from chips.install.hook_entries import hooks_for, program_in, with_ours, without_ours
from chips.install.settings_file import SettingsFile

GEMINI = setup_of("gemini")
SHARING = [setup for setup in setups() if setup.shared_file(managed=False)]
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
PROGRAM = ["/a b/python", "-IS", "/it's/chips-hook"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "settings.json"


def hooks_of(setup):
    return hooks_for(setup, PROGRAM, Path("/a home, 'quoted'/token.json"), {"expires_in": 3600})


def rewrite(path, setup, change):
    with all_or_nothing() as changes:
        changes.write(path, change(SettingsFile.read(path, setup.comments_allowed)).text)
    return path.read_bytes()


def add(path, setup=GEMINI):
    return rewrite(path, setup, lambda settings: with_ours(settings, setup, hooks_of(setup)))


def remove(path, setup=GEMINI):
    return rewrite(path, setup, lambda settings: without_ours(settings, setup))


@pytest.mark.parametrize("setup", SHARING, ids=lambda setup: setup.harness.name)
def test_the_program_is_found_again_in_every_line(setup):
    assert all(program_in(setup.entry(hook)["command"]) == PROGRAM for hook in hooks_of(setup))


def test_a_failure_puts_every_file_and_folder_back(path):
    path.write_text("mine")
    (path.parent / "copy/old").mkdir(parents=True)
    before = set(path.parent.rglob("*"))
    with pytest.raises(KeyboardInterrupt), all_or_nothing() as changes:
        changes.write(path, "Chips's")
        changes.write(path.parent / "new/deeper/file", "Chips's")
        with changes.replacing_folder(path.parent / "copy") as draft:
            (draft / "new").touch()
        raise KeyboardInterrupt
    assert (set(path.parent.rglob("*")), path.read_text()) == (before, "mine")


@pytest.mark.parametrize("setup", SHARING, ids=lambda setup: setup.harness.name)
@pytest.mark.parametrize(
    "text",
    [
        "{}",
        "{\n}\n",
        '{"a":1.50,"big":1e400}',
        '{\r\n\t"name": "Zoë \\u00e9",\r\n\t"nested": {"hooks": 1}\r\n}\r\n',
        json.dumps({"a": 1, "hooks": {"PreToolUse": [THEIRS], "BeforeTool": [THEIRS]}}, indent=4),
    ],
)
def test_adding_twice_is_adding_once_and_removing_restores_every_byte(path, setup, text):
    path.write_bytes(text.encode())
    added = add(path, setup)
    assert json.loads(added)["hooks"].keys() >= setup.harness.moments.keys()
    assert add(path, setup) == added
    assert remove(path, setup) == text.encode()


def test_comments_in_gemini_settings_are_kept(path):
    text = '// {mine}\n{ // first\n  "url": "http://x/*y*/" /* "hooks": 1, */\n}\n'
    path.write_text(text)
    add(path)
    assert values_in(path)["url"] == "http://x/*y*/"
    assert remove(path).decode() == text


@pytest.mark.parametrize("order", [("hooks", "a", "z"), ("a", "hooks", "z"), ("a", "z", "hooks")])
def test_hooks_come_out_after_the_harness_has_rewritten_its_file(path, order):
    values = json.loads(add(path)) | {"a": 1, "z": 2}
    path.write_text(json.dumps({name: values[name] for name in order}, indent=2))
    assert remove(path).decode() == json.dumps({"a": 1, "z": 2}, indent=2)


@pytest.mark.parametrize(
    "content",
    [
        b'{"a": 1,}',
        b"[]",
        b'{"hooks": []}',
        b'{"hooks": {"BeforeTool": {}}}',
        b'{"hooks": {}, "hooks": {}}',
        b'{"hooks": {/* mine */}}',
        b'{"a": "\xff"}',
    ],
)
def test_a_file_that_cannot_be_merged_is_left_alone(path, content):
    path.write_bytes(content)
    with pytest.raises(Failure, match="left alone"):
        add(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize("content", [b"", b" \n", b"\xef\xbb\xbf{}"])
def test_an_empty_file_or_a_byte_order_mark_is_no_obstacle(path, content):
    path.write_bytes(content)
    assert "BeforeTool" in json.loads(add(path))["hooks"]


def test_a_linked_file_stays_a_link_and_keeps_its_mode(path):
    target = path.with_name("dotfiles.json")
    target.write_text("{}")
    target.chmod(0o640)
    path.symlink_to(target)
    add(path)
    assert path.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o640


def test_a_hook_that_the_user_put_in_our_group_survives(path):
    values = json.loads(add(path))
    values["hooks"]["BeforeTool"][0]["hooks"] += THEIRS["hooks"]
    path.write_text(json.dumps(values))
    assert json.loads(remove(path))["hooks"] == {"BeforeTool": [{"hooks": THEIRS["hooks"]}]}
