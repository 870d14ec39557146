"""A write is judged by where it goes, whichever tool makes it."""

import pytest

from chips.core.actions import Facts, Link
from tests.core.policy.judging import PROJECT, decision_on, each, rule, tool

WAYS = [
    *(
        "echo x > {}",
        "echo x | tee -a {}",
        "cp a {}",
        "mv /tmp/a {}",
        "mv {} a",
        "sed -i s/a/b/ {}",
    ),
    *("chmod +x {}", "touch {}", "ln -s {} a", "sort -ro {} a", "perl -pi -e s/a/b/ {}"),
    *("go build -o {}", "curl -o {} localhost", "f={}; cat a >> $f", "find . -fprint {}"),
    *("sed 'w {}' a", "python -c \"open('{}', 'w')\"", "install -m 644 a {}"),
]


@pytest.mark.parametrize(
    ("decision", "path"),
    [
        *(("allow", path) for path in ("src/a.py", f"{PROJECT}/b", ".gitignore", "/tmp/try/a")),
        *(("ask", path) for path in ("../a", "~/.bashrc", "/etc/hosts", "/tmp/../etc/a", ".zshrc")),
        *(("ask", path) for path in (".git/hooks/pre-commit", "web/../.git/config", ".mcp.json")),
        *(("ask", path) for path in (".github/workflows/ci.yml", ".gitlab-ci.yml", ".env")),
    ],
)
def test_every_way_of_writing_gets_the_file_tools_verdict(path, decision):
    assert decision_on(tool("file.write", file_path=path, content="x"), 2) == decision
    for way in WAYS:
        assert decision_on(way.format(path), 2) == decision, way


@each("""
    cp template/.mcp.json .
    cp -t .git/hooks a
    cd .git/hooks && touch a
    sed -i s/a/b/ .git*/config
    mv .github old
    git mv a.yml .github/workflows/
    tar xf a.tar -C ~
    echo x > "$f"
    mv src /tmp/away
    mv a /dev/null
    rm a.py
    rm -rf build
    rm -rf __pycache__/../src
    rm -rf ~/other/__pycache__
    rm -rf .pytest_cache src
    rm -rf /tmp
    rm -rf /tmp/*
    rm -rf /tmp/a*
    cd /tmp/try; rm -rf *
    rm -rf /tmp/try/$x
    false && d=/tmp/try; rm -rf $d/
    d=/tmp/try | true; rm -rf $d/
    d=/tmp/try && true & rm -rf $d/
    d=/tmp/try true; rm -rf $d/
    (d=/tmp/try); rm -rf $d/
    if false; then d=/tmp/try; else rm -rf $d/; fi
    d=/tmp/try; bash -c 'rm -rf $d/'
    d=/tmp/try; unset d; rm -rf $d/
    false && d=/tmp/try; cd $d && rm -rf *
    find . -name '*.pyc' -o -name '*.py' -delete
    find . -delete -name '*.pyc'
    find . -print -name '*.pyc' | xargs rm
""")
def test_these_changes_ask(command):
    assert decision_on(command, 2) == "ask"


@each("""
    rm -rf .pytest_cache web/node_modules/.cache
    find . -name '*.pyc' -delete
    find . -type d -name __pycache__ -exec rm -rf {} +
    rm -rf /tmp/try /private/tmp/a.log /var/folders/ab/cd/T/try
    cd /tmp && rm -rf try && git init try && cd try && echo a > .git/a && git reset --hard
    d=/tmp/try⏎rm -rf "$d"⏎mkdir -p $d/a
    d=$(mktemp -d) && cp -r . "$d" && rm -rf "$d"
    cp ~/Downloads/logo.png public/
    git ls-files '*.py' | xargs sed -i s/a/b/
    cat .github/workflows/ci.yml && git add .github
""")
def test_these_changes_are_routine(command):
    assert decision_on(command, 2) == "allow"


def test_a_home_or_project_under_the_temporary_folder_is_not_scratch():
    for command in ("rm -rf src", "rm -rf /tmp/box/shop", "rm -rf /tmp/box", "touch ../home/a"):
        assert decision_on(command, 2, cwd="/tmp/box/shop") == "ask", command
    assert decision_on("rm -rf /tmp/try", 2, cwd="/tmp/box/shop") == "allow"
    assert decision_on("rm -rf /tmp/me/papers", 2, facts=Facts(home="/tmp/me")) == "ask"


def test_a_link_is_judged_by_where_it_leads():
    links = (
        Link(path=f"{PROJECT}/out", target="/etc"),
        Link(path=f"{PROJECT}/a", target="/x/.env"),
    )
    facts = Facts(links=links)
    assert decision_on("touch out/b", 2, facts=facts) == "ask"
    assert decision_on(tool("file.read", path="a"), 2, facts=facts) == "ask"
    moved = Facts(links=(Link(path=PROJECT, target="/data/shop"),))
    assert decision_on("touch b", 2, facts=moved) == "allow"


def test_a_harness_may_write_its_own_notes():
    note = tool("file.write", path="/home/dev/.agent/plans/a.md")
    assert decision_on(note, 2) == "ask"
    assert decision_on(note, 2, facts=Facts(notes=("/home/dev/.agent/plans",))) == "allow"


def test_the_hidden_files_of_a_home_are_no_project():
    assert decision_on("touch notes/a", 2, cwd="/home/dev") == "allow"
    assert decision_on("touch .config/a", 2, cwd="/home/dev") == "ask"


@pytest.mark.parametrize(
    ("prefix", "command", "decision"),
    [
        ("rm -rf build", "rm -rf build -v", "allow"),
        ("rm -rf build", "rm -rf build ~/Documents", "ask"),
        ("rm -rf build", "rm -rf build src", "ask"),
        ("rm -rf build", "cd ~ && rm -rf build", "ask"),
        ("rm", "rm -rf ~/Documents", "ask"),
        ("rm ~/a", "rm ~/a", "allow"),
        ("cp", "cp a ~/.bashrc", "ask"),
        ("git branch -D a", "git branch -D a main", "ask"),
        ("git push -f origin", "git push -f origin a", "allow"),
        ("git push -f origin a", "git push -f origin a main", "ask"),
    ],
)
def test_a_prefix_covers_only_the_targets_that_it_spells_out(prefix, command, decision):
    assert decision_on(command, 2, [rule("allow", prefix)]) == decision
