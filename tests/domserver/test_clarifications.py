import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from domserver.actions import clarifications as actions
from domserver.actions.clarifications import Message
from domserver.auth.audience import JURY, PUBLIC
from domserver.queries import clarifications as queries
from domserver.queries.contests import get_contest
from domserver.web import clarifications as pages
from tests.domserver.desk import hall, queries_for, words_of
from tests.domserver.site import instant

PAGE = "/contests/c/clarifications"
JURYS = "/contests/c/jury/clarifications"


@pytest.fixture
def site(empty_site):
    empty_site.load(empty_site.package(files=hall()))
    return empty_site


@pytest.fixture
def one_site(new_site):
    made = new_site()
    made.load(made.package(files=hall()))
    return made


def read(site, audience=JURY):
    return site.call(lambda: queries.list_clarifications(get_contest("c", JURY), audience))


def ask(site, text="Is n positive?", about="problem:a", user="team1"):
    assert site.browser(user).post(PAGE, text=text, about=about).status_code == 303
    return read(site)[-1].id


def shown(site, user):
    return words_of(site.browser(user).get(PAGE))


def test_a_private_answer_reaches_only_the_team_that_asked(site):
    asked = ask(site, "Is <b>n</b> positive?\r\nOr not?")
    assert "Waiting for the jury" in shown(site, "team1")
    assert "Is &lt;b&gt;n&lt;/b&gt; positive? Or not?" in shown(site, "jury")
    assert site.browser("jury").post(f"{JURYS}/{asked}", text="Quite so.").status_code == 303
    assert re.search("positive.* Jury to your team .*Quite so", shown(site, "team1"))
    for outsider in ("team2", "runner", None):
        assert not re.search("positive|Quite so", shown(site, outsider))
    assert "No team is waiting" in shown(site, "jury")


def test_an_answer_to_all_quotes_the_question_and_hides_who_asked(site):
    asked = ask(site, "Why?")
    site.browser("jury").post(f"{JURYS}/{asked}", text="Because.", to="all")
    (seen,) = read(site, PUBLIC)
    assert (seen.text, seen.problem_id) == ("> Why?\n\nBecause.", "a")
    assert seen.reply_to_id is seen.author is None
    assert [(it.reply_to_id, it.is_open) for it in read(site)] == [(None, False), (asked, False)]
    assert "Why? Because." in shown(site, "team2") and "Team 1" not in shown(site, "team2")


def test_a_double_click_asks_once_and_a_flood_is_refused(site):
    browsers = [site.browser("team1") for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(lambda it: it.post(PAGE, text="0").status_code, browsers)) == {303}
    assert len(read(site)) == 1
    site.go_to(1)
    statuses = [browsers[0].post(PAGE, text=str(n)).status_code for n in range(1, 10)]
    refused = browsers[0].post(PAGE, text="One more")
    assert (set(statuses), refused.status_code) == ({303}, 429)
    assert "in 4 minutes" in refused.text and "One more</textarea>" in refused.text
    ask(site, user="team2")
    site.go_to(5)
    ask(site, "One more")


def test_of_two_jury_members_only_one_claims_or_answers(site):
    address = f"{JURYS}/{ask(site)}"
    both = [site.browser("jury"), site.browser("jury2")]
    with ThreadPoolExecutor() as pool:
        statuses = list(pool.map(lambda it: it.post(f"{address}/claim").status_code, both))
    assert sorted(statuses) == [303, 409]
    holder, other = both if statuses[0] == 303 else both[::-1]
    name = read(site)[0].claimed_by
    assert f"{name} has claimed" in other.post(address, text="No.").text
    assert other.post(f"{address}/claim", taken_from=name).status_code == 303
    assert [other.post(address, text="Yes.").status_code for _ in range(2)] == [303, 303]
    late = holder.post(address, text="No, never.")
    assert late.status_code == 409 and "No, never.</textarea>" in late.text
    assert holder.post(address, text="And more.", again="").status_code == 303
    assert [it.text for it in read(site)[1:]] == ["Yes.", "And more."]


def test_nothing_about_a_problem_shows_before_the_start(site):
    site.go_to(-10)
    jury, team = site.browser("jury"), site.browser("team1")
    jury.post(JURYS, text="Mind the overflow.", about="problem:a")
    jury.post(JURYS, text="Only for you: overflow.", about="problem:a", team="1")
    jury.post(JURYS, text="Welcome.", about="category:General")
    assert "Welcome." in shown(site, "team1")
    assert not re.search("overflow|Addition|problem:a", team.get(PAGE).text)
    real, unreal = (team.post(PAGE, text="?", about=f"problem:{it}") for it in "az")
    assert (real.status_code, words_of(real)) == (404, words_of(unreal))
    ask(site, "Where is the coffee?", "category:Operations")
    site.go_to(0)
    assert shown(site, "team1").count("overflow") == 2


def test_a_team_that_starts_later_reads_of_problems_only_then(one_site):
    site = one_site
    site.adjust("team-window", team="2", start=instant(60))
    site.browser("jury").post(f"{JURYS}/{ask(site)}", text="It is prime.", to="all")
    assert [("prime" in shown(site, it)) for it in ("team1", "team2", None)] == [True, False, False]
    site.go_to(60)
    assert "prime" in shown(site, "team2")


def test_unread_messages_are_counted_until_the_team_opens_the_page(one_site):
    team, jury = one_site.browser("team1"), one_site.browser("jury")

    def new(**headers):
        return team.get(PAGE, headers=headers).text.count(">New<")

    for text, recipient in (("a", ""), ("b", "1"), ("c", "2")):
        jury.post(JURYS, text=text, team=recipient)
    assert [new(**{"Juryroom-Refresh": "1"}), new(), new()] == [2, 2, 0]
    jury.post(JURYS, text="d")
    assert [new(), new()] == [1, 0]


def test_canned_answers_can_be_edited_and_a_question_closed(one_site):
    address, jury = f"{JURYS}/{ask(one_site)}", one_site.browser("jury")
    assert "No comment" in jury.get(PAGE).text
    jury.post("/contests/c/jury/canned-answers", answers="Ja.\r\n\r\nNein.\r\nJa.")
    assert re.findall('form="act"[^>]* name="text" value="(.*?)"', jury.get(PAGE).text) == [
        "Ja.",
        "Nein.",
    ]
    jury.post(f"{address}/close")
    assert "closed this without an answer" in shown(one_site, "team1")
    jury.post(f"{address}/reopen")
    assert read(one_site)[0].is_open


def test_bad_messages_are_refused_with_the_cause(site):
    team, jury = site.browser("team1"), site.browser("jury")
    for browser, address, form, cause in (
        (team, PAGE, {"text": " \r\n"}, "is empty"),
        (team, PAGE, {"text": "x" * 4001}, "limit is 4000"),
        (team, PAGE, {"text": "a\0b"}, "NUL"),
        (team, PAGE, {"text": "a", "about": "category:Lunch"}, "category must be"),
        (jury, JURYS, {"text": "a", "team": "9\0"}, "has no team"),
        (jury, f"{JURYS}/nothing", {"text": "a"}, "has no clarification"),
    ):
        response = browser.post(address, **form)
        assert 400 <= response.status_code < 500 and cause in response.text
    assert read(site) == []


def test_pages_lead_through_all_messages_with_the_same_queries(one_site, monkeypatch):
    site = one_site
    key = site.call(get_contest, "c", JURY).key
    browsers = [site.browser(user) for user in ("team1", "jury")]
    counts = []
    for number in range(7):
        asked = site.call(actions.ask, key, Message(text=f"q{number}?", from_team="1"))
        site.call(actions.answer, key, asked, f"a{number}!", to_all=False)
        if number in (0, 6):
            counts.append([queries_for(site, it, PAGE) for it in browsers])
    assert counts[0] == counts[1]
    monkeypatch.setattr(pages, "PAGE_SIZE", 4)
    address, seen = [PAGE], []
    while address:
        page = browsers[0].get(address[0])
        seen += re.findall(r"q(\d)\?.*?a\1!", words_of(page))
        address = re.findall('href="(.*?)">Older', page.text)
    assert seen == list("6543210")
