import csv
import json
import re
import stat
import subprocess

import click

from chips.cli.main import COMMANDS, main
from tests.cli.terminals import Agent


def invite(cli, terminal, name, *options):
    terminal("login", cli.json("people", "invite", name, *options)["url"])


def test_every_command_has_help():
    for name in COMMANDS:
        assert main.get_command(click.Context(main), name).help


def test_help_loads_none_of_the_server(elsewhere):
    process = elsewhere.spawn(
        "--help",
        variables={"PYTHONPROFILEIMPORTTIME": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    imported = set(re.findall(r"\| +(\w+)$", process.communicate()[1], re.MULTILINE))
    assert "click" in imported and not imported & {"trio", "quart", "asyncpg"}


def test_an_unpaired_terminal_is_told_what_to_do(elsewhere):
    assert "chips up" in elsewhere.refusal("inbox")


def test_a_code_pairs_another_terminal_until_it_is_revoked(cli, elsewhere):
    pairing = cli.json("pair")
    assert {"code", "url", "expires_at"} < pairing.keys() and pairing["name"] == "Owner"
    url, typed = pairing["url"].partition("#")[0], pairing["code"].lower().split("-")
    assert "as Owner" in elsewhere("login", url, *typed, "--name", "Other laptop")
    assert stat.S_IMODE(elsewhere.home.stat().st_mode) == 0o700
    assert stat.S_IMODE((elsewhere.home / "logins.json").stat().st_mode) == 0o600
    assert "Other laptop (this one)" in elsewhere("devices")
    assert elsewhere.refusal("login", url, pairing["code"])
    cli("devices", "revoke", "other LAPTOP")
    assert "pair again" in elsewhere.refusal("inbox")


def test_a_lapsed_invitation_gets_a_new_code_that_says_whose_it_is(cli, elsewhere):
    assert "acts as Latecomer (member)" in cli("people", "invite", "Latecomer")
    elsewhere("login", cli.json("people", "code", "latecomer")["url"], "--name", "Desk")
    elsewhere("devices", "rename", "desk", "Laptop")
    listed = elsewhere.attempt("devices")
    assert re.search(r"\ds ago +Laptop \(this one\), with a code from Owner", listed.stdout)
    assert "A code from Owner can pair a device as Latecomer" in listed.stderr
    assert "chips people code" in cli.attempt("people", "invite", "Latecomer").stderr


def test_an_audit_token_is_shown_once_and_revoked_by_name(cli):
    assert cli("auditors", "add", "Archive").startswith("export CHIPS_AUDIT_TOKEN='chips_at_")
    assert "Archive" in cli("auditors")
    cli("auditors", "revoke", "archive")
    assert "Archive" not in cli("auditors")


def test_a_loopback_address_gets_no_qr(cli):
    result = cli.attempt("pair")
    assert "█" not in result.output and "tailscale serve" in result.stderr


def test_an_ask_is_handed_to_a_teammate_in_a_shared_space(server, cli, elsewhere):
    invite(cli, elsewhere, "Reviewer")
    space_id = cli("spaces", "open", "Releases").strip()
    cli("spaces", "add", "releases", "reviewer")
    agent = Agent.of(server.owner, "release-bot", space_id=space_id)
    approval = agent.ask("make release")
    assert "approver" in elsewhere.refusal("approve", approval)
    cli("hand-on", approval, "Reviewer")
    elsewhere("approve", approval)
    assert agent.approval(approval)["resolved_by_name"] == "Reviewer"

    elsewhere("say", "Shipped", "it")
    assert re.search("Reviewer +message.post +Shipped it", cli("log", "--space", "Releases"))
    cli("spaces", "remove", "Releases", "Reviewer")
    assert elsewhere.json("spaces") == []


def test_a_role_changes_what_a_person_may_do(cli, elsewhere):
    invite(cli, elsewhere, "On-call", "--role", "guest")
    assert elsewhere.refusal("audit", "verify")
    cli("people", "role", "on-call", "admin")
    elsewhere("audit", "verify")
    cli("people", "remove", "On-call")
    assert "On-call" not in cli("people")
    assert elsewhere.refusal("people")


def test_a_name_that_fits_two_is_not_guessed(cli):
    first, second = (cli("spaces", "open", "Twin").strip() for _ in range(2))
    refusal = cli.refusal("say", "--space", "Twin", "hello")
    assert first[-6:] in refusal and second[-6:] in refusal


def test_rotating_a_token_ends_the_old_one(cli, agent):
    exported = cli("tokens", "rotate", agent.name)
    assert agent.harness.get("/me").status == 401
    agent.harness.token = re.fullmatch(r"export CHIPS_HARNESS_TOKEN='(\w+)'\n", exported)[1]
    assert agent.harness.get("/me")["name"] == agent.name
    [token] = cli.json("tokens", "list", agent.name)
    cli("tokens", "revoke", token["id"])
    assert agent.harness.get("/me").status == 401
    cli("harnesses", "remove", agent.name)
    assert agent.name not in cli("harnesses")


def test_a_run_is_paused_steered_resumed_and_stopped(cli, agent):
    def state():
        return cli.json("runs", "show", agent.run_id)["state"]

    cli("runs", "pause", agent.name)
    assert state() == "paused"
    cli("runs", "steer", agent.run_id[-8:], "Use", "the", "other", "branch")
    assert "Use the other branch" in cli("runs", "show", agent.name)
    cli("runs", "resume", agent.run_id)
    assert state() == "running"
    approval = agent.ask()
    cli("runs", "stop", agent.run_id)
    assert agent.approval(approval)["resolution"] == "denied"
    assert agent.run_id in cli("runs", "--state", "cancelled", "--harness", agent.name)


def test_spend_adds_up_alike_by_harness_day_and_run(cli, agent):
    cli("prices", "set", "lab/model", "--input", "$2", "--output", "10.5")
    assert cli.json("prices", "show", "lab/model")[0]["output"] == 10.5
    agent.send("usage", scope="step", model="lab/model", input_tokens=10**6, output_tokens=10**6)
    cli("prices", "remove", "lab/model")
    agent.send("usage", scope="step", model="lab/model", input_tokens=5)
    for by in ("harness", "day", "run"):
        [row] = cli.json("spend", "--by", by, "--harness", agent.name)
        assert (row["usd"], row["unpriced"], row["input_tokens"]) == (12.5, 1, 10**6 + 5)
        assert "$12.50+" in cli("spend", "--by", by, "--harness", agent.name)


def test_use_with_no_price_is_never_shown_as_free(cli, agent):
    agent.send("usage", scope="step", model="unheard-of", input_tokens=5)
    shown = cli("spend", "--harness", agent.name)
    assert "unpriced" in shown and "$" not in shown


def test_following_the_log_prints_what_comes_next(cli, agent):
    following = ("log", "--follow", "--json", "--run", agent.run_id)
    with cli.spawn(*following, stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["type"] == "run.started"
            agent.send("message.post", text="later")
            assert json.loads(process.stdout.readline())["text"] == "later"
        finally:
            process.kill()


def test_an_export_is_the_whole_log_and_ends_at_the_verified_head(fresh, elsewhere):
    # A workspace of its own: on the shared one, members have spaces that the owner cannot read.
    cli, agent = elsewhere, Agent.of(fresh.owner, "Builder")
    cli("login", fresh.owner.post("/pairing-codes")["url"])
    events = [json.loads(line) for line in cli("audit", "export").splitlines()]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert len(cli("log", "--since", "0").splitlines()) == len(events)
    head = f"{events[-1]['seq']}:{events[-1]['hash']}"
    assert f"Head: {head}" in cli("audit", "verify")
    agent.ask()
    cli("audit", "verify", "--head", head.upper())
    assert cli.attempt("audit", "verify", "--head", f"2:{'0' * 64}").exit_code == 1
    later = cli("audit", "export", "--since", len(events))
    assert json.loads(later)["type"] == "approval.request"


def test_no_cell_of_a_csv_export_is_a_formula(cli, agent, tmp_path):
    for text in ("=1+1", " @SUM(A1)", "-2\n+3", "naïve " * 9000):
        agent.send("message.post", text=text)
    cli("audit", "export", "-o", tmp_path / "log.csv")
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["summary"] for row in rows[-4:-1]] == ["'=1+1", "' @SUM(A1)", r"'-2\n+3"]
    assert json.loads(rows[-2]["fields"])["text"] == "-2\n+3"
    assert "cut" in rows[-1]["fields"][-50:]
    assert "exists" in cli.refusal("audit", "export", "-o", tmp_path / "log.csv")


def test_verify_names_the_first_altered_event(fresh, elsewhere):
    elsewhere("login", fresh.owner.post("/pairing-codes")["url"])
    fresh.sql("ALTER TABLE events DISABLE TRIGGER append_only")
    fresh.sql("UPDATE events SET body = replace(body, 'Laptop', 'Forged')")
    [(altered,)] = fresh.sql("SELECT min(seq) FROM events WHERE body LIKE '%Forged%'")
    result = elsewhere.attempt("audit", "verify")
    assert result.exit_code == 1 and re.search(rf"does not hold.* {altered}\b", result.stdout)
