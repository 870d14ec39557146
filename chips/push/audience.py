"""Who is told of what. It is decided just before each attempt, from how things stand then."""

from datetime import datetime, timedelta

from chips.store.push import Notice, Route

# How long it is worth saying that a run failed or that a call ran unapproved, or that one finished.
TROUBLE_IS_NEWS_FOR = timedelta(days=1)
FINISH_IS_NEWS_FOR = timedelta(hours=1)


def has_finished(notice: Notice) -> bool:
    return notice.kind == "run" and notice.subject["state"] == "done"


def deadline(notice: Notice) -> datetime:
    if notice.is_ask:
        return datetime.fromisoformat(notice.subject["expires_at"])
    lasts = FINISH_IS_NEWS_FOR if has_finished(notice) else TROUBLE_IS_NEWS_FOR
    return datetime.fromisoformat(notice.event["ts"]) + lasts


def is_wanted(notice: Notice, route: Route, now: datetime) -> bool:
    """A webhook speaks to a team, so it hears of all its person's spaces. Others, of their own."""
    subject, is_team = notice.subject, route.kind == "webhook"
    if not notice.is_member or now >= deadline(notice):
        return False
    is_own = subject["harness_id"] in route.person.harnesses
    if has_finished(notice):
        began, ended = (datetime.fromisoformat(subject[at]) for at in ("started_at", "ended_at"))
        least = route.settings.finish_after_seconds
        took_long = least is not None and (ended - began).total_seconds() >= least
        return is_own and took_long and not is_team
    if not notice.is_ask:
        return is_team or is_own
    # The basis is "paused" only for an ask that policy would otherwise have allowed.
    if subject["state"] != "pending" or subject.get("basis") == "paused":
        return False
    has_agreed = any(each["id"] == route.person.id for each in subject.get("agreed", ()))
    return is_team or (notice.is_approver and not has_agreed)


def is_to_clear(notice: Notice, route: Route) -> bool:
    return route.kind == "ntfy" and notice.alone and notice.subject["state"] == "resolved"
