"""The real application in this process, on a clock that the test moves."""

import base64
import io
import re

import msgspec

from domserver import clock
from domserver.actions.importing import import_contest
from domserver.actions.judgehosts import add_judgehost
from domserver.app import create_app
from domserver.formats.contest_package import open_contest_package
from domserver.formats.sources import zip_sources
from domserver.formats.times import format_instant
from domserver.storage.base import db
from domserver.storage.memory import Memory
from judgehost.contract import messages
from judgehost.contract.verdicts import Verdict
from tests.packages import RIGHT_C, SCORED_TESTS, TEST_NAMES, password_of, write_contest

START = 1_900_000_000_000 // clock.HOUR * clock.HOUR


class Site:
    def __init__(self, settings, folder, monkeypatch):
        self.settings, self.folder = settings, folder
        self.now = START
        monkeypatch.setattr(clock, "now", lambda: self.now)
        monkeypatch.setattr(messages, "LONG_POLL_S", 0)
        self.app = create_app(settings)
        self.app.testing = True
        self.hub = self.app.extensions["hub"]
        self._admin = None
        self.host = Host(self, "host")

    def close(self):
        self.app.extensions["store"].writer.engine.dispose()
        self.app.extensions.get("memory", Memory()).close()
        self.call(lambda: db.engine.dispose())

    def call(self, function, *args, **kwargs):
        with self.app.app_context():
            return function(*args, **kwargs)

    def go_to(self, minute):
        self.now = START + round(minute * clock.MINUTE)

    def package(self, name="c", files=None, **settings):
        """It starts at minute 0."""
        return write_contest(self.folder / name, files, started_ago=self.now - START, **settings)

    def load(self, path=None, **options):
        with open_contest_package(path or self.package()) as package:
            return self.call(import_contest, package, **options)

    def api(self, path, user=None, contest="c", method="GET", **options):
        auth = user and (user, password_of(user))
        address = f"/api/contests/{contest}/{path}"
        return self.app.test_client().open(address, method=method, auth=auth, **options)

    def post_submission(self, user, problem="a", source=RIGHT_C, contest="c", name="a.c", **more):
        content = source if isinstance(source, bytes) else source.encode()
        data = base64.b64encode(zip_sources([messages.SourceFile(name, content)])).decode()
        body = {"problem_id": problem, "language_id": "c", "files": [{"data": data}]} | more
        return self.api("submissions", user, contest, "POST", json=body)

    def submit(self, user, problem="a", verdict=None, at=None, **more):
        """With a verdict, the oldest waiting submission is then judged."""
        if at is not None:
            self.go_to(at)
        response = self.post_submission(user, problem, **more)
        assert response.status_code == 201, response.text
        if verdict:
            self.host.judge(verdict)
        return response.json["id"]

    def verdicts(self, user=None, contest="c"):
        found = self.api("judgements", user, contest).json
        return {item["submission_id"]: item["judgement_type_id"] for item in found}

    def rows(self, user=None, contest="c"):
        return {row["team_id"]: row for row in self.api("scoreboard", user, contest).json["rows"]}

    def ranking(self, user=None, query=""):
        """Rank and team of each row."""
        return [
            (it["rank"], it["team_id"]) for it in self.api(f"scoreboard{query}", user).json["rows"]
        ]

    def awards(self, user=None):
        return {it["id"]: it["team_ids"] for it in self.api("awards", user).json if it["team_ids"]}

    def adjust(self, form, expected=303, **fields):
        """As an admin, through the page's form."""
        self._admin = self._admin or self.browser("admin")
        response = self._admin.post(f"/contests/c/{form}", **fields)
        assert response.status_code == expected, response.text.partition("<main")[2]
        return (
            self._admin.get(response.location, follow_redirects=True)
            if response.location
            else response
        )

    def rejudge(self, *outcomes, **selection):
        """Previews these outcomes, and applies them."""
        preview = self.adjust("rejudge", **selection).request.path
        for outcome in outcomes:
            self.host.judge(outcome)
        self.adjust(preview.removeprefix("/contests/c/"), apply=1)

    def browser(self, user=None, address="127.0.0.1"):
        browser = Browser(self.app, address)
        if user:
            assert browser.log_in(user, password_of(user)).status_code == 303
        return browser


class Browser:
    def __init__(self, app, address):
        self.client = app.test_client()
        self.client.environ_base["REMOTE_ADDR"] = address
        self.get = self.client.get

    def post(self, address, **form):
        token = re.search(r'name="csrf_token" value="(.*?)"', self.get("/login").text)[1]
        return self.client.post(address, data={"csrf_token": token, **form})

    def log_in(self, username, password):
        return self.post("/login", username=username, password=password)

    def upload(self, name, content, **form):
        return self.post("/contests/c/problems/a/", files=(io.BytesIO(content), name), **form)


class Host:
    """Speaks the judgehosts' protocol, and reports what the test tells it to."""

    def __init__(self, site, name, languages=None):
        self.site = site
        self.languages = languages or {"c": "gcc 1"}
        self.libraries = {}
        self.headers = {
            "Authorization": f"Bearer {site.call(add_judgehost, name)}",
            messages.PROTOCOL_HEADER: str(messages.PROTOCOL_VERSION),
        }

    def post(self, path, message):
        return self.site.app.test_client().post(
            messages.API_PATH + path, data=msgspec.json.encode(message), headers=self.headers
        )

    def claim(self):
        response = self.post("/claim", messages.Claim(self.languages, libraries=self.libraries))
        assert response.status_code in (200, 204), response.text
        return msgspec.json.decode(response.data, type=messages.Work) if response.data else None

    def heartbeat(self, *tasks, withdrawn=None):
        message = messages.Heartbeat(
            sandbox="test",
            slots=1,
            languages=self.languages,
            libraries=self.libraries,
            withdrawn=withdrawn or {},
            leases=tuple(task.lease for task in tasks),
        )
        return self.post("/heartbeat", message).json["lost_leases"]

    def report(self, task, outcome):
        outcome = judged(outcome) if isinstance(outcome, str) else outcome
        return self.post(f"/leases/{task.lease}/report", outcome).status_code

    def judge(self, outcome):
        assert self.report(self.claim(), outcome) == 204


def instant(minute):
    return format_instant(START + round(minute * clock.MINUTE))


def passing(*names):
    """A full judging of `SCORED_PROBLEM` in which only these tests pass."""
    results = (
        messages.TestResult(
            name=name,
            verdict=Verdict.AC if name in (*names, "sample/1") else Verdict.WA,
            cpu_s=0.1,
            wall_s=0.1,
            memory_kib=1,
        )
        for name in ("sample/1", *SCORED_TESTS)
    )
    return messages.Judged(toolchain="gcc 1", compiled=True, tests=tuple(results))


def judged(verdict, message="", compile_output=""):
    """A lazy judging that fails, if at all, on the first test."""
    names = {"CE": [], "AC": TEST_NAMES}.get(verdict, TEST_NAMES[:1])
    return messages.Judged(
        toolchain="gcc 1",
        compiled=verdict != "CE",
        compile_output=compile_output,
        tests=tuple(
            messages.TestResult(
                name=name,
                verdict=Verdict(verdict),
                cpu_s=0.25 if verdict == "AC" else 0.125,
                wall_s=0.5,
                memory_kib=1024,
                message=message,
            )
            for name in names
        ),
    )
