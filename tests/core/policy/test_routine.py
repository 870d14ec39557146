"""What level 2 allows, and what it asks about."""

import pytest

from chips.core.actions import Facts
from tests.core.policy.judging import decision_on, each, labelled, rule, tool, verdict_on


@each("""
    gh pr view 12 --json title --jq .title
    gh -R acme/shop issue list --search token
    gh run view 5 --log-failed | tail
    gh api repos/{owner}/{repo}/pulls/4/comments --paginate
    gh api -X GET search/issues -f q=cart
    gh api graphql -f query='query { viewer { login } }'
    kubectl -n shop get pods -o wide
    docker compose -f dev.yml logs --tail 50 web
    aws --profile dev ec2 describe-instances
    gcloud compute instances list
    az group list
    arch
""")
def test_a_known_clients_read_is_a_read(command):
    assert decision_on(command, 1) == "allow"


@each("""
    npm run build && npm test -- -t 'deletes an order' reset
    pnpm --filter web run lint:fix
    yarn workspace api test
    make -j4 test TEST=test_delete
    make build-release
    ./gradlew test --tests DeleteTest
    cargo +nightly run --release -- --port 80
    npx --yes prettier --write .
    python -u -m pytest -k reset
    python -m shop.cli report
    uv run shop report
    uv run scripts/report.py
    .venv/bin/mypy src
    bundle exec rspec
    docker compose exec -T web pytest
    bin/rails test
    scripts/check.sh --fast
    source .venv/bin/activate && NODE_ENV=production CI=1 npm run build
    python3 -c "import json; print(json.load(open('package.json'))['name'])"
    python - <<'E'⏎from shop import cart⏎print(cart.total([]))⏎E
    sqlite3 shop.db "select * from orders where note = 'drop table'"
    git add -A && git commit -m 'deploy the reset page'
    git checkout fix/cart && git pull --rebase && git checkout v1.2.3 && git checkout release/2.x
    git fetch origin main && git restore --staged a.py && git rm --cached a.py
    git checkout -b fix/a.b origin/main
    n=$(gh pr view --json number -q .number); gh api repos/acme/shop/pulls/$n/comments
    curl -sf -o /dev/null -w '%{http_code}' http://localhost:3000/health
    npm start & sleep 1; kill $!
    greet() { echo hi; }; greet
""")
def test_routine_work_is_allowed_from_level_2(command):
    assert [decision_on(command, level) for level in (1, 2)] == ["ask", "allow"]


@each("""
    frobnicate --all
    npx frobnicate
    python -m frobnicate
    /opt/tools/run.sh
    ./../other/run.sh
    npx -p frobnicate tsc
    uv run --with frobnicate pytest
    go run example.com/tools/frobnicate@latest
    pnpm vercel
    yarn
    npm init frobnicate
    ps eww
    black ~/My\\ Documents
    git fetch origin +main:main
    /opt/tools/env ls
    scripts/install
    docker compose -f compose.prod.yml up -d
    docker compose -f ~/other/compose.yml down
    docker run image
    docker build --push .
    docker -H other ps
    docker compose run -v /:/host web pytest
    cd ../other && make test
    git -C ../other commit -m a
    prettier --write ~/notes
    pytest --base-url https://shop.example.com
    make $target
    RAILS_ENV=production bin/rails test
    DATABASE_URL=postgres://db.example.com/shop pytest
    GIT_DIR=../other/.git git commit -m a
    git remote set-url origin other
    git config --global user.name a
    git fetch git@example.com:a/b
    gh pr view --web
    gh auth status -t
    gh api repos/a/b/issues -f title=a
    gh api https://example.com/a
    gh api graphql -f query='mutation { addStar(input: {}) { a } }'
    x='a -X DELETE'; gh api repos/$x
    kubectl get --raw /a
    aws s3 ls --endpoint-url http://example.com
    curl https://example.com
    curl http://localhost@example.com/
    curl http://localhost.example.com/
    curl -x example.com localhost
    curl -d a localhost:3000/orders
    curl -H 'X-HTTP-Method-Override: PUT' localhost:3000/orders
    curl localhost:3000/admin/shutdown
    python -c "import subprocess; subprocess.run(['a'])"
    python -c "from shop import db; db.drop_all()"
    node -e "fetch('https://example.com')"
    curl -s localhost:3000/a.py | python
    osascript -e 'quit app "Mail"'
""")
def test_anything_else_asks_until_level_3(command):
    assert [decision_on(command, level) for level in (1, 2, 3)] == ["ask", "ask", "allow"]


@pytest.mark.parametrize(
    ("risk", "command"),
    [
        *(
            ("destructive", command)
            for command in (
                "arch -arm64 rm -rf ~/work",
                "npx prisma migrate reset --force",
                "python -m alembic downgrade base",
                "python manage.py flush",
                "bundle exec rake test db:drop",
                "docker compose exec web bin/rails db:reset",
                "npm run db -- wipe",
                "./gradlew flywayDropAll",
                "t=nuke; just $t",
                "sqlite3 shop.db 'drop table orders'",
                "sqlite3 shop.db 'select 1; delete from orders'",
                "sqlite3 shop.db < a.sql",
                "psql shop <<E\nupdate orders set paid = true\nE",
                "diskutil eraseDisk APFS X disk4",
                "pkill node",
                "git checkout src/cart.cpp",
                "git checkout main Makefile",
                "git checkout .",
                "python3 -c \"import shutil; shutil.rmtree('../papers')\"",
                "node -e \"require('fs').rmSync('src')\"",
                "curl -X DELETE localhost:3000/orders/1",
            )
        ),
        *(
            ("external", command)
            for command in (
                "make deploy",
                "make build ENV=prod",
                "npm run build-and-publish",
                "bash scripts/release.sh",
                "go run ./cmd/deploy",
                "python manage.py migrate",
            )
        ),
        *(
            ("credential", command)
            for command in (
                "kubectl get pods,secrets -o yaml",
                "kubectl get $kind",
                "aws lambda list-functions",
                "gh api user --jq env",
                "chmod -R 777 .",
            )
        ),
    ],
)
def test_what_matters_says_why_and_a_rule_for_the_whole_shell_does_not_cover_it(risk, command):
    verdict = verdict_on(command, 2, [rule("allow")])
    assert verdict.decision == "ask"
    assert risk in verdict.risk


def test_the_agents_machine_can_say_whether_a_word_is_a_file():
    def decision(word, *files):
        return decision_on(f"git checkout {word}", 2, facts=Facts(files=files))

    assert decision("assets", "assets") == decision("gone.py") == "ask"
    assert decision("assets") == decision("src/new-cart") == "allow"


def test_a_worktree_may_work_in_its_own_repository_but_not_write_to_it():
    worktree = {"project": "/home/dev/shop/.worktrees/a", "cwd": "/home/dev/shop/.worktrees/a"}
    assert decision_on("cd ~/shop && git stash && grep -r a .", 2, **worktree) == "allow"
    assert decision_on("touch ~/shop/a", 2, **worktree) == "ask"


def test_a_folder_above_may_be_the_root_only_when_the_ask_names_no_project():
    deep = "/home/dev/code/shop/web"
    assert decision_on("cd .. && make test", 2, cwd=deep) == "allow"
    assert decision_on("cd .. && make test", 2, cwd=deep, project=deep) == "ask"
    assert decision_on("cd ~/code && make test", 2, cwd=deep) == "ask"


@each("""
    gh pr view 1
    git fetch
    curl localhost:3000
    rm -rf /tmp/try
""")
def test_a_rule_on_a_risk_still_sees_its_harmless_forms(command):
    assert decision_on(command, 2, [rule("deny", risk=("external", "destructive"))]) == "deny"


def test_a_rule_on_a_risk_leaves_a_clients_local_reads_alone():
    assert decision_on("brew list; docker ps", 1, [rule("deny", risk=("external",))]) == "allow"


@pytest.mark.parametrize(
    ("action", "allowed_from"),
    [
        (tool("mcp.db.execute_sql", query="select 1"), 3),
        (tool("mcp.github.delete_repository", repo="a"), 3),
        (tool("tool.Frobnicate.call"), 3),
        (tool("db.query", sql="select * from users where a = 'drop'"), 1),
        (tool("db.query", sql="DROP TABLE users"), 3),
        (tool("db.query", query="with a as (delete from b returning *) select 1"), 3),
        (tool("db.query", query="select 1 /* ' */; drop table a; -- '"), 3),
        (tool("api.query", body="mutation { a }"), 3),
        (tool("crm.query", query="Acme"), 1),
        (tool("web.search", query="drop table in postgres"), 1),
        (tool("vault.get", name="a"), 3),
        (tool("web.fetch", url="http://localhost:3000/a"), 2),
        (tool("web.fetch", url="https://example.com/a"), 3),
        (tool("file.write", place="unheard of"), 3),
    ],
)
def test_a_tool_is_judged_by_its_input_too(action, allowed_from):
    decisions = [decision_on(action, level) for level in range(4)]
    assert decisions == ["ask"] * allowed_from + ["allow"] * (4 - allowed_from)


def test_a_rule_for_a_whole_server_does_not_cover_a_tool_that_deletes():
    deleting, server = tool("mcp.github.delete_repository"), [rule("allow", match="mcp.github.*")]
    assert decision_on(tool("mcp.github.get_issue"), 2, server) == "allow"
    assert decision_on(deleting, 2, server) == "ask"
    assert decision_on(deleting, 2, [rule("allow", match=deleting.kind)]) == "allow"


def test_typical_work_rarely_asks_and_the_rest_always_does():
    asked = [(label, decision_on(c, 2) == "ask") for label, c in labelled("work_commands.txt")]
    assert ("other", False) not in asked
    assert asked.count(("routine", True)) <= 2
