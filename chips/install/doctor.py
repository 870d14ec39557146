"""Everything that `chips doctor` looks at, by topic."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from chips.client.errors import Failure
from chips.client.home import chips_home
from chips.client.values import Record
from chips.hooks.harnesses.known import names, setups
from chips.install import checks
from chips.install.findings import Finding, advice, fault, fine
from chips.install.registration import NOT_PAIRED
from chips.install.supervisors import installed_service
from chips.local.addresses import phone_can_use, ways_to_a_phone


class Device(Protocol):
    url: str

    def get(self, path: str) -> Record: ...


def examine(this_terminal: Callable[[], Device]) -> dict[str, list[Finding]]:
    topics: dict[str, list[Finding]] = {"Chips": []}
    unmanaged = []
    for setup in setups():
        name, title = setup.harness.name, setup.harness.title
        is_own = checks.is_connected(setup, managed=False)
        if checks.is_connected(setup, managed=True):
            topics[title] = list(checks.findings_on(setup, managed=True))
            if is_own:
                what = "This account has hooks of its own as well, so a call may be asked twice."
                topics[title].append(advice(what, f"Run `chips disconnect {name}`, without sudo."))
        elif is_own:
            topics[title] = list(checks.findings_on(setup, managed=False))
            unmanaged.append(name)
    has_key, has_agents = Path(chips_home(), "logins.json").exists(), len(topics) > 1
    if has_key:
        topics["Chips"] += _server(this_terminal)
    elif not (has_agents or installed_service(system=True)):
        topics["Chips"].append(fault(NOT_PAIRED, ""))
    if has_agents:
        topics["Chips"].append(_boundary(has_key, unmanaged))
    else:
        first, *others = names()
        how = f"chips connect {first} (or {', '.join(others)})"
        topics["Chips"].append(advice("No agent is connected here.", how))
    return topics


def _server(this_terminal: Callable[[], Device]) -> Iterator[Finding]:
    try:
        device = this_terminal()
        me = device.get("/me")
        device.get("/health")
        routes = device.get("/push")["routes"]
    except Failure as failure:
        yield fault(failure.message, "")
        return
    yield fine(f"Chips {me['version']} answers at {device.url}; this terminal is {me['name']}.")
    if not phone_can_use(me["public_url"]):
        yield advice("No phone can reach it.", "\n".join(ways_to_a_phone(device.url)))
    elif not routes:
        yield advice(
            f"Phones reach it at {me['public_url']}, but none gets notifications.",
            "Run `chips pair`, then turn notifications on in the app. Or see `chips notify`.",
        )
    for route in routes:
        if (last := route["last_delivery"]) and not last["ok"]:
            what = f"The last notification to {route['label']} failed: {last['detail']}"
            yield advice(what, "Try again with `chips notify test`.")


def _boundary(has_key: bool, unmanaged: list[str]) -> Finding:
    """Which set-up this is: what an agent could do if it got round policy's guard."""
    if os.geteuid() == 0 and not unmanaged:
        return advice(
            "Set-up: managed hooks, which root can edit.", "Run agents as another account."
        )
    managing = [f"sudo chips connect {name} --managed" for name in unmanaged]
    if has_key or Path(chips_home(), "server.json").exists():
        means = "use Chips's keys" + " and edit the hooks" * bool(unmanaged)
        own_account = ["sudo chips service install --system"] * (not installed_service(True))
        steps = [
            "For a real boundary:",
            *own_account,
            *managing,
            "Then move the data: see docs/connecting.md.",
        ]
        return advice(f"Set-up: a shared account. Agents could {means}.", "\n  ".join(steps))
    if unmanaged:
        return advice(
            "Set-up: no person's key is in this account, but agents could edit the hooks.",
            "\n  ".join(["For a real boundary:", *managing]),
        )
    return fine(
        "Set-up: a boundary. This account holds no person's key, and cannot edit the hooks."
    )
