"""What the clients were told, beside what the database holds in the end."""

from attrs import Factory, define


@define
class Write:
    """One write, sent with one key until it had an answer."""

    sender_id: str
    key: str
    fields: dict
    first_sent: float  # By the clients' own clock.
    answered: float
    attempts: int
    status: int
    answer: dict


@define
class Waited:
    approval_id: str
    status: int
    answer: dict
    answered: float
    ran_to_its_timeout: bool = False


@define
class History:
    writes: list[Write] = Factory(list)
    waits: list[Waited] = Factory(list)
    readers: list[list[dict]] = Factory(list)
    faults: list[str] = Factory(list)
    clock_jumps: list[list[float]] = Factory(list)
    # Read once the faults are over.
    log: list[dict] = Factory(list)
    audit: dict = Factory(dict)
    node_logs: list[str] = Factory(list)
