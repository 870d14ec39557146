"""A policy file at the command line."""

from pathlib import Path

from tests.cli.terminals import Terminal

TEAM = Path(__file__).parents[1] / "core/policy_file/team.toml"


def test_check_needs_no_server_and_names_the_file_and_line(elsewhere, tmp_path):
    assert elsewhere("policy", "check", TEAM) == "2 rules read, and 2 examples passed.\n"
    file = tmp_path / "policy.toml"
    file.write_bytes(TEAM.read_bytes().replace(b"highest_level = 2", b"highest_level = 1"))
    failed = elsewhere.attempt("policy", "check", file)
    assert failed.exit_code == 1
    assert failed.stdout.startswith(f"{file}: Line 32: `make lint` expects allow, and gets ask.")
    file.write_text(TEAM.read_text("utf-8"), "latin-1")
    assert "Line 6: This is not UTF-8" in elsewhere.refusal("policy", "check", file)


def test_a_file_is_compared_applied_and_exported(fresh, tmp_path):
    cli = Terminal(tmp_path / "terminal")
    cli("login", fresh.owner.post("/pairing-codes")["url"])
    assert f"{TEAM}: Line 6: There is no person “Première”." in cli.refusal("policy", "apply", TEAM)
    for name in ("Premie\u0300re", "Second"):
        cli("people", "invite", name)
    differs = cli.attempt("policy", "diff", TEAM, "--exit-code")
    assert differs.exit_code == 1 and "~ workspace: budget from none to $200.5" in differs.stdout
    assert cli("policy", "apply", TEAM) == differs.stdout + "Applied 7 changes.\n"
    assert cli("policy", "apply", TEAM) == "Nothing to change.\n"

    cli("groups", "add", "leads", "Owner")
    assert 'leads = ["Owner"]' in cli("policy", "export")
    exported = tmp_path / "exported.toml"
    exported.write_text(cli("policy", "export"), "utf-8")
    assert cli("policy", "diff", exported, "--exit-code") == ""
    assert "needs this group" in cli.refusal("groups", "delete", "sre")
    cli("groups", "remove", "sre", "second")
    assert cli("policy", "diff", exported) == "+ group sre: Second\n"
    cli("groups", "add", "group:sre", "Second")
    assert "Second" in cli("groups")
