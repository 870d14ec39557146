import json

import pytest

from chips.client.errors import Failure
from chips.hooks.harnesses.known import HARNESSES
from chips.install.hook_entries import settings_of, with_ours, without_ours

GEMINI = HARNESSES["gemini"]
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("CHIPS_HOME", str(tmp_path / "a home, 'quoted'"))
    return tmp_path / "settings.json"


def add(path, harness=GEMINI):
    settings = settings_of(harness, path)
    settings.write(settings.with_hooks(with_ours(settings, harness, 3600)))
    return path.read_bytes()


def remove(path, harness=GEMINI):
    settings = settings_of(harness, path)
    settings.write(settings.with_hooks(without_ours(settings.hooks)))
    return path.read_bytes()


@pytest.mark.parametrize("harness", HARNESSES.values(), ids=HARNESSES)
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
def test_adding_twice_is_adding_once_and_removing_restores_every_byte(path, harness, text):
    path.write_bytes(text.encode())
    added = add(path, harness)
    assert json.loads(added)["hooks"].keys() >= harness.moments.keys()
    assert add(path, harness) == added
    assert remove(path, harness) == text.encode()


def test_comments_in_gemini_settings_are_kept(path):
    text = '// {mine}\n{ // first\n  "url": "http://x/*y*/" /* "hooks": 1, */\n}\n'
    path.write_text(text)
    add(path)
    assert settings_of(GEMINI, path).values["url"] == "http://x/*y*/"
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
