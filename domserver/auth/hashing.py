"""Passwords and tokens: making them, and the hashes that are stored in their place."""

import hashlib
import secrets

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

# OWASP's minimum for argon2id. The library's default costs nine times as much, and a whole hall
# logs in at once.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 << 10, parallelism=1)
_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"


def new_password() -> str:
    groups = ("".join(secrets.choice(_UNMISTAKABLE) for _ in range(4)) for _ in range(3))
    return "-".join(groups)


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
