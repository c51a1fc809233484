"""Passwords and tokens: making them, and the hashes that are stored in their place."""

import hashlib
import secrets

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from domserver.errors import RefusedError

MIN_PASSWORD_LENGTH = 10

# OWASP's minimum for argon2id. The library's default costs nine times as much, and a whole hall
# logs in at once.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 << 10, parallelism=1)
_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"


def new_password() -> str:
    return password_from(secrets.token_bytes(32))


def password_from(secret: bytes) -> str:
    number, base = int.from_bytes(secret), len(_UNMISTAKABLE)
    letters = "".join(_UNMISTAKABLE[number // base**place % base] for place in range(12))
    return f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"


def parse_password(typed: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(typed) <= 1000:
        raise RefusedError(f"A password has from {MIN_PASSWORD_LENGTH} to 1,000 characters.")
    return typed


def hash_password(password: str) -> str:
    return _hasher.hash(password)


def password_matches(password_hash: str, password: str) -> bool:
    try:
        return _hasher.verify(password_hash, password)
    except VerifyMismatchError:
        return False


def new_token() -> str:
    return secrets.token_hex(24)


def hash_token(token: str) -> str:
    """A token is too long to guess, so a fast hash is enough."""
    return hashlib.sha256(token.encode()).hexdigest()
