"""A made-up day's work, for screenshots and for checking every screen when it is full."""

from decimal import Decimal

from playwright.sync_api import expect

_LISTS = ("runs", "spaces", "history", "harnesses", "policy", "spend", "people", "devices", "more")
LIST_SCREENS = {name: f"#/{name}" for name in _LISTS}
# A card also names its run's earlier calls, which are other cards' own.
OWN_PARTS = ".card-body > :not(.background)"
OLD = """def total(cart):
    owed = sum(cart.prices)
    return round(owed, 2)"""
NEW = """def total(cart):
    owed = sum(cart.cents)
    return Money(owed)"""
STORAGE = {
    "question_id": "storage",
    "prompt": "Where should sessions be stored?",
    "options": [
        {"value": "PostgreSQL", "description": "Already deployed, and survives restarts"},
        {"value": "Redis", "description": "Faster, but one more thing to run"},
    ],
}
FINAL_MESSAGE = """All **214 tests** pass on the new runner.
- Moved the settings to `pyproject.toml`
- Left the branch unpushed, as you asked"""
RULES = [
    {"match": "shell.exec", "decision": "allow", "when": {"starts_with": ["npm test"]}},
    {"match": "mcp.github.*", "decision": "ask"},
    {
        "match": "shell.exec",
        "decision": "deny",
        "when": {"starts_with": ["terraform destroy"]},
        "reason": "Only the on-call may do this",
    },
]


def spend(harness, usd, tokens):
    usage = {"input_tokens": tokens, "output_tokens": tokens // 20, "cost": {"usd": Decimal(usd)}}
    harness.tell("usage", scope="step", model="large-model", **usage)


def busy_day(chips):
    """Gives the fragment of every screen, by name."""
    owner = chips.owner

    release = chips.harness("Release job").start("Publish version 2.4.0", "infra")
    spend(release, "0.42", 31_000)
    release.tell("run.failed", error="The registry refused the upload: 2.4.0 already exists.")

    codex = chips.harness("Codex").start("Upgrade the test runner", "billing", branch="pytest")
    owner.decide(codex.ask("uv add --dev pytest"), "approved")
    spend(codex, "1.87", 412_000)
    owner.decide(codex.ask({"file_path": "pyproject.toml", "content": "…"}, "file.write"))
    owner.decide(codex.ask("git push --force"), "denied", reason="Open a pull request.")
    codex.tell("run.completed", summary=FINAL_MESSAGE)
    finished = codex.run_id
    codex.start("Keep money in whole cents", "billing", branch="cents")

    claude = chips.harness("Claude Code")
    policy = {"autonomy": 1, "rules": RULES}
    owner.send("policy.updated", harness_id=claude.id, policy=policy, budget_usd=20)
    claude.start("Fix the flaky checkout test", "storefront", branch="fix-checkout")
    reviewer = owner.add(owner.invite(), claude.space_id)
    claude.ask("grep -rn retry src/checkout")
    owner.decide(claude.ask("npm run lint"), "approved", scope="always")
    denied = claude.ask("rm -rf node_modules", approvers=["any"])
    reviewer.decide(denied, "denied", reason="The lock file is fine.")
    claude.tell("message.post", text="The test races the cart's save. I will await it.")
    owner.send("run.steer", run_id=claude.run_id, text="Good. Push when it is green.")
    spend(claude, "3.16", 688_000)
    claude.tell("run.status", phase="ship", verb_phrase="Pushing the fix")

    push = claude.ask("npm test && git push origin fix-checkout")
    change = {"file_path": "billing/invoice.py", "old_string": OLD, "new_string": NEW}
    edit = codex.ask(change, "file.write")
    question = codex.question(STORAGE)
    return LIST_SCREENS | {
        "inbox": "#/",
        "command": f"#/approvals/{push}",
        "edit": f"#/approvals/{edit}",
        "denied": f"#/approvals/{denied}",
        "question": f"#/questions/{question}",
        "run": f"#/runs/{claude.run_id}",
        "story": f"#/runs/{finished}",
        "space": f"#/spaces/{claude.space_id}",
        "harness": f"#/harnesses/{claude.id}",
    }


def card_of(page, text):
    """The card that holds `text`, brought into view from its top and looked at."""
    card = page.get_by_role("article").filter(has=page.locator(OWN_PARTS, has_text=text)).first
    card.evaluate("(card) => card.scrollIntoView()")
    page.wait_for_timeout(500)
    return card


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def submit(page, name):
    press(page.get_by_role("dialog").last, name)
    expect(page.get_by_role("dialog")).to_have_count(0)


def visit(page, fragment):
    """Opens a screen, and waits until it is drawn and at rest."""
    page.evaluate(
        """(hash) => hash === (location.hash || "#/") || new Promise((resolve) => {
            addEventListener("hashchange", () => resolve(), { once: true });
            location.hash = hash;
        })""",
        fragment,
    )
    page.locator("main h1").wait_for()
    page.locator("[aria-disabled]").first.wait_for(state="detached")
    at_rest(page)


def at_rest(page):
    page.wait_for_timeout(150)
    page.evaluate("Promise.allSettled(document.getAnimations().map((each) => each.finished))")
