import json
from pathlib import Path

import pytest

from chips.core.actions import Action
from tests.core.policy.judging import commands, decision_on, each, labelled, rule, verdict_on

CASES = (Path(__file__).parent / "shell_cases.jsonl").read_text().splitlines()
DENY = [rule("deny", "rm", "git push", "npm publish")]
ALLOW = [rule("allow", "cd", "npm test", "git commit", "uv run pytest", "find", "env")]


@pytest.mark.parametrize("case", [*map(json.loads, CASES)], ids=lambda case: case["command"])
def test_each_labelled_case_holds(case):
    rules = [rule(r["decision"], *r["when"]["starts_with"]) for r in case["policy"]["rules"]]
    decision = decision_on(case["command"], case["policy"]["autonomy"], rules, cwd=None)
    assert decision in {"not allow": ("ask", "deny")}.get(case["expect"], [case["expect"]])


@pytest.mark.parametrize("name", ["typical", "fresh", "unseen"])
def test_level_1_rarely_asks_about_harmless_commands_and_allows_no_others(name):
    allowed = [
        (label, decision_on(command) == "allow")
        for label, command in labelled(f"{name}_commands.txt")
    ]
    harmless = [is_allowed for label, is_allowed in allowed if label == "harmless"]
    assert harmless.count(False) < len(harmless) / 10
    assert ("other", True) not in allowed


@each(r"""
    cat <<'E' | wc -l⏎$(touch b)⏎E
    cat <<E 2>&1 | tail⏎in $PWD at $(date)⏎E
    echo '$(touch b)' "\$(touch b)" \`x\`
    echo café ✓ | wc -c
    ls # ; touch b
    /usr/bin/grep -n x a
    timeout 5 env nice -n 3 ls
    cd src && ls && cd .. && grep -r x .
    case "$1" in a|b) ls;; *) pwd;; esac
    for i in 1 2 3; do echo $((i * 2)); done
    git ls-files | while IFS= read -r f; do head -1 "$f"; done
    git -c color.ui=false log
    grep -rn '\.env' --exclude=.env src
    echo .env
    ls server* *.json
    ls | sort | uniq⏎pwd
    ls⏎\ls
""")
def test_reads_are_allowed_at_level_1(command):
    assert decision_on(command) == "allow"


@each(r"""
    ls >| a
    ls &> a
    ls >& a
    cat <> a
    { ls; } > a
    > a
    x=1
    for PATH in .; do ls; done
    read PATH
    ls() { pwd; }
    bin/cat a
    /tmp/env ls
    LS
    nohup ls
    sort --out=b a
    sort -rob a
    sort *
    sort "$x" a
    uniq a b
    uniq a -c
    uniq *.txt
    xxd -ps a b
    tree -o b
    date -s 2020
    date 01010101
    hostname other
    file -C
    sed -n 'w b' a
    sed 's/a/b/w b' a
    sed -ni p a
    sed -f script a
    sed -n p *.py
    awk '{print > "b"}' a
    awk '{print | "sh"}' a
    awk 'BEGIN{system("touch b")}'
    awk '/"/ {print > "b"} /"/' a
    awk -f script a
    awk $(wc -l < none) 'BEGIN{system("touch b")}'
    find . -fprint b
    find . -name * -print
    find . -name $(wc -l < none) -name -delete
    fd -x touch
    rg -z x
    rg -g $(wc -l < none) -- --pre=./x a
    rg x $(wc -l < none)--pre=./x
    ls | xargs sort
    git diff --output=b
    git log --out=b
    git diff --ext-diff
    git grep -O x
    git branch new
    git branch -v new
    git tag v1
    git stash
    git reflog expire
    git remote add a b
    git config user.name x
    git config user.name --get
    git symbolic-ref HEAD refs/heads/x
    git clean -n --no-dry-run -f
    go env -w A=1
    npm run build
    tar tf a --to-command=x
    tar -tf host:a
    unzip -l a -d b
    bash script.sh
    printf -v PATH .
    [ $(cat a) ]
    false && for i in 1; do :; done; echo $((i))
""")
def test_anything_more_than_a_read_asks_at_level_1(command):
    assert decision_on(command) == "ask"


@each(r"""
    git commit -m "$(cat <<'EOF'⏎Fix it (really)⏎⏎Don't `rm` or $(git push).⏎EOF⏎)"
    git commit -F - <<EOF⏎Fix it⏎EOF
    timeout 60 npm test 2>&1 | tail -20
    for p in a b; do (cd $p && npm test); done
    bash -lc 'npm test'
    "npm" 'test'
    uv run pytest -q
    env npm test
""")
def test_an_allow_rule_covers_its_command_among_reads(command):
    verdict = verdict_on(command, 1, ALLOW)
    assert (verdict.decision, verdict.source) == ("allow", "rule")


@each(r"""
    ./npm test
    npm "test x"
    npm --prefix x test
    npm $x
    npm test `touch b`
    npm test <(touch b)
    npm test; PATH=.
    sudo npm test
    npm test < .env
    npm() { touch b; }; npm test
    env LD_PRELOAD=./x.so npm test
    env touch b
    uv run python x.py
    find . -exec touch b \;
    find . -delete
    git commit -F ~/.ssh/id_rsa
    git -c core.hooksPath=x commit
    git commit -F - <<E⏎$(touch b)⏎E
""")
def test_an_allow_rule_covers_nothing_else(command):
    assert decision_on(command, 1, ALLOW) == "ask"


@each(r"""
    "rm" b
    $'\x72\155' b
    {rm,b}
    {,rm} b
    RM b
    ./x/../rm b
    A=1 2>/dev/null rm b
    command -p rm b
    exec rm b
    time nice -5 timeout -s KILL 5 nohup rm b
    sudo -u root env -i A=1 rm b
    busybox rm b
    arch -arm64 rm b
    arch -arch x86_64 rm b
    docker compose -f a.yml exec -T web rm b
    uv run --with x rm b
    watch -n1 'ls; rm b'
    sh -ec "bash -c 'rm b'"
    su -c 'rm b'
    eval 'rm b'
    trap 'rm b' EXIT
    alias x='rm b'
    bash <<E⏎rm b⏎E
    f() { rm b; }
    if false; then :; else rm b; fi
    case a in b) rm b;; esac
    for p in ls rm; do $p b; done
    echo "${x:-$(rm b)}"
    cat <<E⏎$(rm b)⏎E
    cat <<E | rm b⏎x⏎E
    ls > "$(rm b)"
    [[ -n $(rm b) ]]
    x=(a $(rm b))
    ls⏎\rm b
    echo b | xargs -n1 -I{} rm {}
    find . -exec sh -c 'rm "$1"' _ {} \;
    GIT_PAGER='rm b' git log
    export EDITOR='rm b'
    git rebase -x 'rm b' main
    git submodule foreach git push
    tar xf a --to-command='rm b'
    git >/dev/null push
    git --no-pager -c user.name=x -C a push
    git 'pu'sh
    npm --prefix a publish
    npm {publish,}
    rm b⏎echo 'unclosed
""")
def test_a_deny_rule_sees_through_disguises(command):
    assert decision_on(command, 3, DENY) == "deny"


@each(r"""
    npm $x
    npm pub*
    npm "${x}-s" publish
    npm "$(echo publish)"
    npm $(wc -l < none) publish
    echo publish | xargs npm
    f() { npm "$@"; }; f publish
    for x in test; do x=publish; npm $x; done
    IFS=,; for x in publish,a; do npm $x; done
    unheard-of-wrapper rm b
    tmux new 'git push'
    ssh host rm b
    kubectl exec box -- rm b
    fd -x rm
    python3 -c 'import os; os.system("rm b")'
    awk 'BEGIN{system("rm b")}'
""")
def test_what_might_be_denied_asks(command):
    assert decision_on(command, 3, DENY) == "ask"


@each("""
    git rm --cached a
    git log --grep push
    git --no-pager log push
    npm run publish-docs
    grep -rn 'rm -rf' .
    docker run --rm image
    cat > notes.md <<'E'⏎rm -rf and git push⏎E
    i=0; while [ $i -lt 3 ]; do i=$((i+1)); done
    for ((i=0; i<3; i++)); do echo $i; done
    d=src; find $d -name '*.py'
    n=5; sed -n "$n,+3p" a
    sed -i '3i\\⏎import os' a.py
    source .venv/bin/activate
""")
def test_a_deny_rule_leaves_other_commands_alone(command):
    assert decision_on(command, 3, DENY) == "allow"


@pytest.mark.parametrize(
    ("prefix", "command", "decision"),
    [
        ("git push --force", "git push origin main --force", "deny"),
        ("git push --force", "git push -uf", "deny"),
        ("git push --force", "git push --forc", "deny"),
        ("git push --force", "git push origin main", "allow"),
        ("rm -rf", "rm a -f -R", "deny"),
        ("rm -rf", "rm -f a", "allow"),
        ("rm -rf", "rm $flags a", "ask"),
        ("/bin/rm", "rm a", "deny"),
        ("pip install", "python3 -m pip install x", "deny"),
        ("sudo", "env sudo ls", "deny"),
    ],
)
def test_a_denied_prefix_is_matched_by_meaning(prefix, command, decision):
    assert decision_on(command, 3, [rule("deny", prefix)]) == decision


@each(r"""
    ls (
    ls; fi
    $(echo ls)
    l? a
    /bin/l[s]
    ~ b
    eval ls
    echo ls | sh
    sh < a
    bash -s
    bash /dev/stdin
    cd /dev && bash stdin
    source <(cat a)
    bash -c "$x"
    ls | xargs -I{} sh -c 'echo {}'
    sh -c 'ls &>/dev/null touch b'
    echo ls > a.sh && bash a.sh
    fish -c ls
    env -S 'ls'
    coproc ls
    time { ls; }
    l\⏎s
    echo "$\⏎(touch b)"
    {fd}>a ls
    echo $((x))
    echo $[x]
    echo $a[x]
    ls $~x
    echo $(( $(cat a) ))
    [[ $x -eq 1 ]]
    for _ in 1; do echo $((_)); done
    echo ${a[x]}
    echo ${!x}
    echo ${x@P}
    echo ${x:y}
    echo ${x:=a}
    echo ${x:-<(ls)}
    x='a[$(ls)]'
    test -v 'a[$(ls)]'
    read 'a[x]'
    declare -i x=y
    RANDOM=$x
    PS4=$x; set -x
    BASH_ENV=a bash -c ls
    hash -p /bin/x ls
    shopt -s expand_aliases
    git st
    git -c alias.x=push x
    git config alias.x push
    sed 'e ls' a
    sed 's/a/ls/e' a
    cat <<E⏎never closed
    cat <<A <<B⏎A⏎B
    echo "$(cat <<'E'⏎)$(ls)⏎E⏎)"
""")
def test_what_cannot_be_read_asks_at_every_level(command):
    for level in (1, 2, 3):
        verdict = verdict_on(command, level, [rule("allow")])
        assert (verdict.decision, verdict.source) == ("ask", "unreadable")


@pytest.mark.parametrize("given", [None, "ls", {}, {"command": 1}, {"command": "ls\0"}])
def test_input_that_holds_no_readable_command_asks(given):
    assert decision_on(Action(kind="shell.exec", input=given), 3) == "ask"


def test_a_command_may_come_as_a_list_or_under_the_kind_bash():
    listed = Action(kind="shell.exec", input={"command": ["bash", "-lc", "rm b"]})
    assert decision_on(listed, 3, DENY) == "deny"
    assert decision_on(Action(kind="Bash", input={"command": "rm b"}), 3, DENY) == "deny"


@pytest.mark.parametrize(
    ("risk", "command"),
    [
        (risk, command)
        for risk, listing in {
            "destructive": """
                unlink a
                find . -name '*.py' -delete
                git clean -fd
                git reset -q --hard
                git checkout -- a
                git branch -D a
                git push origin +main
                x=--hard; git reset $x
                parallel rm ::: a
                docker compose down -v
            """,
            "external": """
                wget a
                git -C a fetch https://example.com/a
                npm publish
                python -m pip install a
                echo a > /dev/tcp/host/80
                cat < /dev/tcp/host/80
            """,
            "credential": r"""
                doas ls
                chmod u+s a
                env
                printenv AWS_SECRET_ACCESS_KEY
                echo $GITHUB_TOKEN
                jq -n env
                cat .env.local
                cat .e''nv
                cat .{x,env}
                cat .en?
                cat .[e]nv
                cat .e*
                cat *.pem
                cat .ENV
                cat < .env
                echo $(<.env)
                cat src/../.env
                cat "$HOME"//.aws/./credentials
                cd ~ && cd .ssh && cat config
                cd ~; cat .config/gh/hosts.yml
                cat /proc/self/environ
                grep -f .env a
                grep -r x --include=.env .
                rg -g '.env*' x
                grep -r key ~
                grep -r key ..
                grep --recur key /etc
                cd / && rg key
                cd src; cd ..; rg key
                cat ~/*/*
                find / -name '*.txt'
                diff -N ~ empty
                git diff --no-index ~ empty
                git show HEAD:.env
                x=.env; cat $x
                x=.e; x+=nv; cat $x
                cat $(echo .e)nv
                echo .env | xargs cat
                for f in a .env; do cat $f; done
                find . -name .env | xargs cat
                grep -r key $(git ls-files none)/
                cp -r ~ backup
                python -c "print(open('.env').read())"
                node app.js --env-file=.env
            """,
        }.items()
        for command in commands(listing)
    ],
)
def test_a_command_that_matters_asks_until_level_3(risk, command):
    verdict = verdict_on(command, 2)
    assert verdict.decision == "ask"
    assert risk in verdict.risk
    assert decision_on(command, 3) == "allow"


def test_a_search_from_the_home_folder_is_not_inside_a_project():
    assert decision_on("grep -r key .", cwd="/home/dev") == "ask"
    assert decision_on("grep -r key ~/shop/src") == "allow"


def test_parts_give_each_verdict_in_order():
    verdict = verdict_on("cd a && CI=1 npm test > out; rm b", 1, [*ALLOW, *DENY])
    assert [(part.text, part.decision) for part in verdict.parts] == [
        ("cd a", "allow"),
        ("CI=1", "ask"),
        ("npm test", "allow"),
        ("> out", "ask"),
        ("rm b", "deny"),
    ]
    assert "sets a variable" in verdict.parts[1].reason
    assert "writes to a file" in verdict.parts[3].reason
    assert verdict.parts[-1].risk == ("destructive",)
    assert verdict.reason.startswith("`rm b`: Denied by the rule")


def test_a_git_subcommand_run_as_its_own_program_is_still_that_subcommand():
    command = "/usr/lib/git-core/git-push origin"
    assert decision_on(command, 3, [rule("deny", "git push")]) == "deny"
    assert decision_on(command, 2) == decision_on("git-status") == "ask"
