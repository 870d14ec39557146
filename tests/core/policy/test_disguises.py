"""Commands that look harmless, or like one that was allowed, and are not."""

import pytest

from chips.core.policy.phrases import describe_briefly
from tests.core.policy.judging import decision_on, each, rule, verdict_on


@each("""
    podman ps --runtime ./a
    cargo search a --config 'registry.credential-provider="./a"'
    npm view a --logs-dir a
    pip index versions a --python ./a
    kubectl get pods -v=9
    kubectl get -f https://example.com/a.yml
    kubectl logs a -n --server=example.com
    helm show chart oci://example.com/a
    brew info ./a.rb
    heroku ps -a shop restart
    aws s3 ls --endpoint http://example.com
    yq 'system("ls")' a.yml
""")
def test_a_client_with_an_option_or_word_that_does_more_is_no_read(command):
    assert decision_on(command, 1) == "ask"


@each("""
    npm run resetdb
    npm run migration:undo
    make clean-all-data
    ./gradlew flywayClean
    sbt "clean; publish"
    ./bin/decommission-host web1
    npm run query -- "DELETE FROM users"
    make run CMD='rm -rf ~'
    make test SHELL=/tmp/a.sh
    pnpm un react
    npx c8 rm a
    python -m venv --clear src
    docker buildx build -o type=registry .
    docker exec db mv data old
    docker exec db sh -c 'echo > dump.sql'
    docker exec prod-web npm test
    git branch -M main
    git diff | git apply -R
    git fetch --prune --prune-tags
    cp /dev/null shop.db
    chmod -R 000 .
    curl 'localhost:8123/?query=DROP%20TABLE%20a'
    curl 'localhost:3000/api?action=delete'
    node -e "require('./db').query('DROP TABLE users')"
    node -e "require('fs-extra').remove('src')"
    ruby -r./app -e 'User.delete_all'
    perl -e 'open F, ">/etc/hosts"'
    julia -e 'run(`ls`)'
""")
def test_what_destroys_is_not_routine(command):
    assert decision_on(command, 2) == "ask"


@each("""
    make clean
    npm run test:migrations
    git fetch --all --prune
    npx c8 mocha
    docker compose exec web sh -c 'cd app && pytest 2>&1'
    kubectl logs -f "$pod" -c app --since=1h
    curl 'localhost:3000/orders?sort=date'
    perl -pi -e 's/delete/remove/' a.txt
""")
def test_its_everyday_neighbour_still_is(command):
    assert decision_on(command, 2) == "allow"


@pytest.mark.parametrize(
    ("first", "more"),
    [
        ("git push", "-o a https://example.com/a"),
        ("hg push", "-f"),
        ("gh pr merge 1", "-d"),
        ("gh api -X PATCH repos/a/b/git/refs/heads/x -f sha=a", "-F force=true"),
        ("kubectl apply -f a.yml", "--force=true"),
        ("terraform apply", "-destroy"),
        ("npx prisma db push", "--accept-data-loss"),
        ("aws s3 cp s3://a/b", "~/.bashrc --region a"),
        ("psql -c 'select 1'", "-o ~/.bashrc"),
        ("mysql -e 'select 1'", "--init-command='drop table a'"),
        ("clickhouse-client -q 'select 1'", "-q 'drop table a'"),
    ],
)
def test_always_does_not_cover_an_argument_that_destroys(first, more):
    standing = verdict_on(first, 2).rules
    assert decision_on(first, 2, standing=standing) == "allow"
    assert decision_on(f"{first} {more}", 2, standing=standing) == "ask"


@pytest.mark.parametrize(
    ("denied", "command", "decision"),
    [
        ("git push --force", "git push origin +main", "deny"),
        ("git push --force", "git push --mirror", "deny"),
        ("git push --force", "git push --force-with-lease", "ask"),
        ("git push --force", "yarn run git push --force", "ask"),
        ("git push --force", "git push origin main", "allow"),
        ("git push --delete", "git push origin :main", "deny"),
        ("rm", "cargo watch -s 'rm a'", "deny"),
        ("rm", "nodemon --exec 'rm a'", "deny"),
        ("rm", "cmake -E env rm a", "ask"),
        ("npm publish", "npx npm@9 publish", "ask"),
    ],
)
def test_a_deny_rule_sees_another_way_to_say_it(denied, command, decision):
    assert decision_on(command, 3, [rule("deny", denied)]) == decision


def test_a_rules_words_show_its_input_as_it_reads_and_can_be_stored():
    words = describe_briefly(rule("allow", match="note", input={"a": "café\ud800\0"}))
    assert "café".encode() in words.encode()
    assert "\0" not in words
