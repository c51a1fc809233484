"""Checks passwords, session keys and judgehost tokens."""

import hmac
import secrets
import threading
from contextlib import nullcontext
from typing import cast

from cachetools import LRUCache
from flask import current_app
from sqlalchemy import select

from domserver.auth.hashing import hash_password, hash_token, password_matches
from domserver.auth.throttle import Throttle, ThrottledError
from domserver.runtime import Offload
from domserver.storage.base import db
from domserver.storage.models.accounts import Account
from domserver.storage.models.queue import Judgehost


class PasswordChecker:
    def __init__(self, offload: Offload) -> None:
        self._offload = offload
        self._by_account = Throttle(free_failures=5, pause_s=1)
        self._by_origin = Throttle(free_failures=200, pause_s=0.2)
        # Leaves the offloading threads free for commits while a whole hall logs in.
        self._hashing = threading.Semaphore(2)
        # HTTP Basic sends the password with every request, too often for argon2.
        self._verified: LRUCache[str, bytes] = LRUCache(100_000)
        self._verified_lock = threading.Lock()
        self._pepper = secrets.token_bytes(32)

    def check(self, username: str, password: str, origin: str) -> Account | None:
        """`origin` tells guessers apart: an address, or a browser that has logged in before."""
        login = login_of(username)
        key = (origin, login)
        crowded = self._by_origin.is_active(origin)
        with self._by_account.turn(key):
            with self._by_origin.turn(origin) if crowded else nullcontext():
                account = db.session.scalar(select(Account).filter_by(login=login))
                db.session.close()  # hashing and pausing need no connection
                if self._matches(account.password_hash if account else None, password):
                    return account
                self._by_origin.fail(origin)
            self._by_account.fail(key)
        if self._by_account.is_active(key):
            raise ThrottledError
        return None

    def _matches(self, password_hash: str | None, password: str) -> bool:
        digest = hmac.digest(self._pepper, password.encode(), "sha256")
        with self._verified_lock:
            if hmac.compare_digest(self._verified.get(password_hash or "", b""), digest):
                return True
        with self._hashing:
            if not password_hash:
                # As slow as a wrong password, so that the time does not tell who has an account.
                self._offload(lambda: hash_password(password))
                return False
            if not self._offload(lambda: password_matches(password_hash, password)):
                return False
        with self._verified_lock:
            self._verified[password_hash] = digest
        return True


def login_of(username: str) -> str:
    return username.strip().casefold().replace("\0", "\ufffd")[:400]


def check_password(username: str, password: str, origin: str) -> Account | None:
    checker = cast(PasswordChecker, current_app.extensions["passwords"])
    return checker.check(username, password, origin)


def account_with_session(session_key: str) -> Account | None:
    return db.session.scalar(select(Account).filter_by(session_key=session_key))


def judgehost_with_token(token: str) -> int | None:
    return db.session.scalar(select(Judgehost.id).filter_by(token_hash=hash_token(token)))
