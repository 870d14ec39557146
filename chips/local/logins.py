"""This terminal's device keys, under CHIPS_HOME. The first login is the one in use."""

import base64
import json
from pathlib import Path

from attrs import asdict, field, frozen
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from chips.client.errors import Failure
from chips.client.home import chips_home
from chips.local.files import private_file


@frozen
class Login:
    """A server, and the device that this terminal is to it."""

    url: str
    device_id: str
    private_key: str = field(repr=False)
    certfile: str | None = None  # Trusted beside the machine's own authorities.

    @property
    def key(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(base64.b64decode(self.private_key))


def home() -> Path:
    return Path(chips_home()).absolute()


def private_half(key: Ed25519PrivateKey) -> str:
    return base64.b64encode(key.private_bytes_raw()).decode()


def public_half(key: Ed25519PrivateKey) -> str:
    return base64.b64encode(key.public_key().public_bytes_raw()).decode()


def saved_logins() -> list[Login]:
    path = home() / "logins.json"
    try:
        return [Login(**fields) for fields in json.loads(path.read_bytes())]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError) as error:
        raise Failure(f"{path} is damaged ({error}). Delete it, then pair again.") from None


def use_login(login: Login) -> None:
    """Make `login` the one in use. The others are kept: a lost key can lock its person out."""
    others = [other for other in saved_logins() if other.device_id != login.device_id]
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    with private_file(home() / "logins.json") as file:
        file.write(json.dumps([asdict(each) for each in (login, *others)], indent=2).encode())
