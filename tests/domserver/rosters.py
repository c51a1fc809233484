"""What the tests of teams and accounts share."""

import html
import io
import re

from openpyxl import Workbook, load_workbook

from domserver.actions.importing.roster import merge_roster
from domserver.actions.importing.roster_rows import stored_roster
from domserver.auth.audience import JURY
from domserver.formats.roster_files import read_roster_files
from domserver.queries.accounts import list_accounts
from domserver.queries.contests import get_contest
from domserver.storage.base import db
from judgehost.contract.faults import Faults
from tests.packages import write_files

TEAMS = "/contests/c/jury/teams"


def key_of(site, contest="c"):
    return site.call(get_contest, contest, JURY).key


def merge(site, files, contest="c", reset=False):
    folder = write_files(site.folder / "files", files)
    faults = Faults()
    roster = read_roster_files([folder / name for name in files], faults)
    return site.call(merge_roster, key_of(site, contest), roster, reset, faults)


def roster_of(site, contest="c"):
    key = key_of(site, contest)
    return site.call(lambda: stored_roster(db.session, key))


def teams_of(site, contest="c"):
    return {team.id: team for team in roster_of(site, contest).teams}


def accounts_of(site):
    return {account.username: account for account in site.call(list_accounts)}


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def cells_of(content):
    return list(load_workbook(io.BytesIO(content)).active.rows)


def follow(browser, response):
    """The page at the end of the redirects."""
    while response.location:
        response = browser.get(response.location)
    return response


def text_of(response):
    main = response.text.partition("<main")[2].partition(">")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", main)).split())


def download(browser, response):
    link = re.search(r'href="(/tasks/\w+/download)"', (page := follow(browser, response)).text)
    assert link, text_of(page)
    return browser.get(link[1]).data
