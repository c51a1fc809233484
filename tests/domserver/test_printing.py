import io
import shlex

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from domserver.actions import printing as actions
from domserver.auth.audience import JURY
from domserver.errors import ConflictError, RefusedError
from domserver.formats import printouts
from domserver.formats.printout_pdf import printout_pdf
from domserver.queries import printing as queries
from domserver.queries.contests import get_contest
from domserver.tasks import printing as tasks
from tests.domserver.desk import hall, queries_for, words_of

FORM, QUEUE = "/contests/c/print", "/contests/c/printouts"


def with_printing(site):
    site.load(site.package(files=hall(["-rf $(Žluťoučký)", "Team 2"]), printing=True))
    return site


def send(site, content=b"int main() {}\n", name="a.c", user="team1"):
    return site.browser(user).post(FORM, file=(io.BytesIO(content), name))


def states(site):
    def read():
        contest = get_contest("c", JURY)
        return queries.unfinished(contest) + queries.finished(contest)

    return [(it.state, it.tries) for it in site.call(read)]


def pages_of(pdf):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)]


def test_staff_print_a_pdf_with_team_and_seat_on_every_page(empty_site):
    site = with_printing(empty_site)
    code = "".join(f"\tline({number});\r\n" for number in range(100)).encode("utf-8-sig")
    assert [send(site, code).status_code for _ in range(2)] == [303, 303]
    assert "2 pages" in words_of(site.browser("team1").get(FORM))
    assert "None yet" in words_of(site.browser("team2").get(FORM))
    staff, other = site.browser("printer"), site.browser("jury")
    taken = staff.post(f"{QUEUE}/1", seen="waiting-0")
    assert other.post(f"{QUEUE}/1", seen="waiting-0").status_code == 409
    first, second = pages_of(staff.get(taken.location).data)
    assert all("A1" in page and "-rf $(Žluťoučký)" in page for page in (first, second))
    assert "line(0);" in first and "line(99);" in second and "Page 2 of 2" in second
    staff.post(f"{QUEUE}/1/printed")
    assert states(site) == [("printed", 1)] and "REPRINT" not in first
    again = staff.post(f"{QUEUE}/1", seen="printed-1")
    assert "REPRINT" in pages_of(staff.get(again.location).data)[0]


def test_what_cannot_be_printed_is_refused_and_so_is_a_flood(empty_site):
    site = with_printing(empty_site)
    for content, cause in (
        (b" \n", "nothing to print"),
        (b"\x7fELF\0\0", "Only plain text"),
        (b"x\n" * 1361, "longer than 20 pages"),
        (b"x" * 200_000, "larger than 128 KiB"),
    ):
        assert cause in send(site, content).text
    assert states(site) == []
    staff, counts = site.browser("printer"), set()
    for number in range(5):
        assert send(site, b"%d" % number).status_code == 303
        counts.add(queries_for(site, staff, QUEUE))
    assert send(site, b"more").status_code == 429 and len(counts) == 1
    assert send(site, user="team2").status_code == 303


def test_printing_is_off_by_default(one_site):
    assert send(one_site).status_code == 403 and states(one_site) == []


def test_a_command_gets_the_pdf_once_and_its_failure_is_shown(new_site, tmp_path, monkeypatch):
    monkeypatch.setenv("DOMSERVER_DATABASE_URL", "a password")
    script = (
        'cd "$0"; test -e paper || { echo "<out of paper>" >&2; exit 3; }; cat >out.pdf; '
        'echo "$# $JURYROOM_TEAM $JURYROOM_SEAT $DOMSERVER_DATABASE_URL" >>log'
    )
    site = with_printing(new_site(print_command=shlex.join(["sh", "-c", script, str(tmp_path)])))
    send(site, name="--help")
    staff = site.browser("printer")
    assert "status 3. &lt;out of paper&gt;" in staff.get(QUEUE).text
    assert "out of paper" not in site.browser("team1").get(FORM).text
    (tmp_path / "paper").touch()
    for _ in range(2):
        staff.post(f"{QUEUE}/1", seen="failed-1")
    assert states(site) == [("printed", 2)]
    assert (tmp_path / "log").read_text() == "0 1 A1 \n"
    assert "int main" in pages_of(tmp_path / "out.pdf")[0]


@pytest.mark.parametrize(
    ("command", "cause"), [("no-such-printer", "cannot be run"), ("sleep 9", "may have printed")]
)
def test_a_command_that_is_missing_or_hangs_fails(new_site, monkeypatch, command, cause):
    monkeypatch.setattr(tasks, "COMMAND_TIMEOUT_S", 0.05)
    site = with_printing(new_site(print_command=command))
    send(site)
    assert cause in site.browser("printer").get(QUEUE).text


def test_a_printout_whose_process_died_is_not_printed_again_unasked(new_site):
    site = with_printing(new_site(print_command="true"))
    key, _ = site.call(actions.request_printout, 1, 1, printouts.read_listing("a", b"a"))
    attempt = actions.Attempt(1, key, "waiting-0")
    site.call(actions.begin_printing, attempt, by_command=True)
    with pytest.raises(ConflictError):
        site.call(tasks.print_by_command, attempt, None)
    site.go_to(3)
    assert "Interrupted" in site.browser("printer").get(QUEUE).text


@given(
    st.lists(st.sampled_from(["a", "é", "漢" * 30, "x" * 50, " ", "\t", "\n", "\r\n", "\n" * 40]))
)
def test_the_layout_loses_nothing_and_fits_the_page(pieces):
    try:
        listing = printouts.read_listing("a", "".join(pieces).encode())
    except RefusedError:
        assert not "".join(pieces).strip()
        return
    pages = printouts.pages_of(listing.text)
    lines = [line.text for page in pages for line in page]
    assert len(pages) == listing.pages and max(map(cell_len, lines)) <= printouts.COLUMNS
    assert "".join("".join(lines).split()) == "".join("".join(pieces).split())


def test_full_lines_of_any_script_are_not_cut():
    text = "\n".join(letter * 200 for letter in "W漢ж")
    (page,) = pages_of(printout_pdf(text, seat="1", team="t", details="d"))
    assert "…" not in page and page.count("W") == page.count("ж") == 200
