"""What a push service and a browser get."""

import json
import re

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA256

from tests.push.receivers import Browser, decode, decrypt, public_key, until_quiet


def test_the_reference_browser_reads_the_example_of_rfc_8291():
    body = decode(
        "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWA"
        "mS6TlzAC8wEqKK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxs"
        "j_Qulcy4a-fN"
    )
    secret = int.from_bytes(decode("q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94"))
    key, auth = ec.derive_private_key(secret, ec.SECP256R1()), decode("BTBZMqHH6r4Tts7J_aSIgg")
    assert decrypt(body, key, auth) == b"When I grow up, I want to be a watermelon"


def test_an_ask_arrives_encrypted_and_can_be_decided(harness, phone):
    ask = harness.ask(expires_in=300)
    approval_id = ask["approval_id"]
    assert phone.wait_for() == {
        "kind": "approval",
        "id": approval_id,
        "title": "Builder needs approval",
        "body": "$ touch notes",
        "url": f"/#/approvals/{approval_id}",
        "tag": approval_id,
        "decidable": True,
        "expires_at": ask["expires_at"],
    }
    headers = phone.requests[0].headers
    assert (headers["Content-Encoding"], headers["Urgency"]) == ("aes128gcm", "high")
    assert 240 < int(headers["TTL"]) <= 300
    assert "Topic" not in headers


def test_pushes_are_signed_with_the_published_key_and_reuse_their_token(
    server, service, person, phone
):
    for _ in range(2):
        assert person.post("/push/test")["deliveries"][0]["ok"]
    first, second = phone.requests
    assert first.headers["Authorization"] == second.headers["Authorization"]
    assert first.body[:16] != second.body[:16]
    assert first.body[21:86] != second.body[21:86]

    token, key = re.fullmatch(r"vapid t=(\S+), k=(\S+)", first.headers["Authorization"]).groups()
    assert key == person.get("/push")["vapid_public_key"]
    header, claims, signature = map(decode, token.split("."))
    halves = int.from_bytes(signature[:32]), int.from_bytes(signature[32:])
    signed = token.rpartition(".")[0].encode()
    public_key(decode(key)).verify(encode_dss_signature(*halves), signed, ec.ECDSA(SHA256()))
    assert json.loads(header)["alg"] == "ES256"
    claims = json.loads(claims)
    assert claims["aud"] == f"http://{service.host}"
    assert claims["sub"].startswith("mailto:")
    assert 0 < claims["exp"] - server.now().timestamp() <= 24 * 3600


def test_a_write_of_two_megabytes_makes_a_small_push_with_no_buttons(harness, phone):
    written = {"file_path": "\U0001f600" * 400, "content": "x" * 2_000_000}
    harness.ask(action={"kind": "fs.write", "input": written}, question="\U0001f600" * 400)
    message = phone.wait_for()
    assert "fs.write \U0001f600" in message["body"]
    assert message["decidable"] is False


def test_a_browser_that_pairs_again_is_told_once(server, person, harness, phone):
    again = person.another_device()
    phone.subscribe(again)
    harness.ask()
    until_quiet(server)
    assert len(phone.requests) == 1
    assert [route["device_id"] for route in person.get("/push")["routes"]] == [again.device_id]


def test_bad_keys_are_refused(service, person):
    good = Browser(service).subscription
    for keys in ({"p256dh": "A" * 87}, {"auth": "AAAA"}, {"auth": "\u00e9"}):
        answer = person.put("/push/subscription", good | {"keys": good["keys"] | keys})
        assert (answer.status, answer.message[:12]) == (422, "keys must be")
