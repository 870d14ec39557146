"""Adding, listing, testing and removing routes, and what ntfy and a webhook are sent."""

import logging
import socket
from contextlib import closing

from chips.push.pace import BURST
from chips.store.push import MAX_ROUTES_A_PERSON
from tests.push.receivers import Browser, Receiver
from tests.support.servers import until


def test_ntfy_and_a_webhook_get_a_link_and_no_input_or_markup(server, service, person, harness):
    topic = Receiver(service).add_for(person, "ntfy", token=" tk_secret\n")
    chat = Receiver(service).add_for(person, "webhook")
    title = "<!here> @all *x* [a](b.io) &"
    space_id = harness.post(f"/harnesses/{harness.id}/spaces", {"key": "k", "title": title})[
        "space_id"
    ]
    ask = harness.ask(None, "touch private", space_id=space_id, question="Confidential?")
    link = f"{server.url}/#/approvals/{ask['approval_id']}"
    said = topic.wait_for()["title"]
    assert topic.messages == [
        {
            "topic": topic.secret,
            "title": said,
            "message": "Open the card to decide.",
            "click": link,
            "priority": 4,
            "sequence_id": ask["approval_id"],
        }
    ]
    assert topic.requests[0].headers["Authorization"] == "Bearer tk_secret"
    assert said.startswith("Builder needs approval in ")
    assert "here" in said
    assert set(said).isdisjoint("<>!@*[].&")
    text = f"{said}. <{link}|Open the card to decide.>"
    assert chat.wait_for() == {"text": text, "unfurl_links": False}


def test_no_address_or_token_reaches_a_list_the_log_or_the_servers_logs(
    server, service, person, harness, phone, caplog
):
    caplog.set_level(logging.DEBUG)
    chat = Receiver(service).add_for(person, "webhook", token="tk_secret")
    chat.status = 403
    harness.ask()
    assert "credentials" in until(lambda: chat.last_delivery)["detail"]
    phone.wait_for()
    assert chat.id in caplog.text
    seen = person.get("/push").content + person.get("/audit/export").content + caplog.text.encode()
    for secret in (chat.secret, "tk_secret", phone.secret, phone.subscription["keys"]["auth"]):
        assert secret.encode() not in seen


def test_a_redirect_is_not_followed(service, person, phone):
    elsewhere = Receiver(service)
    phone.status, phone.headers = 307, {"Location": elsewhere.url}
    [delivery] = person.post("/push/test")["deliveries"]
    assert (delivery["ok"], delivery["status"], elsewhere.requests) == (False, 307, [])
    assert "follows no redirect" in delivery["detail"]


def test_a_port_that_the_operator_did_not_name_is_refused(person):
    with closing(socket.create_server(("127.0.0.1", 0))) as listener:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        answer = person.post("/push/routes", {"kind": "webhook", "url": f"http://{host}/hook"})
    assert answer.status == 403
    assert f"--push-host {host}`" in answer.message


def test_a_demoted_admins_webhook_at_a_named_host_stops(server, service, person):
    chat = Receiver(service).add_for(person, "webhook")
    server.owner.post(f"/people/{person.id}/role", {"role": "member"})
    assert "only an admin" in chat.last_delivery["detail"]
    assert not person.post("/push/test", {"route_id": chat.id})["deliveries"][0]["ok"]
    assert chat.requests == []
    assert person.put("/push/subscription", Browser(service).subscription).status == 403


def test_a_route_is_its_persons_and_an_admins(server, service, person, harness, phone):
    member = server.owner.invite()
    topic = Receiver(service).add_for(member, "ntfy", label="Pager")
    assert [route["label"] for route in member.get("/push")["routes"]] == ["Pager"]
    assert [route["label"] for route in person.get("/push")["routes"]] == ["Phone", "Pager"]
    assert member.delete(f"/push/routes/{phone.id}").status == 404
    assert member.post("/push/test", {"route_id": phone.id}).status == 404
    assert member.post("/push/test").status == 404
    assert member.delete("/push/routes/%00").status == 404
    assert harness.get("/push").status == 403
    assert person.delete(f"/push/routes/{topic.id.lower()}").status == 200
    assert member.get("/push")["routes"] == []


def test_a_repeated_key_adds_and_sends_nothing_more(service, person):
    body = {"kind": "ntfy", "url": (topic := Receiver(service)).url}
    first, repeat = (person.post("/push/routes", body, key="k") for _ in range(2))
    assert (first.status, repeat.status, repeat["duplicate"]) == (201, 200, True)
    retyped = person.post("/push/routes", body | {"url": f" {topic.url.replace('http', 'HTTP')}/"})
    assert first["id"] == repeat["id"] == retyped["id"]
    tests = [person.post("/push/test", {"route_id": first["id"]}, key="k") for _ in range(2)]
    assert tests[0]["deliveries"] == tests[1]["deliveries"]
    assert len(topic.requests) == 1


def test_routes_and_tests_are_bounded(service, person, phone):
    for _ in range(MAX_ROUTES_A_PERSON):
        Receiver(service).add_for(person, "ntfy")
    refused = person.post("/push/routes", {"kind": "ntfy", "url": Receiver(service).url})
    assert "Remove one first" in refused.message
    statuses = [person.post("/push/test").status for _ in range(BURST + 3)]
    assert statuses[:BURST] == [200] * BURST
    assert 429 in statuses


def test_a_token_cannot_add_a_header(service, person):
    body = {"kind": "ntfy", "url": Receiver(service).url, "token": "a\r\nX-Email: b"}
    assert person.post("/push/routes", body).message == "token must be ASCII, with no spaces."


def test_each_change_to_a_route_is_logged_without_its_address(server, service, person):
    topic = Receiver(service).add_for(person, "ntfy")
    browser = Browser(service).subscribe(person).subscribe(person)
    person.delete(f"/push/routes/{topic.id}")
    logged = person.events(type="push.route_set,push.route_removed", last=3)
    assert [(each["type"], each["route_id"]) for each in logged] == [
        ("push.route_set", topic.id),
        ("push.route_set", browser.id),
        ("push.route_removed", topic.id),
    ]
    assert topic.secret not in str(logged)
