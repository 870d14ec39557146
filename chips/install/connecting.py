"""Putting a harness's hooks in place, and taking them out."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from chips.client.connection import EIGHT_HOURS, Connection
from chips.client.errors import Failure
from chips.client.values import Record
from chips.hooks import lines
from chips.hooks.harnesses.setup import STATE_IN_CACHE, Hook, Setup, values_in
from chips.install import connections, registration, root_copy
from chips.install.changes import Changes, all_or_nothing, remove_if_empty
from chips.install.hook_entries import has_ours, hooks_for, with_ours, without_ours
from chips.install.registration import Sponsor, Wishes
from chips.install.settings_file import SettingsFile

_OUTLASTS_A_DISCONNECT = ("harness_id", "space_id", "expires_in")


class Connected(NamedTuple):
    chips: Connection
    files: list[Path]
    hooks_changed: bool
    anything_changed: bool


def connect(
    setup: Setup, sponsor: Sponsor | None, wishes: Wishes, expires_in: int | None, managed: bool
) -> Connected:
    """Files first, since they can be put back and a spent code cannot."""
    name, path = setup.harness.name, connections.path_of(setup.harness.name, managed)
    earlier = connections.saved(name, managed)
    kept = earlier.fields if earlier else values_in(_former(path)) | _record_in(path)
    fields: Record = setup.connection_fields(kept) | ({"state": STATE_IN_CACHE} if managed else {})
    fields["expires_in"] = expires_in or kept.get("expires_in", EIGHT_HOURS)
    with all_or_nothing(public=managed) as changes:
        fields["program"] = root_copy.of_hooks(changes) if managed else lines.program()
        hooks = hooks_for(setup, fields["program"], path, fields)
        changes.make_folder(path.parent)
        fields |= _write_hooks(changes, setup, hooks, kept | fields, managed)
        hooks_changed = bool(changes.changed)
        if managed and sponsor and sponsor.certfile:
            certfile = path.with_suffix(".pem")
            changes.write(certfile, Path(sponsor.certfile).read_text())
            sponsor = sponsor._replace(certfile=str(certfile))
        fields = (
            registration.renew(kept, sponsor, wishes, setup.harness.title, setup.level) | fields
        )
        try:
            chips = connections.write(changes, path, fields)
        except BaseException:
            if fields["harness_token"] != kept.get("harness_token"):
                registration.give_up_token(Connection(fields))
            raise
    _former(path).unlink(missing_ok=True)
    path.touch()  # Conversations from before now are no longer `doctor`'s concern.
    if earlier and earlier.harness_id != chips.harness_id:
        registration.give_up_token(earlier)
    if not managed:
        setup.switch_on(hooks)
    files = [Path(each) for each in (*fields["settings"], *fields["files"])]
    return Connected(chips, files, hooks_changed, bool(changes.changed))


def _write_hooks(
    changes: Changes, setup: Setup, hooks: list[Hook], connection: Record, managed: bool
) -> Record:
    """Returns what `disconnect` must know to leave things as they were."""
    made_before, existed = len(changes.new_folders), dict(connection.get("settings", {}))
    shared = setup.shared_file(managed)
    if shared:
        existed.setdefault(str(shared), shared.exists())
    for settings in _shared_files(setup, existed):
        if settings.path == shared or has_ours(settings):  # All their timeouts must keep up.
            changes.write(settings.path, with_ours(settings, setup, hooks).text)
    digests = dict(connection.get("files", {}))
    for path, text in setup.own_files(hooks, connection, managed).items():
        if path.exists() and str(path) not in digests and not _is_from_chips(path):
            raise Failure(f"{path} is not from Chips, so it was left alone. Move it and try again.")
        changes.write(path, text)
        digests[str(path)] = digest_of(text.encode(errors="backslashreplace"))
    folders = sorted({*connection.get("folders", ()), *map(str, changes.new_folders[made_before:])})
    return {"settings": existed, "files": digests, "folders": folders}


def disconnect(setup: Setup, managed: bool) -> str | None:
    """Returns None if it was not connected, and otherwise what is left to do, if anything."""
    name, path = setup.harness.name, connections.path_of(setup.harness.name, managed)
    chips, record = connections.saved(name, managed), _record_in(path)
    shared = setup.shared_file(managed)
    existed = ({str(shared): True} if shared else {}) | record.get("settings", {})
    hooked = [settings for settings in _shared_files(setup, existed) if has_ours(settings)]
    own = [Path(each) for each in record.get("files", ())] + own_files_in_place(setup, managed)
    if not (hooked or own or path.exists()):
        return None
    unhooked = [without_ours(settings, setup) for settings in hooked]
    if not managed:
        setup.switch_off()
    with all_or_nothing(public=managed) as changes:
        for settings in unhooked:
            changes.write(settings.path, settings.text)
        if chips:
            former = {field: chips.fields.get(field) for field in _OUTLASTS_A_DISCONNECT}
            changes.write(_former(path), json.dumps(former))
    emptied = [each.path for each in unhooked if each.text.strip() == "{}"]
    for file in (*(each for each in emptied if not existed[str(each)]), *own):
        file.unlink(missing_ok=True)
    for folder in sorted(record.get("folders", ()), reverse=True):
        remove_if_empty(Path(folder))
    left_to_do = registration.give_up_token(chips) if chips else ""
    path.unlink(missing_ok=True)
    path.with_suffix(".pem").unlink(missing_ok=True)
    return left_to_do


def own_files_in_place(setup: Setup, managed: bool) -> list[Path]:
    """Chips's own files in the harness's folders, even if the record of them is lost."""
    paths = setup.own_files([], setup.connection_fields({}), managed)
    return [path for path in paths if path.is_file() and _is_from_chips(path)]


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_from_chips(path: Path) -> bool:
    return any(mark in path.read_bytes() for mark in (b"chips-hook", b"`chips connect"))


def _shared_files(setup: Setup, paths: Record) -> Iterator[SettingsFile]:
    return (SettingsFile.read(Path(path), setup.comments_allowed) for path in paths)


def _record_in(path: Path) -> Record:
    """What `connect` did, which still holds when the token beside it is damaged."""
    return {name: value for name, value in values_in(path).items() if name != "harness_token"}


def _former(path: Path) -> Path:
    """Says which harness this was, so that connecting again finds its rules."""
    return path.with_suffix(".former")
