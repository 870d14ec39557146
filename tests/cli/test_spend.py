from tests.cli.terminals import Terminal
from tests.protocol.team import use


def test_spend_is_grouped_by_project_person_and_model(fresh, tmp_path):
    cli = Terminal(tmp_path)
    cli("login", fresh.owner.post("/pairing-codes")["url"])
    for model, project, usd in [("small", "shop", 1), ("large", "shop", 2), ("small", "blog", 4)]:
        harness = fresh.owner.register()
        door = harness.post(f"/harnesses/{harness.id}/spaces", {"key": project, "title": project})
        use(harness, usd=usd, model=model, space_id=door["space_id"])

    def totals(by, name):
        return [(row[name], row["usd"]) for row in cli.json("spend", "--by", by)]

    assert totals("project", "space_title") == [("blog", 4), ("shop", 3)]
    assert totals("person", "owner_name") == [("Owner", 7)]
    assert totals("model", "model") == [("small", 5), ("large", 2)]
    assert cli("spend", "--by", "model").split()[-4:] == ["Total", "0", "0", "$7.00"]
