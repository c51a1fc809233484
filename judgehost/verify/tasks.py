"""Verifies for the server. A verification that was taken away goes on where it stopped."""

import logging
import threading

import msgspec
from cachetools import TTLCache

from judgehost.cache import Download
from judgehost.client import RefusedError
from judgehost.contract.checks import Checks
from judgehost.contract.messages import Failed, Verified, VerifyTask
from judgehost.contract.problem import Problem
from judgehost.judge import HOST_ERRORS, Judge
from judgehost.programs.shelf import key_of
from judgehost.sandbox.capture import CancelledError
from judgehost.verify.verifier import verify
from judgehost.verify.workbench import Memory, Options, open_workbench

log = logging.getLogger(__name__)

_KEPT, _KEPT_S = 32, 3600


class VerifyTasks:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._lock = threading.Lock()
        self._interrupted: TTLCache[str, Memory] = TTLCache(_KEPT, _KEPT_S)

    def work_on(
        self, task: VerifyTask, download: Download, cancelled: threading.Event
    ) -> Verified | Failed:
        """Raises CancelledError soon after `cancelled` is set."""
        key = key_of(task.problem, task.checks, sorted(self._judge.offered().items()))
        with self._lock:
            memory = self._interrupted.pop(key, None) or Memory()
        try:
            with open_workbench(self._judge, download, cancelled, Options(), memory) as bench:
                problem = msgspec.json.decode(bench.fetch(task.problem).read_bytes(), type=Problem)
                checks = msgspec.json.decode(bench.fetch(task.checks).read_bytes(), type=Checks)
                return Verified(verify(bench, problem, checks))
        except CancelledError:
            with self._lock:
                self._interrupted[key] = memory
            raise
        except (*HOST_ERRORS, RefusedError, msgspec.DecodeError) as error:
            return Failed(f"cannot verify: {error}")
        except Exception as error:
            log.exception("Verifying failed")
            return Failed(f"the judgehost failed: {error!r}")
