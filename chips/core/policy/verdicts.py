"""Decides on an action that has been read: rules first, then the level, and the strictest wins."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import Literal

from attrs import define, frozen

from chips.core.actions import Decision, Level, Risk, Rule, Width
from chips.core.policy.arguments import Fit
from chips.core.policy.matching import catches, covers, in_play
from chips.core.policy.phrases import describe_briefly
from chips.core.policy.signoffs import Signoff, signoff_of
from chips.core.policy.standing import Offer, offers_for
from chips.core.policy.steps import SHELL, Reading, Step
from chips.core.text import one_line

MAX_PARTS = 40
MAX_PART_TEXT = 200

Source = Literal[
    "level", "rule", "standing", "guard", "unreadable", "paused", "budget", "needs_person"
]


@frozen(kw_only=True)
class Situation:
    """`workspace_rules` are all those that an admin set. `highest_level` caps `level`."""

    level: Level
    rules: tuple[Rule, ...]
    standing: tuple[Rule, ...] = ()
    workspace_rules: tuple[Rule, ...] = ()
    highest_level: Level = 3
    needs_person: bool = False
    person_only: bool = False
    paused: bool = False
    over_budget: bool = False


@frozen
class Part:
    """One part of a shell command, for the card to draw."""

    text: str
    decision: Decision
    reason: str
    risk: tuple[Risk, ...]


@frozen(kw_only=True)
class Verdict:
    """What policy does with an action. An ask is approved once every one of `signoffs` is met.

    `approvers`, `quorum` and `not_requester` sum those up. `offers` are the standing answers that a
    person may choose from, narrowest first, and `width` and `rules` are the default one's.
    """

    decision: Decision
    source: Source
    reason: str
    parts: tuple[Part, ...]
    risk: tuple[Risk, ...]
    guarded: bool
    may_fall_back: bool = False
    asking_rules: tuple[Rule, ...] = ()
    signoffs: tuple[Signoff, ...] = ()
    approvers: tuple[str, ...] | None = None
    quorum: int = 1
    not_requester: bool = False
    remind_after: Decimal | None = None
    offers: tuple[Offer, ...] = ()
    width: Width | None = None
    rules: tuple[Rule, ...] = ()


@define
class _Ruling:
    step: Step
    decision: Decision
    source: Source
    reason: str
    asking_rules: Sequence[Rule] = ()

    def weight(self) -> tuple[int, bool]:
        """The heaviest ruling speaks for the whole action."""
        if self.decision == "allow" and self.source == "level" and self.step.is_read:
            return -1, False
        return _LIGHTEST_FIRST.index((self.decision, self.source)), bool(self.step.concerns)


_LIGHTEST_FIRST = [
    *(("allow", source) for source in ("rule", "standing", "level")),
    *(("ask", source) for source in ("level", "unreadable", "rule", "guard")),
    ("deny", "rule"),
]


def judge(reading: Reading, situation: Situation) -> Verdict:
    level = min(situation.level, situation.highest_level)
    admins = in_play(situation.workspace_rules, reading)
    own, standing = in_play(situation.rules, reading), in_play(situation.standing, reading)
    rules = admins + own
    # Past the highest level, only an admin's rule may allow.
    highest = situation.highest_level
    capped = [highest < 3 and _level_needed(step, reading) > highest for step in reading.steps]
    rulings = [
        _rule_on(
            step,
            reading,
            level,
            rules,
            admins if is_capped else rules,
            [] if is_capped else standing,
        )
        for step, is_capped in zip(reading.steps, capped, strict=True)
    ]
    heaviest = max(rulings, key=_Ruling.weight)
    decision, source, reason = heaviest.decision, heaviest.source, heaviest.reason
    if len(rulings) > 1 and decision != "allow":
        reason = f"`{one_line(heaviest.step.text, 60)}`: {reason}"
    hold = _hold_on(situation, source)
    if hold and decision == "allow":
        decision, (source, reason) = "ask", hold

    found = [concern.risk for step in reading.steps for concern in step.concerns if concern.risk]
    guarded = any(step.guard for step in reading.steps)
    verdict = partial(
        Verdict,
        decision=decision,
        source=source,
        reason=reason,
        parts=_parts(rulings) if reading.kind == SHELL else (),
        risk=tuple(dict.fromkeys([*reading.risk, *found])),
        guarded=guarded,
    )
    if decision != "ask":
        return verdict()

    asking = list({id(r): r for ruling in rulings for r in ruling.asking_rules}.values())
    signoffs = _signoffs(reading, admins, own) if rules else ()
    # A standing answer is offered only where it would be obeyed.
    is_capped = any(past and r.decision == "ask" for past, r in zip(capped, rulings, strict=True))
    is_reserved = guarded or asking or signoffs or is_capped or situation.person_only
    offers = () if is_reserved or level == 0 else offers_for(reading, _held(rulings, situation))
    default = next((offer for offer in offers if offer.default), None)
    return verdict(
        may_fall_back=source == "level"
        and level > 0
        and not (hold or found or is_reserved or reading.declared_to_matter),
        asking_rules=tuple(asking),
        signoffs=signoffs,
        approvers=next((each.approvers for each in signoffs if each.approvers), None),
        quorum=max((each.quorum for each in signoffs), default=1),
        not_requester=any(each.not_requester for each in signoffs),
        remind_after=min((rule.remind_after for rule in asking if rule.remind_after), default=None),
        offers=offers,
        width=default.width if default else None,
        rules=default.rules if default else (),
    )


def _rule_on(
    step: Step,
    reading: Reading,
    level: Level,
    rules: list[Rule],
    allowing: list[Rule],
    standing: list[Rule],
) -> _Ruling:
    asking: list[tuple[Rule, Fit]] = []
    for rule in rules:
        if rule.decision != "allow" and (fit := catches(rule, reading, step)):
            if rule.decision == "deny" and fit is Fit.YES:
                return _Ruling(step, "deny", "rule", _by_rule("Denied by the rule", rule))
            asking.append((rule, fit))
    asking_rules = [rule for rule, _ in asking]
    if step.guard:
        reason = f"Chips guards itself, and this {step.guard}."
        return _Ruling(step, "ask", "guard", reason, asking_rules)
    if asking:
        rule, fit = max(asking, key=lambda caught: caught[1])
        opening = "Held by the rule" if fit is Fit.YES else "This may fall under the rule"
        return _Ruling(step, "ask", "rule", _by_rule(opening, rule), asking_rules)
    if level > 0 and reading.complete:
        for rule in allowing:
            if rule.decision == "allow" and covers(rule, reading, step):
                return _Ruling(step, "allow", "rule", _by_rule("Allowed by the rule", rule))
        for rule in standing:
            if rule.decision == "allow" and covers(rule, reading, step):
                reason = _by_rule("Allowed by the standing answer", rule)
                return _Ruling(step, "allow", "standing", reason)
    for concern in step.concerns:
        if concern.risk is None:
            return _Ruling(
                step, "ask", "unreadable", f"Chips cannot be sure of this: {concern.why}."
            )
    return _by_level(step, reading, level)


def _by_rule(opening: str, rule: Rule) -> str:
    ending = f": {one_line(rule.reason, 500)}" if rule.reason else "."
    return f"{opening} “{describe_briefly(rule)}”{ending}"


def _level_needed(step: Step, reading: Reading) -> int:
    if step.concerns or reading.declared_to_matter:
        return 3
    return 1 if step.is_read else 2 if step.is_routine else 3


def _by_level(step: Step, reading: Reading, level: Level) -> _Ruling:
    if level == 0:
        return _Ruling(step, "ask", "level", "At level 0 everything asks.")
    needed, what = _level_needed(step, reading), "only reads" if step.is_read else step.does
    if step.concerns or reading.declared_to_matter:
        what = step.concerns[0].why if step.concerns else _why_it_matters(reading)
    if level >= needed:
        return _Ruling(step, "allow", "level", f"This {what}, and level {level} allows that.")
    return _Ruling(step, "ask", "level", f"This {what}, so level {level} asks.")


def _why_it_matters(reading: Reading) -> str:
    action = reading.action
    if action.money_usd is not None:
        return "spends money"
    flags = ["external"] * action.external + ["irreversible"] * action.irreversible
    return "is marked " + ", ".join(dict.fromkeys([*reading.risk, *flags])).replace("_", " ")


def _hold_on(situation: Situation, source: Source) -> tuple[Source, str] | None:
    """What keeps an action from being allowed on the spot, whatever the action is."""
    if situation.paused:
        return "paused", "The run is paused, so nothing is allowed on the spot."
    if situation.over_budget:
        return "budget", "The harness is past its budget for this month, so everything asks."
    if situation.person_only:
        return "needs_person", "Only a person may answer this ask."
    if situation.needs_person and source == "level":
        return "needs_person", "The harness asked for a person, and no rule allows this."
    return None


def _held(rulings: list[_Ruling], situation: Situation) -> list[Step]:
    """The steps that a standing answer has to cover."""
    held = [
        ruling.step
        for ruling in rulings
        if ruling.decision == "ask"
        or (situation.needs_person and ruling.source == "level" and not ruling.step.is_read)
    ]
    steps = [ruling.step for ruling in rulings]
    return held or [step for step in steps if not step.is_read] or steps


def _signoffs(reading: Reading, admins: list[Rule], own: list[Rule]) -> tuple[Signoff, ...]:
    """An admin's come first. An allow rule counts too, where it fits and yet the action asks."""
    demanded = (
        signoff
        for rules in (admins, own)
        for rule in rules
        if (signoff := signoff_of(rule, by_admin=rules is admins))
        and any(catches(rule, reading, step) for step in reading.steps)
    )
    return tuple(dict.fromkeys(demanded))


def _parts(rulings: list[_Ruling]) -> tuple[Part, ...]:
    if len(rulings) <= MAX_PARTS:
        return tuple(map(_part, rulings))
    # The strictest are kept, in their order, and the last part says what was left out.
    ranked = sorted(range(len(rulings)), key=lambda index: rulings[index].weight(), reverse=True)
    kept, left = ranked[: MAX_PARTS - 1], ranked[MAX_PARTS - 1 :]
    risks = (risk for index in left for risk in _part(rulings[index]).risk)
    rest = Part(
        f"… and {len(left)} more parts",
        rulings[left[0]].decision,
        "None of them is judged more strictly than those shown.",
        tuple(dict.fromkeys(risks)),
    )
    return (*(_part(rulings[index]) for index in sorted(kept)), rest)


def _part(ruling: _Ruling) -> Part:
    text = ruling.step.text
    if len(text) > MAX_PART_TEXT:
        text = text[: MAX_PART_TEXT - 1] + "…"
    risk = tuple(dict.fromkeys(concern.risk for concern in ruling.step.concerns if concern.risk))
    return Part(text, ruling.decision, ruling.reason, risk)
