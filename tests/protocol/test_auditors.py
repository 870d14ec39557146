"""Audit tokens read the whole log, and do nothing else."""

import re

from chips.api.table import ID_PREFIXES, all_routes
from chips.core.ids import new_id
from tests.support.callers import Harness


def auditor_of(admin):
    made = admin.post("/auditors", {"name": "SIEM"})
    return Harness(admin.server, made["auditor_id"], made["token"], None)


def reads(auditor):
    return auditor.get("/audit/export", since=2**40).status


def test_it_exports_the_log_and_is_refused_everywhere_else(apart):
    auditor = auditor_of(apart.admin)
    assert apart.stranger.id.encode() in auditor.get("/audit/export").content
    for route in all_routes():
        if route.callers and not route.path.startswith("/v1/audit/"):
            path = re.sub("<(.+?)>", lambda m: new_id(ID_PREFIXES.get(m[1], "any")), route.path)
            assert auditor.request(route.method, path).refusal == (403, "forbidden"), route.path
    assert auditor.get("/metrics").status == 403


def test_only_admins_make_list_and_revoke_them(team):
    auditor = auditor_of(team.admin)
    assert auditor.id in [each["id"] for each in team.admin.get("/auditors")["auditors"]]
    member, path = team.member, f"/auditors/{auditor.id}"
    tries = member.post("/auditors", {"name": "Mine"}), member.get("/auditors"), member.delete(path)
    assert ([each.status for each in tries], reads(auditor)) == ([403] * 3, 200)
    team.admin.delete(path)
    assert reads(auditor) == 401


def test_it_stops_working_when_its_maker_is_no_longer_an_admin(team):
    demoted, removed = team.admin.invite("admin"), team.admin.invite("admin")
    auditors = [auditor_of(demoted), auditor_of(removed)]
    team.admin.post(f"/people/{demoted.id}/role", {"role": "member"})
    team.admin.delete(f"/people/{removed.id}")
    assert list(map(reads, auditors)) == [401, 401]
