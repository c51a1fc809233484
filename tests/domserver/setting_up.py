"""What the tests of setting up a contest share."""

import io
import tempfile
from pathlib import Path

from click.testing import CliRunner
from sqlalchemy import select

from domserver.auth.audience import JURY
from domserver.cli import main
from domserver.queries.contests import get_contest
from domserver.queries.problem_files import model_of
from domserver.queries.problems import get_problem
from domserver.storage.base import db
from domserver.storage.models.log import AuditEntry
from tests.packages import write_problem, zip_folder


def command(site, *arguments, status=0, answer=None):
    environment = {
        "DOMSERVER_DATA": str(site.settings.data_folder),
        "DOMSERVER_DATABASE_URL": site.settings.database_url or None,
    }
    result = CliRunner().invoke(
        main, list(map(str, arguments)), answer, environment, catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result.output


def send(browser, address, status=200, **form):
    """Returns the page that the form leads to, through any task."""
    response = browser.post(address, **form)
    if response.location:
        response = browser.get(response.location, follow_redirects=True)
    assert response.status_code == status, response.text.partition("<main")[2]
    return response.text.partition("<main")[2]


def file(name, content):
    return io.BytesIO(content if isinstance(content, bytes) else content.encode()), name


def problem_zip(name, files=None):
    with tempfile.TemporaryDirectory() as folder:
        packed = zip_folder(write_problem(Path(folder, "p"), files), Path(folder, "p.zip"))
        return file(name, packed.read_bytes())


def contest_of(site, name="c"):
    return site.call(get_contest, name, JURY)


def model(site, problem="a", contest="c"):
    return site.call(lambda: model_of(get_problem(get_contest(contest, JURY), JURY, problem)))


def content(site, blob):
    return site.app.extensions["store"].blobs.read(blob.sha256).decode()


def audited(site):
    query = select(AuditEntry.text).order_by(AuditEntry.id)
    return site.call(lambda: db.session.scalars(query).all())
