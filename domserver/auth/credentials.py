"""Checks passwords and judgehost tokens."""

import hmac
import secrets
import threading
from collections.abc import Callable
from contextlib import nullcontext
from hashlib import blake2b
from typing import TypeVar, cast

from flask import current_app

from domserver.auth import lookup
from domserver.auth.audience import Identity
from domserver.auth.hashing import hash_password, hash_token, password_matches
from domserver.auth.throttle import Quota, Throttle, ThrottledError
from domserver.runtime import Offload
from domserver.storage.base import release_connection

T = TypeVar("T")

_MAX_REMEMBERED = 200_000


class PasswordChecker:
    def __init__(self, offload: Offload) -> None:
        self.registrations = Quota(limit=100, period_s=600)  # a class may share one address
        self._offload = offload
        self._by_account = Throttle(free_failures=5, pause_s=1)
        self._by_origin = Throttle(free_failures=200, pause_s=0.2)
        # Leaves the offloading threads free for commits while a whole hall logs in.
        self._hashing = threading.Semaphore(2)
        # HTTP Basic sends the password with every request, too often for argon2.
        self._verified: dict[str, bytes] = {}
        self._pepper = secrets.token_bytes(32)

    def check(self, username: str, password: str, origin: str) -> Identity | None:
        """`origin` tells guessers apart: an address, or a browser that has logged in before."""
        login = login_of(username)
        key = (origin, login)
        crowded = self._by_origin.is_active(origin)
        found = lookup.with_login(login)
        password_hash = found.password_hash if found else None
        # A quick answer tells that a guess is right, so none comes while others wait or failed.
        if not crowded and self._by_account.is_idle(key) and self._knows(password_hash, password):
            return found
        release_connection()  # waiting and hashing need no connection
        with self._by_account.turn(key):
            with self._by_origin.turn(origin) if crowded else nullcontext():
                if self._matches(password_hash, password):
                    return found
                self._by_origin.fail(origin)
            self._by_account.fail(key)
        if self._by_account.is_active(key):
            raise ThrottledError
        return None

    def hash(self, password: str) -> str:
        return self._slowly(lambda: hash_password(password))

    def _knows(self, password_hash: str | None, password: str) -> bool:
        known = self._verified.get(password_hash or "", b"")
        return hmac.compare_digest(known, self._digest(password))

    def _digest(self, password: str) -> bytes:
        return blake2b(password.encode(), key=self._pepper, digest_size=32).digest()

    def _matches(self, password_hash: str | None, password: str) -> bool:
        if self._knows(password_hash, password):
            return True
        if not password_hash:
            self.hash(password)  # so that the time does not tell who has an account
            return False
        if not self._slowly(lambda: password_matches(password_hash, password)):
            return False
        if len(self._verified) >= _MAX_REMEMBERED:
            self._verified.clear()
        self._verified[password_hash] = self._digest(password)
        return True

    def _slowly(self, work: Callable[[], T]) -> T:
        release_connection()
        with self._hashing:
            return self._offload(work)


def login_of(username: str) -> str:
    return username.strip().casefold().replace("\0", "\ufffd")[:400]


def password_checker() -> PasswordChecker:
    return cast(PasswordChecker, current_app.extensions["passwords"])


def check_password(username: str, password: str, origin: str) -> Identity | None:
    return password_checker().check(username, password, origin)


def judgehost_with_token(token: str) -> int | None:
    return lookup.host_with_token(hash_token(token))
