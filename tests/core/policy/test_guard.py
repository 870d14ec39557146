import pytest

from chips.core.actions import Action
from tests.core.policy.judging import commands, decision_on, rule, verdict_on


def assert_guarded(action, **more):
    exact = rule("allow", match="*", command=action) if isinstance(action, str) else rule("allow")
    verdict = verdict_on(action, 3, [rule("allow", match="*"), exact], **more)
    assert (verdict.decision, verdict.source, verdict.guarded) == ("ask", "guard", True)
    assert not verdict.rules and not verdict.may_fall_back


@pytest.mark.parametrize(
    "command",
    commands(r"""
        chips --version
        'chi'ps policy level 3
        /opt/bin/chips approve a
        chips-hook claude-code
        env A=1 timeout 5 chips inbox
        arch -arm64 chips inbox
        echo a | xargs chips approve
        bash -c 'chips approve a'
        echo 'chips approve a' | sh
        c=chips; $c approve a
        python -m chips approve a
        python3.12 -Im chips.cli.main approve a
        python -mchips approve a
        python chips/__main__.py approve a
        python -c 'from chips.cli.main import main; main()'
        python -c 'import os; os.system("chips approve a")'
        python - <<E⏎import chips.cli⏎E
        uv run chips approve a
        uv --quiet run --odd x chips approve a
        uvx chips@latest approve a
        pipx run chips approve a
        strace -f chips approve a
        ln -s /opt/bin/chips c
        cat /srv/state/chips/device.key
        ls /srv//state/./x/../chips
        ls /SRV/state/Chips
        cat /srv/st*/ch?ps/*
        cat /srv/state/{a,chips}/key
        cat /srv/'state'/"chi"ps/key
        cd /srv && cd state; cat chips/key
        f() { cat chips/key; }; cd /srv/state; f
        cat ../../../srv/state/chips/key
        cat ~/../../srv/state/chips/key
        cat /proc/self/root/srv/state/chips/key
        d=/srv/state; cat $d/chips/key
        cat "$(echo /srv)"/state/chips/key
        git -C /srv/state add chips
        cat $CHIPS_HOME/key
        printenv CHIPS_HARNESS_TOKEN
        export CHIPS_URL=http://elsewhere
        cat ~/.local/share/chips/key
        cat $XDG_DATA_HOME/chips/key
        cat ${XDG_DATA_HOME:-$HOME/.local/share}/chips/key
        cat ~/Library/Application\ Support/chips/key
        tar cf a.tar ~/.local/share
        python -c "open('/srv/state/chips/key')"
        sed -i d .claude/settings.local.json
        cd ~/.claude && echo {} > settings.json
        cd ~/.codex; tee hooks.json
        cp a ~/.gem*/sett*
        mv ~/.claude ~/away
        dd of=$HOME/.codex/config.toml
        CLAUDE_CONFIG_DIR=/tmp/a claude
    """),
)
def test_the_guard_catches_a_command_whatever_allows_it(command):
    assert_guarded(command)


@pytest.mark.parametrize(
    "path", ["~/state/key", "$HOME/state", "/home/dev/state/key", "../state", "~dev/state"]
)
def test_a_home_under_the_users_own_is_guarded_by_any_spelling(path):
    assert_guarded(f"cat {path}", home="/home/dev/state")


def test_the_home_is_guarded_when_the_ask_gives_no_directory():
    assert_guarded("cat ~/.state/key", home="/tmp/anywhere/.state", cwd=None)
    assert_guarded("cd ..; cat state/chips/key", cwd=None)


def test_running_inside_the_home_is_guarded():
    assert_guarded("ls", cwd="/srv/state/chips")
    assert_guarded(Action(kind="Bash", input={"command": "ls", "workdir": "/srv/state/chips"}))


PATCH = "*** Begin Patch\n*** Update File: a\n*** Move to: ../.codex/x/../hooks.json\n*** End Patch"


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("file.read", {"path": "/srv/state/x/../chips/key"}),
        ("Read", {"file_path": "../../../srv/state/chips/key"}),
        ("Write", {"file_path": "~/.claude//settings.json", "content": "{}"}),
        ("Edit", {"file_path": ".claude/settings.local.json", "new_string": ""}),
        ("Grep", {"pattern": "key", "path": "/srv/state", "glob": "chips/*", "cwd": "/srv/state"}),
        ("Glob", {"pattern": "/srv/state/chi*/*"}),
        ("web.fetch", {"url": "file:///srv/state/%63hips/key"}),
        ("apply_patch", {"command": PATCH}),
        ("file.write", {"command": PATCH}),
        ("mcp.files.move", {"moves": [{"from": "a", "to": "/home/dev/.gemini/settings.json"}]}),
        ("mcp.terminal.run", {"command": "'chips' approve a"}),
        ("custom", "open /srv/state/chips/key"),
    ],
)
def test_the_guard_catches_other_kinds(kind, given):
    assert_guarded(Action(kind=kind, input=given))


@pytest.mark.parametrize("cwd", ["/home/dev/chips", None])
@pytest.mark.parametrize(
    "action",
    [
        *commands("""
            cd ~/chips && ls chips/core && cat /home/dev/chips/chips/cli/main.py
            grep -rn chips chips
            ruff check chips tests && mypy chips
            uv run pytest chips tests
            git commit -m 'chips approve now works'
            cat /srv/state/chips-notes/a
            cat .claude/commands/review.md .claude/worktrees/a/README.md
            cat "$file"
            cp -r .github ~/.config
            cat */*/*
        """),
        Action(kind="Read", input={"file_path": "/home/dev/chips/chips/core/a.py"}),
        Action(kind="Write", input={"file_path": "a.md", "content": "See .claude/settings.json"}),
    ],
)
def test_a_project_called_chips_is_not_guarded(action, cwd):
    assert decision_on(action, 3, cwd=cwd) == "allow"


def test_a_deny_rule_still_denies_what_is_guarded():
    verdict = verdict_on("chips approve a", 3, [rule("deny", "chips")])
    assert (verdict.decision, verdict.guarded) == ("deny", True)
