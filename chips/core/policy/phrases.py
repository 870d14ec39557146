"""Rules in plain words."""

from chips.core.actions import Rule
from chips.core.text import one_line


def describe(rule: Rule) -> str:
    """Such as: allow shell.exec starting with `npm test`."""
    phrases = [rule.decision, one_line(rule.match, 80)]
    if when := rule.when:
        if when.starts_with:
            shown = [f"`{one_line(prefix, 60)}`" for prefix in when.starts_with[:5]]
            more = len(when.starts_with) - len(shown)
            phrases.append("starting with " + " or ".join(shown + [f"{more} more"] * bool(more)))
        if when.command is not None:
            phrases.append(f"exactly `{one_line(when.command, 80)}`")
        if when.input is not None:
            phrases.append("with one exact input")
        if when.risk:
            phrases.append("with risk " + " or ".join(dict.fromkeys(when.risk)))
        for name, flag in (("external", when.external), ("irreversible", when.irreversible)):
            if flag is not None:
                phrases.append(f"when {name}" if flag else f"when not {name}")
        if when.money_usd_over is not None:
            phrases.append(f"over ${one_line(str(when.money_usd_over), 30)}")
    return " ".join(phrases)
