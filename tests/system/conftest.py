import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.packages import password_of
from tests.sandboxes import sandbox_name  # noqa: F401
from tests.system.processes import PATIENCE_S, Installation

expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture
def installation(tmp_path):
    with Installation(tmp_path) as made:
        yield made


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        # Ubuntu has Chromium only as a snap, and there `make test` installs Playwright's own.
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_page(chromium):
    """Opens a page in a browser of its own. A script error or an outside request fails the test."""
    contexts, faults = [], []

    def open_as(installation, user=None, address="/", **options):
        contexts.append(chromium.new_context(base_url=installation.url, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda it: "Content Security" in it.text and faults.append(it.text))
        page.on("request", lambda it: it.url.startswith(installation.url) or faults.append(it.url))
        if user:
            page.goto("/login")
            page.get_by_label("Username").fill(user)
            page.get_by_label("Password").fill(password_of(user))
            page.get_by_role("button", name="Log in").click()
            expect(page.get_by_role("button", name="Log out")).to_be_visible()
        page.goto(address)
        return page

    yield open_as
    for context in contexts:
        context.close()
    assert faults == []
