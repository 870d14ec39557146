"""Making ids. They are random, so only `seq` orders anything."""

import os

CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

_BYTE_TO_DIGIT = (CROCKFORD * 8).encode()


def digits(noise: bytes) -> str:
    """One Crockford digit for each byte."""
    return noise.translate(_BYTE_TO_DIGIT).decode()


def new_id(prefix: str) -> str:
    return f"{prefix}_0{digits(os.urandom(25))}"


def id_for(prefix: str, seed: bytes) -> str:
    """The same id whenever the seed is the same."""
    from _blake2 import blake2b  # What hashlib gives, without its loading OpenSSL.

    return f"{prefix}_0{digits(blake2b(seed, digest_size=25).digest())}"
