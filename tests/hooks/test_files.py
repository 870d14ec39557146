import pytest

from chips.hooks import files
from chips.hooks.harnesses.known import dialect_of
from chips.hooks.previews import diff_of


@pytest.mark.parametrize(
    ("harness", "tool", "tool_input", "kind"),
    [
        ("claude-code", "Bash", {}, "shell.exec"),
        ("claude-code", "Grep", {}, "file.read"),
        ("claude-code", "Edit", {}, "file.write"),
        ("claude-code", "WebFetch", {}, "web.fetch"),
        ("claude-code", "mcp__my_db__run__query", {}, "mcp.my_db.run__query"),
        ("claude-code", "search", {}, "tool.search.call"),
        ("codex", "apply_patch", {}, "file.write"),
        ("codex", "Bash", {"command": "apply_patch <<'EOF'\n+x\nEOF\n"}, "file.write"),
        ("codex", "Bash", {"command": "apply_patch <<EOF\n+$(id)\nEOF"}, "shell.exec"),
        ("codex", "Bash", {"command": "apply_patch <<'EOF'\nEOF\nid\nEOF"}, "shell.exec"),
        ("codex", "Bash", {"command": "apply_patch <<'EOF'; id\n+x\nEOF"}, "shell.exec"),
        ("codex", "collaborationspawn_agent", {}, "agent.start"),
        ("codex", "collaborationwait_agent", {}, "bookkeeping"),
        ("codex", "clockwork", {}, "tool.clockwork.call"),
        ("gemini", "run_shell_command", {}, "shell.exec"),
        ("gemini", "replace", {}, "file.write"),
        ("gemini", "mcp_github_create_issue", {}, "mcp.github.create_issue"),
    ],
)
def test_tools_get_common_kinds(harness, tool, tool_input, kind):
    assert dialect_of(harness).kind_of(tool, {"tool_input": tool_input}) == kind


@pytest.mark.parametrize(
    ("tool", "tool_input", "is_asked"),
    [
        ("Write", {"file_path": "src/app.py"}, False),
        ("Write", {"file_path": ".env.example"}, False),
        ("Write", {"file_path": "../chats/memory/notes.md"}, False),
        ("Write", {"file_path": ".ENV.local"}, True),
        ("Write", {"file_path": "../shop-2/a"}, True),
        ("Write", {"file_path": "way-out/a"}, True),
        ("Write", {"file_path": ".git/hooks/pre-commit"}, True),
        ("Read", {"file_path": "innocent"}, True),
        ("Grep", {"pattern": "key", "path": "way-out"}, True),
        ("Bash", {"command": "cat innocent"}, True),
        ("Bash", {"command": "echo x >'way-out/a'"}, True),
        ("Bash", {"command": "git checkout main"}, False),
        ("Bash", {"command": "git checkout Makefile"}, True),
    ],
)
def test_policy_judges_files_with_what_only_the_hook_sees(agent_of, tool, tool_input, is_asked):
    claude = agent_of(level=2)
    claude.env["CHIPS_EXPIRES_IN"] = "0.01"
    (claude.project / "way-out").symlink_to(claude.folder)
    (claude.project / "innocent").symlink_to(claude.folder / ".ssh/id_rsa")
    (claude.project / "Makefile").touch()
    claude.hook("PreToolUse", tool_name=tool, tool_input=tool_input)
    [approval] = claude.harness.get("/approvals", harness_id=claude.harness.id)["approvals"]
    assert approval["for_people"] == is_asked, approval["why"]


def test_every_file_of_a_patch_counts():
    patch = (
        "*** Begin Patch\n*** Update File: a\n  *** Move to: /b\n+*** Add File: c\n*** End Patch"
    )
    assert files.paths_in({"command": patch}, "/p") == ["/p/a", "/b"]


def test_a_write_is_shown_against_the_file_that_it_replaces(tmp_path):
    old = "".join(f"line {number}\n" for number in range(1, 5001))
    (tmp_path / "a").write_text(old)
    preview = diff_of({"content": old.replace("line 70\n", "new\n")}, [str(tmp_path / "a")])
    lines = preview["body"].split("\n")
    assert lines[0] == "@@ -67,7 +67,7 @@"
    assert [line for line in lines if line[0] in "+-"] == ["-line 70", "+new"]


def test_a_secret_that_is_overwritten_stays_on_the_machine(tmp_path):
    (tmp_path / ".env").write_text("KEY=hunter2\n")
    preview = diff_of({"content": "KEY=\n"}, [str(tmp_path / ".env")])
    assert "hunter2" not in preview["body"]
    assert "not shown" in preview["title"]


def test_an_edit_says_when_it_applies_everywhere():
    preview = diff_of({"old_string": "a\nb", "new_string": "a\nc", "replace_all": True}, ["/p/f"])
    assert preview["body"] == "@@\n a\n-b\n+c"
    assert preview["title"] == "/p/f (at every occurrence)"
