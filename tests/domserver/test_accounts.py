"""Staff accounts, registering, and logging in by address."""

import re
from copy import copy

import pytest

from domserver.actions.accounts import edit_account, remove_account
from domserver.actions.contests import set_options
from domserver.app import create_app
from domserver.auth.throttle import Quota
from domserver.errors import RefusedError
from tests.domserver.rosters import accounts_of, follow, key_of, merge, teams_of, text_of
from tests.packages import password_of

SEAT = "10.0.0.1"
REGISTER = "/contests/c/register"
FORM = {"name": "Walk-ins", "username": "walk", "password": "x" * 10, "again": "x" * 10}


def is_logged_in(browser):
    return "Log out" in browser.get("/contests").text


def seat(site, on=True, sheet=f"Id,Login,IP\n1,team1,{SEAT}\n"):
    merge(site, {"a.csv": sheet})
    site.call(set_options, key_of(site), {"login_by_address": on})


def by_address(site, address=SEAT, **environ):
    browser = site.browser(address=address)
    browser.client.environ_base.update(environ)
    offered = "Continue as Team 1" in browser.get("/login").text
    assert (browser.post("/login", by_address="1").status_code == 303) == offered
    assert is_logged_in(browser) == offered
    return offered and browser


def test_an_empty_server_says_how_to_get_an_admin(new_site):
    site = new_site()
    assert "domserver accounts add" in site.browser().get("/").text
    site.load()
    assert "domserver accounts add" not in site.browser().get("/contests").text


def test_an_admin_adds_changes_and_removes_an_account(site):
    admin = site.browser("admin")
    added = admin.post("/accounts", username="Ann", role="jury")
    password = re.search(r'id="password".*?>(.*?)<', added.text)[1]
    assert admin.post("/accounts", username="ann", role="jury").status_code == 409
    ann, page = site.browser(), f"/accounts/{accounts_of(site)['Ann'].key}"
    ann.log_in("ann", password)
    assert is_logged_in(ann)
    admin.post(page, role="reader")
    assert not is_logged_in(ann)
    assert "cannot log in to the pages" in ann.log_in("ann", password).text
    assert admin.post(f"{page}/password", choice="typed", password="short").status_code == 400
    admin.post(f"{page}/password", choice="typed", password=password_of("ann"))
    assert site.api("teams", "ann").status_code == 200
    admin.post(f"{page}/remove")
    assert site.api("teams", "ann").status_code == 401


def test_the_last_admin_stays(site):
    admin = site.browser("admin")
    page = f"/accounts/{accounts_of(site)['admin'].key}"
    merge(site, {"a.csv": "Login,Role\nno-password,admin\n"})
    for response in (admin.post(f"{page}/remove"), admin.post(page, role="jury")):
        assert "is the last admin" in response.text
    admin.post(f"{page}/password", choice="made")
    assert is_logged_in(admin)
    admin.post("/accounts", username="second", role="admin")
    admin.post(f"{page}/remove")
    assert "admin" not in accounts_of(site)


def test_a_removed_account_is_out_at_once_on_every_server(site):
    other = copy(site)
    other.app = create_app(site.settings)
    site.submit("team1", verdict="AC")
    browser = other.browser("team1")
    assert is_logged_in(browser) and other.api("", "team1").status_code == 200
    site.call(remove_account, "team1")
    assert not is_logged_in(browser) and other.api("", "team1").status_code == 401
    assert site.rows()["1"]["score"]["num_solved"] == 1
    other.close()


def test_a_cookie_is_not_changed_by_being_used(one_site):
    admin = one_site.browser("admin")
    admin.post("/contests/c/jury/teams/groups", name="First")
    cookie = admin.client.get_cookie("juryroom").value
    for name in ("Second", "Third"):
        admin.client.set_cookie("juryroom", cookie)
        token = re.search(r'name="csrf_token" value="(.*?)"', admin.get("/login").text)[1]
        admin.client.set_cookie("juryroom", cookie)
        sent = admin.client.post(
            "/contests/c/jury/teams/groups", data={"csrf_token": token, "name": name}
        )
        assert re.findall(r"Saved (\w+)", follow(admin, sent).text) == ["First", name]
    admin.client.set_cookie("juryroom", cookie[:-4] + "AAAA")
    assert not is_logged_in(admin)


@pytest.mark.parametrize(("kind", "page"), [("balloon", "balloons"), ("printing", "print")])
def test_each_role_lands_on_its_page(one_site, kind, page):
    merge(one_site, {"a.csv": f"Login,Role,Password\nx,{kind},{password_of('x')}\n"})
    browser = one_site.browser("x")
    landed = follow(browser, browser.get("/"))
    assert landed.status_code == 200 and page in landed.request.path


def test_registering(site):
    visitor = site.browser()
    assert visitor.post(REGISTER, **FORM).status_code == 404
    site.call(set_options, key_of(site), {"self_registration": True})
    assert REGISTER in visitor.get("/").text
    for wrong, cause in (
        ({"username": "ADMIN"}, "is taken"),
        ({"name": "team  1"}, "is named"),
        ({"name": "a\u202eb"}, "printable"),
        ({"again": "y"}, "differ"),
        ({"password": "x", "again": "x"}, "from 10"),
    ):
        assert cause in text_of(visitor.post(REGISTER, **FORM | wrong))
    assert list(teams_of(site)) == ["1", "2", "3"]
    visitor.post(REGISTER, **FORM, school="North")
    assert is_logged_in(visitor) and "r4" in site.rows()

    site.load(site.package("next", {"teams.json": "[]", "accounts.yaml": ""}))
    site.call(set_options, key_of(site, "next"), {"self_registration": True})
    visitor.post("/contests/next/register")
    assert [team.name for team in teams_of(site, "next").values()] == ["Walk-ins"]
    site.go_to(300)
    assert site.browser().get(REGISTER).status_code == 404


def test_registering_is_limited_for_each_address(one_site):
    one_site.call(set_options, key_of(one_site), {"self_registration": True})
    one_site.app.extensions["passwords"].registrations = Quota(limit=2, period_s=600)
    answers = [
        one_site.browser(address=address).post(REGISTER, **FORM | {"name": n, "username": n})
        for n, address in zip("abcd", [SEAT, SEAT, SEAT, "10.0.0.2"], strict=True)
    ]
    assert [it.status_code for it in answers] == [303, 303, 429, 303]


def test_logging_in_by_address_lasts_while_it_is_allowed(site):
    seat(site, on=False)
    assert not by_address(site)
    seat(site)
    assert not by_address(site, "10.0.0.2")
    assert by_address(site, f"::ffff:{SEAT}")
    browser = by_address(site)
    browser.client.environ_base["REMOTE_ADDR"] = "10.0.0.2"
    assert not is_logged_in(browser)
    browser = by_address(site)
    seat(site, on=False)
    assert not is_logged_in(browser)


def test_no_proxy_passes_for_a_team(one_site):
    seat(one_site)
    assert not by_address(one_site, "10.0.0.2", HTTP_X_FORWARDED_FOR=SEAT)
    for header in ("X_FORWARDED_FOR", "FORWARDED", "X_REAL_IP", "VIA"):
        assert not by_address(one_site, **{f"HTTP_{header}": "10.0.0.2"})
    seat(one_site, sheet="Id,Login,IP\n1,team1,127.0.0.1\n")
    assert not by_address(one_site, "127.0.0.1")


def test_behind_a_trusted_proxy_only_its_own_word_counts(new_site):
    site = new_site(trusted_proxies=1)
    site.load()
    seat(site)
    assert by_address(site, "127.0.0.1", HTTP_X_FORWARDED_FOR=SEAT)
    assert not by_address(site, "127.0.0.1", HTTP_X_FORWARDED_FOR=f"{SEAT}, 10.0.0.2")
    assert not by_address(site)


def test_staff_and_shared_addresses_log_nobody_in(one_site):
    seat(one_site, sheet=f"Login,Role,IP\nadmin,admin,{SEAT}\n")
    assert not by_address(one_site)
    with pytest.raises(RefusedError, match="Only teams"):
        one_site.call(edit_account, "jury", address=SEAT)
    seat(one_site, sheet=f"Id,Login,IP\n1,team1,{SEAT}\n2,team2,{SEAT}\n")
    assert not by_address(one_site)
