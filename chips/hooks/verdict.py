"""What a hook concludes, before it is put in a harness's dialect."""

from chips.client.values import Record

NO_OPINION = "no opinion"  # The harness's own permissions apply.
ALLOW = "allow"  # A person, or a person's rule, said yes.
DENY = "deny"
STOP = "stop"  # Deny, and end the turn.
TO_THE_DESK = "to the desk"  # Chips is unreachable: ask whoever sits at the harness, or deny.
CARRY_ON = "carry on"  # At the end of a turn: `reason` is the next instruction.


class Verdict:
    """`reason` explains a refusal. `context` is for the agent, and `notice` for the user."""

    def __init__(
        self,
        decision: str = NO_OPINION,
        reason: str = "",
        *,
        edited: Record | None = None,
        context: str = "",
        notice: str = "",
    ) -> None:
        self.decision = decision
        self.reason = reason
        self.edited = edited
        self.context = context
        self.notice = notice

    @property
    def refuses(self) -> bool:
        return self.decision in (DENY, STOP, TO_THE_DESK)
