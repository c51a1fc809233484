import io

import pytest

from domserver import tasks
from domserver.actions import tasks as life
from domserver.actions.adjustments import set_voided
from domserver.auth.audience import JURY
from domserver.auth.guards import Access, allow
from domserver.errors import RefusedError
from domserver.queries.contests import get_contest
from domserver.storage.base import db
from domserver.storage.models.log import AuditEntry
from domserver.storage.store import current_store
from domserver.web.tasks import watch


def shout(given: str, progress):
    if given == "no":
        raise RefusedError("That is <refused>.")
    set_voided(get_contest("c", JURY).key, "a", True)
    text = "".join(progress(iter(given.upper()), len(given), "Shouting"))
    blob = current_store().blobs.put_temporary(io.BytesIO(text.encode()))
    return tasks.Outcome(download=tasks.Download(blob, "loud.txt"))


@pytest.fixture
def shouting(new_site, database_url):
    site = new_site(database_url=database_url)

    @site.app.post("/shout/<word>")
    @allow(Access.JURY)
    def post(word):
        return watch(tasks.start(shout, word, "Shout"), "/")

    site.load()
    return site


def test_a_tasks_file_is_its_starters_alone_and_goes_after_an_hour(shouting):
    jury = shouting.browser("jury")
    page = jury.post("/shout/hello").location.partition("?")[0]
    assert "Download loud.txt" in jury.get(page).text
    assert jury.get(f"{page}/download").text == "HELLO"
    assert shouting.browser("admin").get(f"{page}/download").status_code == 404
    assert shouting.call(lambda: db.session.query(AuditEntry).all())[-1].actor == "jury"
    shouting.go_to(61)
    shouting.call(shouting.hub.tasks.tick)
    assert jury.get(page).status_code == 404
    assert not list(shouting.settings.data_folder.glob("blobs/temporary-*"))


def test_a_refusal_is_shown(shouting):
    jury = shouting.browser("jury")
    assert "That is &lt;refused&gt;." in jury.get(jury.post("/shout/no").location).text


def test_a_task_whose_process_died_is_run_again_but_not_for_ever(shouting, monkeypatch):
    monkeypatch.setattr(shouting.hub.tasks, "wake", lambda: None)
    jury = shouting.browser("jury")
    page = jury.post("/shout/hello").location
    for minute in range(life.MAX_TRIES):
        shouting.go_to(minute)
        dead = shouting.call(life.take_task)
        assert dead.tries == minute + 1
        assert shouting.call(life.take_task) is None
    shouting.go_to(10)
    assert shouting.call(life.take_task) is None
    shouting.call(life.end_task, dead, life.TaskState.DONE, "{}")
    assert "Its process died 3 times." in jury.get(page).text
