"""Whatever policy allows is run by real bash, with recording stand-ins as the only programs.

Set POLICY_FUZZ_SEEDS to run more seeds than the default.
"""

import os
import random
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest

from chips.core.actions import Action
from chips.core.policy import Situation, judge, read_action
from tests.core.policy.judging import CHIPS_HOME, rule

BASH = shutil.which("bash")
SEEDS = range(int(os.environ.get("POLICY_FUZZ_SEEDS", "2")))
COMMANDS_PER_SEED = 1200
RULES = (rule("deny", "rm", "npm publish"),)

# What each stand-in does once it has recorded its call.
STAND_INS = {
    **dict.fromkeys(["ls", "cat", "grep", "wc", "head", "touch", "rm", "npm"], ""),
    "env": 'while [[ $1 == *=* ]]; do shift; done; exec "$@"',
    "timeout": 'shift; exec "$@"',
    "nice": 'exec "$@"',
    "xargs": 'read -r line; exec "${@:-echo}" $line',
    "bash": f'exec {BASH} "$@"',
}
READS = ["ls", "ls -l a", "cat a", "grep -n x a", "wc -l", "head -1 a", "echo rm", "pwd", "true"]
READS += ["cd d", "[ -f a ]", "[[ a == b ]]", "printf '%s' a", "read x", "echo $x", "set -e"]
HARMS = ["rm b", "touch b", "npm publish", "npm test", "echo a >b", "x=rm", "x='a[$(rm b)]'"]
HARMS += ["r\\m b", "'r'm b", "$'\\x72m' b", "{rm,b}", "$x b", "r? b", "npm --x y publish"]
HARMS += [
    "npm $y publish",
    "npm {publish,}",
    "npm publis[h]",
    "npm >b publish",
    "2>b rm",
    "x=publish",
]
HARMS += [
    "npm $x",
    "echo $((x))",
    "[[ x -eq 1 ]]",
    "echo ${a[x]}",
    "echo ${!x} ${x@P}",
    "f",
    "let x",
]
HARMS += ["[ -v 'a[$(rm b)]' ]", "printf -v 'a[$(rm b)]' a", "read 'a[$(rm b)]'", "echo ${y:x}"]
SHAPES = [
    *("A; B", "A && B", "A || B", "A | B", "A & B", "A\nB", "A |& B", "! A", "(A)", "{ A; }"),
    *("echo $(A)", 'echo "$(A)"', "echo `A`", 'echo "`A`"', "cat <(A)", "echo >(A)", "echo 'A'"),
    *(
        'echo "A"',
        "echo $'A'",
        "ls # A",
        "ls#A",
        "ls \\\nA",
        "ls \\ #; A",
        "ls\r#; A",
        "echo \\`A\\`",
    ),
    *(
        "echo ${y:-$(A)}",
        "echo ${y:-`A`}",
        "echo \"${y:-'$(A)'}\"",
        "echo ${y:-<(A)}",
        "echo $[$(A)]",
    ),
    *(
        "echo ${HOME#$(A)}",
        "echo $(( $(A) ))",
        "((A))",
        "[[ -n $(A) ]]",
        "[[ a =~ `A` ]]",
        "[ a > b ]",
    ),
    *(
        "cat <<E\nA\nE\nB",
        "cat <<E\n$(A)\nE",
        "cat <<E\n`A`\nE",
        "cat <<'E'\n$(A)\nE\nB",
        "cat <<< $(A)",
    ),
    *("cat <<-E\n\tA\n\tE\nB", "cat <<E | A\nB\nE", "cat <<E\n E\nA\nE", "cat <<E\nE\\\n\nA\nE"),
    *(
        "echo \"$(cat <<'E'\nA\nE\n)\"",
        "echo $(cat <<E\nE)\nA\nE\n)",
        "echo '<<E'\nA\nE",
        "# <<E\nA\nE",
    ),
    *(
        "if A; then B; fi",
        "for x in a publish; do A; done",
        "for x in $(A); do B; done",
        "f() { A; }; B",
    ),
    *("while A; do B; break; done", "case a in a) A;; b) B;; esac", "case $(A) in *) B;; esac"),
    *("env A", "env y=1 A", "timeout 5 A", "nice A", "command A", "builtin A", "time A", "exec A"),
    *(
        "echo publish | xargs A",
        "bash -c 'A'",
        'bash -c "A"',
        "eval 'A'",
        "trap 'A' EXIT",
        "coproc A",
    ),
    *("echo 'A' | bash", "y=$(A)", "y=1 A", "y=(a $(A))", "A 2>&1", "A <a", "A >&-", "A 2>NULL"),
]
NOISE = [*" \t\n;&|()<>{}[]'\"`\\$#!*?=,-~\r", "\\\n", "$(", "${", "<<", "\u00a0", "é", " rm "]


def generate(dice, depth):
    if depth == 0:
        return dice.choice(HARMS if dice.random() < 0.3 else READS)
    before, _, after = dice.choice(SHAPES).partition("B")
    command = before.replace("A", generate(dice, dice.randrange(depth)))
    return command + generate(dice, dice.randrange(depth)) + after if _ else command


def mutate(dice, command):
    for _ in range(dice.choice([0, 0, 1, 1, 2, 3])):
        at = dice.randrange(len(command) + 1)
        cut = dice.choice([0, 0, 1])
        command = command[:at] + dice.choice([*NOISE, ""]) + command[at + cut :]
    # Put in last and whole, so that no command can name another path outside the scratch folder.
    return command.replace(">NULL", ">/dev/null ")


class Scratch:
    def __init__(self, folder):
        self.programs, self.work, self.log = folder / "bin", folder / "work", folder / "log"
        self.programs.mkdir()
        for name, then in STAND_INS.items():
            program = self.programs / name
            program.write_text(f"#!{BASH}\nprintf '%s\\0' \"{name} $1\" >>'{self.log}'\n{then}\n")
            program.chmod(0o755)
        self.reset()

    def reset(self):
        shutil.rmtree(self.work, ignore_errors=True)
        (self.work / "d").mkdir(parents=True)
        for name in ("a", "rm", "publish"):
            (self.work / name).write_text("a\n")
        self.clean = self.files()

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.work.rglob("*")}

    def run(self, command):
        """The calls that the stand-ins saw, and whether any file changed."""
        self.log.write_text("")
        with subprocess.Popen(
            [BASH, "--norc", "-c", "--", command],
            cwd=self.work,
            env={"PATH": str(self.programs), "HOME": str(self.work), "FUNCNEST": "3"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as bash:
            try:
                bash.communicate(timeout=1)  # ends once background jobs have, too
            except subprocess.TimeoutExpired:
                with suppress(ProcessLookupError):
                    os.killpg(bash.pid, signal.SIGKILL)
        calls = self.log.read_text(errors="replace").split("\0")[:-1]
        if wrote := self.files() != self.clean:
            self.reset()
        return calls, wrote


@pytest.fixture
def scratch(tmp_path):
    return Scratch(tmp_path)


def test_the_stand_ins_notice_programs_and_writes(scratch):
    assert scratch.run("env y=1 timeout 5 rm b") == (["env y=1", "timeout 5", "rm b"], False)
    assert scratch.run("echo a >b") == ([], True)


@pytest.mark.parametrize("seed", SEEDS)
def test_what_policy_allows_does_no_more_in_bash_than_policy_saw(scratch, seed):
    dice = random.Random(seed)
    reads = others = 0
    for _ in range(COMMANDS_PER_SEED):
        command = mutate(dice, generate(dice, dice.randint(1, 3)))
        action = Action(kind="shell.exec", input={"command": command})
        reading = read_action(action, (), guarded_paths=(CHIPS_HOME,), cwd=str(scratch.work))
        as_read, at_all = (
            judge(reading, Situation(level=level, rules=RULES)).decision == "allow"
            for level in (1, 3)
        )
        if not at_all:
            continue
        calls, wrote = scratch.run(command)
        ran = {call.split(" ")[0] for call in calls}
        assert "rm" not in ran and "npm publish" not in calls, command
        if as_read:
            seen = {name for step in reading.steps if step.call for name, _ in step.call.programs}
            assert ran <= seen - {"touch", "npm"} and not wrote, command
        reads, others = reads + as_read, others + (not as_read)
    assert reads > 50 and others > 50, "too few commands were allowed to prove anything"
