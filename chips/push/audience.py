"""Who is told of what. It is decided just before each attempt, from how things stand then."""

from datetime import datetime, timedelta

from chips.store.push import Notice, Route

FAILURE_IS_NEWS_FOR = timedelta(days=1)


def deadline(notice: Notice) -> datetime:
    if notice.kind == "run":
        return datetime.fromisoformat(notice.subject["ended_at"]) + FAILURE_IS_NEWS_FOR
    return datetime.fromisoformat(notice.subject["expires_at"])


def is_wanted(notice: Notice, route: Route, now: datetime) -> bool:
    """A webhook speaks to a team, so it hears of all its person's spaces. Others, of their own."""
    subject, is_team = notice.subject, route.kind == "webhook"
    if not notice.is_member or now >= deadline(notice):
        return False
    if notice.kind == "run":
        return is_team or subject["harness_id"] in route.person.harnesses
    # The basis is "paused" only for an ask that policy would otherwise have allowed.
    if subject["state"] != "pending" or subject.get("basis") == "paused":
        return False
    return is_team or notice.is_approver
