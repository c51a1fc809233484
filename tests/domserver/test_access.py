import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from domserver.actions.accounts import add_account, set_password
from domserver.auth import throttle
from domserver.auth.guards import Access, access_of
from domserver.auth.hashing import hash_password
from domserver.storage.models.accounts import Role
from tests.domserver.routes import all_routes
from tests.domserver.site import judged
from tests.packages import password_of

ROLES = {None: None, "team1": Role.TEAM} | {it.value: it for it in Role if it is not Role.TEAM}


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(throttle, "time", type("Clock", (), {"sleep": staticmethod(taken.append)}))
    return taken


@pytest.mark.parametrize("user", ROLES)
def test_every_route_names_its_audience_and_keeps_others_out(one_site, user):
    walk_as(one_site, user)


@pytest.mark.full
@pytest.mark.parametrize("user", [None, "team1", "admin"])
def test_every_route_works_on_postgresql(new_site, postgres, user):
    site = new_site(database_url=postgres.new_database())
    site.load()
    walk_as(site, user)


def walk_as(site, user):
    if ROLES[user] in (Role.BALLOONS, Role.PRINTING, Role.READER):
        site.call(add_account, user, ROLES[user], hash_password(password_of(user)))
    site.submit("team1", verdict="WA")
    site.submit("team2", verdict="AC")
    browser = site.browser(None if user == "reader" else user)
    auth = user and (user, password_of(user))
    for endpoint, method, address in all_routes(site.app):
        access = access_of(site.app, endpoint)
        assert access, endpoint
        if method == "GET" or address.startswith("/api"):
            response = browser.client.open(address, method=method, auth=auth)
        elif endpoint != "accounts.logout":
            response = browser.post(address)
        assert response.status_code < 500, address
        role = None if user == "reader" and not address.startswith("/api") else ROLES[user]
        if role not in access.value:
            to_login = (response.location or "").startswith("/login")
            assert to_login or response.status_code in (401, 403), address
        if role not in Access.READERS.value:
            assert b"50505" not in response.data, address


def test_a_route_without_an_audience_is_refused(new_site):
    app = new_site().app
    app.add_url_rule("/forgotten", view_func=lambda: "secret")
    assert app.test_client().get("/forgotten").status_code == 403


def test_a_judgehosts_token_is_good_only_for_judging(one_site):
    for endpoint, method, address in all_routes(one_site.app):
        if access_of(one_site.app, endpoint) not in (Access.EVERYONE, Access.JUDGEHOSTS):
            client = one_site.app.test_client()
            response = client.open(address, method=method, headers=one_site.host.headers)
            assert response.status_code in (302, 401, 403), address


def test_every_form_needs_its_csrf_token(one_site):
    browsers = [one_site.browser(user) for user in ("team1", "admin")]
    for _, method, address in all_routes(one_site.app):
        if method != "GET" and not address.startswith("/api"):
            answers = [browser.client.open(address, method=method).text for browser in browsers]
            assert any("from another site" in answer for answer in answers), address


def test_the_api_ignores_cookies_and_refuses_other_sites_writes(one_site):
    address = "/api/contests/c/submissions"
    assert one_site.browser("team1").client.post(address).status_code == 401
    foreign = {"Origin": "http://elsewhere.example"}
    assert one_site.api("submissions", "team1", method="POST", headers=foreign).status_code == 403


def test_a_team_sees_only_its_own_source_and_no_test_results(site):
    number = site.submit("team1", source="int main(){/* my trick */}")
    site.host.judge(judged("WA", message="expected 50505", compile_output="unused variable"))
    address = f"/contests/c/submissions/{number}"
    own, jury = (
        site.browser(user).get(address, follow_redirects=True).text for user in ("team1", "jury")
    )
    assert "my trick" in own and "unused variable" in own
    assert "sample/1" not in own and "50505" not in own and "0.125" not in own
    assert all(text in jury for text in ("my trick", "sample/1", "expected 50505", "0.125 s"))
    assert "max_run_time" not in site.api("judgements", "team1").text
    other = site.browser("team2")
    assert {other.get(it).status_code for it in (address, f"{address}/files/a.c")} == {404}
    assert site.api(f"submissions/{number}/files", "team2").status_code == 404


def test_only_files_that_the_statement_shows_are_served(new_site):
    site = new_site()
    statement = "problems/a/problem_statement"
    files = {
        f"{statement}/problem.en.tex": r"\includegraphics{figure.png}",
        f"{statement}/figure.png": "shown",
        f"{statement}/solution.png": "secret",
        "problems/a/attachments/tool.html": "<script></script>",
    }
    site.load(site.package(files=files))

    def get(name):
        return site.browser().get(f"/contests/c/problems/a/{name}")

    assert 'src="statement/figure.png"' in get("").text
    assert get("statement/figure.png").text == "shown"
    assert get("statement/solution.png").status_code == 404
    assert get("attachments/tool.html").headers["Content-Disposition"].startswith("attachment")


def test_names_stay_text(new_site):
    site = new_site()
    attack = "<script>alert(1)</script>"
    teams = json.dumps([{"id": n, "name": attack} for n in "123"])
    problems = json.dumps([{"id": "a", "label": attack, "name": attack}])
    site.load(
        site.package(files={"teams.json": teams, "problems.yaml": problems}, formal_name=attack)
    )
    site.submit("team1", source=attack)
    site.host.judge(judged("WA", message=attack, compile_output=attack))
    site.host.heartbeat(withdrawn={attack: attack})
    for user in ("team1", "admin"):
        browser = site.browser(user)
        for _, method, address in all_routes(site.app):
            if method == "GET" and (page := browser.get(address)).mimetype == "text/html":
                assert attack not in page.text, address


def test_no_password_or_token_is_stored(one_site):
    stored = b"".join(path.read_bytes() for path in one_site.settings.data_folder.glob("*.sqlite*"))
    assert b"$argon2id$" in stored
    assert b"secret-of" not in stored
    assert one_site.host.headers["Authorization"].split()[1].encode() not in stored


def test_cookies_are_secure_behind_an_https_proxy(new_site):
    client = new_site(trusted_proxies=1).app.test_client()
    assert (
        "Secure"
        in client.get("/login", headers={"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]
    )


def test_logging_in_and_out(site):
    browser = site.browser()
    assert browser.log_in("team1", "wrong").status_code == 403
    assert browser.log_in("nobody\0", "wrong").status_code == 403
    assert browser.log_in(" Team1 ", password_of("team1")).status_code == 303
    assert browser.get("/contests/c/submissions").status_code == 200
    browser.post("/logout")
    assert browser.get("/contests/c/submissions").status_code == 302


@pytest.mark.parametrize("wanted", ["//elsewhere.example", "/\\elsewhere", "http://a.example"])
def test_logging_in_leads_to_no_other_site(one_site, wanted):
    login = {"username": "team1", "password": password_of("team1")}
    assert one_site.browser().post(f"/login?next={wanted}", **login).location == "/"


def test_a_new_password_ends_sessions_and_the_old_password(one_site):
    browser = one_site.browser("team1")
    assert one_site.api("teams", "team1").status_code == 200
    one_site.call(set_password, "team1", hash_password("new"))
    assert browser.get("/contests/c/submissions").status_code == 302
    assert one_site.api("teams", "team1").status_code == 401


def test_guessing_is_slowed_but_the_team_still_gets_in(one_site, pauses):
    guesser = one_site.browser(address="10.0.0.66")
    answers = [guesser.log_in("team1", f"guess {n}").status_code for n in range(12)]
    assert answers == [403] * 5 + [429] * 7
    assert pauses == [1] * 7
    for address in ("10.0.0.1", "10.0.0.66"):
        one_site.browser("team1", address)
    assert pauses == [1] * 7


def test_guesses_through_the_api_count_too(one_site, pauses):
    client = one_site.app.test_client()
    answers = [client.get("/api/contests", auth=("admin", str(n))).status_code for n in range(7)]
    assert answers == [401] * 5 + [429] * 2
    assert one_site.api("teams", "admin").status_code == 200


def test_a_known_browser_does_not_wait_behind_a_guesser_at_its_address(one_site, monkeypatch):
    monkeypatch.setattr(throttle, "MAX_WAIT_S", 0.01)
    known = one_site.browser("team1")
    known.post("/logout")
    guessing = one_site.app.extensions["passwords"]._by_account.turn(("127.0.0.1", "team1"))
    with guessing:
        assert one_site.browser().log_in("team1", password_of("team1")).status_code == 429
        assert known.log_in("team1", password_of("team1")).status_code == 303


def test_parallel_guesses_gain_nothing():
    slow = throttle.Throttle(free_failures=0, pause_s=0.05)

    def guess(_):
        with slow.turn("key"):
            slow.fail("key")

    began = time.monotonic()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(guess, range(6)))
    assert time.monotonic() - began >= 0.3


@pytest.mark.parametrize(("proxies", "expected"), [(0, 429), (1, 403)])
def test_forwarded_addresses_are_believed_only_behind_a_proxy(new_site, pauses, proxies, expected):
    browser = new_site(trusted_proxies=proxies).browser()
    for n in range(7):
        browser.client.environ_base["HTTP_X_FORWARDED_FOR"] = f"10.0.0.{n}"
        status = browser.log_in("admin", "guess").status_code
    assert status == expected
