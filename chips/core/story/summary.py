"""What a run came to."""

from collections import Counter
from posixpath import relpath

from chips.core.policy.steps import SHELL, common_kind
from chips.core.story.rows import CALL_TYPES, Happening, Row, has_failed, row_of, took_effect
from chips.core.text import one_line
from chips.hooks.files import paths_in

MOST_LISTED = 50


class Summary:
    """Takes a run's happenings newest first. It counts them all, and keeps the newest of each."""

    def __init__(self) -> None:
        self.rows: dict[str, list[Row]] = {
            name: [] for name in ("commands", "refused", "questions", "unapproved")
        }
        self.files: dict[str, None] = {}
        self._counts = Counter(dict.fromkeys(("calls", *self.rows), 0))

    @property
    def counts(self) -> dict[str, int]:
        return {**self._counts, "files": len(self.files)}

    def add(self, happening: Happening) -> None:
        row, about = row_of(happening), happening.ask or happening.event
        action = about.get("action", {}) if took_effect(happening) else {}
        self._counts["calls"] += row.type in CALL_TYPES
        for name, belongs in (
            ("commands", common_kind(action.get("kind", "")) == SHELL),
            ("refused", row.refused),
            ("questions", row.type == "question.ask"),
            ("unapproved", row.type == "step.unapproved"),
        ):
            self._counts[name] += belongs
            if belongs and len(self.rows[name]) < MOST_LISTED:
                self.rows[name].insert(0, row)
        given = about.get("updated_input") or action.get("input")
        is_change = action.get("kind") == "file.write" and not has_failed(happening)
        for path in (
            paths_in(given, about.get("cwd") or "") if is_change and isinstance(given, dict) else ()
        ):
            project = about.get("project")
            is_inside = project and path.startswith(f"{project.rstrip('/')}/")
            self.files[one_line(relpath(path, project) if is_inside else path)] = None
