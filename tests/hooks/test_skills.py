import pytest

from chips.hooks.harnesses.claude_code.skills import Skills


@pytest.fixture
def skills(tmp_path, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    files = {
        "shop/.claude/skills/ship/SKILL.md": "---\nname: send\narguments: [to]\n---\n!`go $to $1`",
        "shop/.claude/commands/git/sync.md": "\ufeff!`git pull` but not this!`one`\r\n",
        "config/skills/ship/SKILL.md": "```!\nmake\nmake install\n```",
        "config/plugins/cache/store/tools/1.0/skills/lint/SKILL.md": "!`${CLAUDE_PLUGIN_ROOT}/run`",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    return Skills({"cwd": str(tmp_path / "shop/src")}, str(tmp_path / "config"))


@pytest.mark.parametrize(
    ("name", "commands"),
    [
        ("ship", ["make\nmake install", "go prod right now"]),
        ("/send", ["go prod right now"]),
        ("git:sync", ["git pull"]),
        ("simplify", []),
        ("other:lint", None),
        ("unheard-of", None),
        ("", None),
    ],
)
def test_a_skills_commands_are_found_by_any_of_its_names(skills, name, commands):
    assert skills.commands_of(name, "prod 'right now'") == commands


def test_a_plugins_skill_runs_from_its_own_folder(skills, tmp_path):
    assert skills.commands_of("tools:lint", "") == [
        f"{tmp_path}/config/plugins/cache/store/tools/1.0/run"
    ]


def test_a_skill_that_cannot_be_read_needs_a_person(agent_of):
    claude = agent_of(level=3)
    claude.start("PreToolUse", tool_name="Skill", tool_input={"skill": "unheard-of"})
    assert "cannot check" in claude.card()["effect"]
