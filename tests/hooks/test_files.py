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
        ("gemini", "run_shell_command", {}, "shell.exec"),
        ("gemini", "replace", {}, "file.write"),
        ("gemini", "mcp_github_create_issue", {}, "mcp.github.create_issue"),
    ],
)
def test_tools_get_common_kinds(harness, tool, tool_input, kind):
    assert dialect_of(harness).kind_of(tool, {"tool_input": tool_input}) == kind


@pytest.mark.parametrize(
    ("path", "risk"),
    [
        ("src/app.py", []),
        (".env.example", []),
        ("../notes/plan.md", []),
        (".ENV.local", ["credential"]),
        ("../project-2/a", ["destructive"]),
        ("way-out/a", ["destructive"]),
        (".git/hooks/pre-commit", ["destructive"]),
        ("innocent", ["credential", "destructive"]),
    ],
)
def test_a_write_to_a_secret_or_outside_the_project_has_a_risk(tmp_path, path, risk):
    project = tmp_path / "project"
    project.mkdir()
    (project / "way-out").symlink_to(tmp_path)
    (project / "innocent").symlink_to(tmp_path / ".ssh/config")
    paths = files.paths_in({"file_path": path}, str(project))
    assert files.risk_of_writing(paths, str(project), [str(tmp_path / "notes")]) == risk


def test_every_file_of_a_patch_counts():
    patch = (
        "*** Begin Patch\n*** Update File: a\n  *** Move to: /b\n+*** Add File: c\n*** End Patch"
    )
    assert files.paths_in({"command": patch}, "/p") == ["/p/a", "/b"]


def test_searching_outside_the_project_may_find_secrets(tmp_path):
    project, outside = str(tmp_path / "project"), [str(tmp_path)]
    assert files.risk_of_reading(outside, project, searches=True) == ["credential"]
    assert files.risk_of_reading(outside, project, searches=False) == []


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


def test_an_agent_started_at_home_does_not_own_the_dot_files(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert files.risk_of_writing([f"{tmp_path}/notes.txt"], str(tmp_path), []) == []
    assert files.risk_of_writing([f"{tmp_path}/.bashrc"], str(tmp_path), []) == ["destructive"]
