"""A team's flows, in a browser and a terminal, on one server with a real judgehost."""

import os
import subprocess
import sys

import pytest
import socketio
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from domserver import clock
from tests.domserver.workspaces import basic
from tests.packages import RIGHT_C, WRONG_C, password_of, write_contest
from tests.system.processes import PATIENCE_S, Installation

pytestmark = pytest.mark.full

PAGE = "/contests/c/problems/a/"
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The contest `c` runs, and `old` is in the archive. Each test has a team of its own."""
    with Installation(tmp_path_factory.mktemp("team")) as made:
        past = {"started_ago": 9 * clock.HOUR, "scoreboard_freeze_duration": None}
        other = {f"problems/{it}/data/secret/1.in": "50000 505\n" for it in "ab"}
        made.run("import", write_contest(made.folder / "old", other, teams=9, **past))
        made.run("import", write_contest(made.folder / "c", teams=12))
        made.run("archive", "add", "old", "--yes")
        made.run("archive", "tag", "a", "arithmetic")
        made.serve()
        made.environment["JUDGEHOST_LANGUAGES"] = "c,python3"
        made.add_judgehost()
        made.submit("b", "b.c", RIGHT_C)
        made.verdicts(1)
        yield made


def editor(page):
    return page.get_by_label("Code", exact=True)


def press(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def write(page, code, language="c"):
    page.get_by_label("Language", exact=True).select_option(language)
    editor(page).fill(code)


def drop(page, name, content):
    script = """([name, content]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([content], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, [name, content])


def count_of(server, team):
    address = f"/api/contests/c/submissions?team_id={team}"
    return len(server.http.get(address, auth=("jury", password_of("jury"))).json())


def test_the_editor_indents_undoes_lets_go_and_keeps_its_draft(server, open_page):
    page = open_page(server, "team2", PAGE)
    write(page, "")
    page.keyboard.type('int main() {\nputs("(");\n')
    typed = 'int main() {\n    puts("(");\n    \n}'
    expect(editor(page)).to_have_value(typed)
    expect(page.locator(".editor .code-keyword")).to_have_text(["int"])
    expect(page.locator(".editor .code-string")).to_have_text(['"("'])
    expect(page.locator(".editor-gutter > div")).to_have_text(["1", "2", "3", "4"])
    for keys in ("Control+a", "Tab", "Control+/"):
        page.keyboard.press(keys)
    assert editor(page).input_value().startswith("    // int main() {\n    //     puts")
    for keys in ("Control+/", "Shift+Tab", "Tab", "Control+z", "Escape", "Tab"):
        page.keyboard.press(keys)
    expect(editor(page)).not_to_be_focused()
    assert editor(page).input_value().split() == typed.split()
    draft = editor(page).input_value()
    assert draft.startswith("int")

    page.reload()
    expect(editor(page)).to_have_value(draft)
    expect(page.get_by_label("Language", exact=True)).to_have_value("c")
    page.get_by_role("button", name="Copy").first.click()
    editor(page).fill("")
    page.keyboard.press("Control+v")
    expect(editor(page)).to_have_value("1 2\n")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Log out")
    expect(page.get_by_role("link", name="Log in")).to_be_visible()
    assert page.evaluate("Object.keys(localStorage)") == []


def test_running_and_then_submitting_with_a_double_click(server, open_page):
    page = open_page(server, "team3", PAGE)
    write(page, "int main() {\n    oops\n}\n")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".headline")).to_have_text("Compile Error")
    expect(page.locator(".editor-gutter .faulty").first).to_have_text("2")
    write(page, WRONG_C)
    press(page, "Run")
    expect(page.locator("#outcome del")).to_have_text("-1")
    expect(page.locator("#outcome ins")).to_have_text("3")
    write(page, RIGHT_C.replace("printf(", 'fputs("note",stderr);printf('))
    page.get_by_label("Own input").check()
    page.get_by_label("Input for Run").fill("40 2")
    press(page, "Run")
    expect(page.locator("#outcome .text-box")).to_have_text(["40 2", "42", "note"])
    assert count_of(server, 3) == 0

    page.get_by_role("button", name="Submit").dblclick()
    expect(page.locator(".headline")).to_have_text("Accepted")
    expect(page.locator("#switcher .solved")).to_contain_text("A")
    assert count_of(server, 3) == 1
    editor(page).fill("// spoilt")
    page.locator("#outcome").get_by_role("link", name="Submission").click()
    page.get_by_role("link", name="Open in the editor").click()
    expect(page.locator(".editor-text")).to_contain_text("scanf")


def test_a_dropped_connection_loses_nothing_and_doubles_nothing(server, open_page):
    page = open_page(server, "team4", PAGE)
    write(page, RIGHT_C)
    lost = []

    def lose_the_first_answer(route):
        if route.request.method == "POST" and not lost:
            lost.append(route.fetch().status)
            route.abort()
        else:
            route.continue_()

    page.context.set_offline(True)
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    press(page, "Submit")
    expect(page.locator("#message")).to_contain_text("Not submitted yet")
    page.route(f"**{PAGE}", lose_the_first_answer)
    page.context.set_offline(False)
    expect(page.locator(".headline")).to_have_text("Accepted")
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
    expect(editor(page)).to_have_value(RIGHT_C)
    assert (lost, count_of(server, 4)) == ([201], 1)


def test_files_sent_from_the_list_outlast_a_dropped_connection(server, open_page):
    page = open_page(server, "team10", "/contests/c/problems")
    drop(page, "a.c", "\0")
    press(page, "Submit")
    expect(page.locator("#message")).to_contain_text("Not submitted. a.c is not a text file")
    page.context.set_offline(True)
    drop(page, "a.c", RIGHT_C)
    press(page, "Submit")
    expect(page.locator("#message")).to_contain_text("Not submitted yet")
    page.context.set_offline(False)
    expect(page.locator(".headline")).to_have_text("Accepted")
    assert count_of(server, 10) == 1


def test_a_submission_does_not_wait_behind_a_run_that_cannot_be_sent(server, open_page):
    page = open_page(server, "team11", PAGE)
    write(page, RIGHT_C)
    page.context.set_offline(True)
    press(page, "Run")
    expect(page.locator("#message")).to_contain_text("Not run yet")
    press(page, "Submit")
    expect(page.locator("#message")).to_contain_text("Not submitted yet")
    page.context.set_offline(False)
    expect(page.locator(".headline")).to_have_text("Accepted")
    assert count_of(server, 11) == 1


def test_what_the_socket_missed_is_announced_once(server, open_page):
    page = open_page(server, "team12")
    page.route_web_socket("**/socket.io/**", lambda socket: socket.close())
    page.goto("/contests/c/help")
    sent = {"contest_id": "c", "problem": "a", "language": "c", "code": RIGHT_C}
    team, admin = (("team12", password_of("team12")), ("admin", password_of("admin")))
    assert server.http.post("/api/submissions", json=sent, auth=team).is_success
    expect(page.locator("#notices")).to_contain_text("Accepted")
    page.get_by_label("Dismiss").click()
    said = {"text": "Look again.", "to_team_id": "12"}
    assert server.http.post("/api/contests/c/clarifications", json=said, auth=admin).is_success
    expect(page.locator("#notices")).to_contain_text("new message from the jury")
    assert page.locator(".notice").count() == 1


def test_without_a_socket_the_page_polls(server, open_page):
    page = open_page(server, "team5")
    page.route_web_socket("**/socket.io/**", lambda socket: socket.close())
    page.goto(PAGE)
    write(page, "int main(){for(;;);}")
    press(page, "Submit")
    expect(page.locator(".headline")).to_have_text("Time Limit Exceeded")
    expect(page.locator("body[data-connected]")).to_have_count(0)
    expect(page.get_by_text("Reconnecting")).to_be_hidden()


def test_dropped_files_are_guessed_from_and_bad_ones_explained(server, open_page):
    page = open_page(server, "team6", "/contests/c/problems")
    drop(page, "B.py", "print(sum(map(int, input().split())))")
    expect(page.locator("[name=problem]")).to_have_value("b")
    press(page, "Submit")
    expect(page.locator(".headline")).to_have_text("Accepted")
    drop(page, "a.c", "\0")
    expect(page.get_by_text("suggests problem A: Addition")).to_be_visible()
    expect(page.get_by_label("Language", exact=True)).to_have_value("c")
    press(page, "Submit")
    expect(page.locator("#message")).to_contain_text("Not submitted. a.c is not a text file")
    press(page, "Back to the draft")
    expect(page.locator(".editor-text")).to_contain_text("print(sum")
    expect(page.get_by_label("Language", exact=True)).to_have_value("python3")


def test_submitting_needs_no_script(server, open_page):
    page = open_page(server, "team7", PAGE, java_script_enabled=False)
    write(page, RIGHT_C)
    press(page, "Submit")
    expect(page.locator("#outcome")).to_contain_text("Submission")
    expect(editor(page)).to_have_value(RIGHT_C)
    assert count_of(server, 7) == 1


def test_practice_on_a_phone_and_an_announcement(server, open_page):
    for user in ("team7", "team8"):
        page = open_page(server, user, "/archive", **PHONE)
        page.get_by_role("link", name="arithmetic · 1").click()
        page.get_by_role("link", name="Addition").click()
        write(page, RIGHT_C)
        press(page, "Submit")
        expect(page.locator(".headline")).to_have_text("Accepted")
    expect(page.locator(".histogram")).to_have_count(2)
    page.goto("/archive")
    expect(page.get_by_text("1 of 2 problems solved")).to_be_visible()

    page.goto(PAGE)
    expect(page.locator("body[data-connected]")).to_be_attached()
    said = {"text": "Lunch is served."}
    admin = ("admin", password_of("admin"))
    assert server.http.post("/api/contests/c/clarifications", json=said, auth=admin).is_success
    expect(page.locator("#notices")).to_contain_text("Lunch is served.")
    expect(page.locator("#unread")).to_contain_text("1")


def test_the_downloaded_client_guesses_waits_and_exits_by_the_verdict(server, tmp_path):
    (tmp_path / "submit").write_bytes(server.http.get("/submit").content)

    def submit(*arguments, source=RIGHT_C, password=None):
        (tmp_path / arguments[-1]).write_bytes(source.encode("latin-1"))
        account = {"JURYROOM_USER": "team9", "JURYROOM_PASSWORD": password or password_of("team9")}
        done = subprocess.run(
            [sys.executable, "-I", "-S", "submit", *arguments],
            cwd=tmp_path,
            env=os.environ | account | {"no_proxy": "*"},
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )
        return done.returncode, (done.stdout or done.stderr).splitlines()[-1]

    as_saved = "\xef\xbb\xbf{} caf\xe9\r\n{}"
    in_c = as_saved.format("//", RIGHT_C.replace("\n", "\r\n"))
    in_python = as_saved.format("#", "print(sum(map(int, input().split())))\r\n")
    assert submit("a.c", source=in_c) == submit("b.py", source=in_python) == (0, "Accepted")
    assert submit("-p", "B", "x.c", source=WRONG_C) == (1, "Wrong Answer")
    assert submit("--run", "a.c") == (0, "Samples passed")
    assert submit("--practice", "b.c", source=WRONG_C) == (1, "Wrong Answer on test 1 of 2")
    assert submit("x.c") == (2, "submit: Choose a problem: no file name tells which it is.")
    assert submit("a.c", password="wrong") == (2, "submit: Wrong username or password.")
    assert count_of(server, 9) == 3


def test_a_script_hears_its_status_over_the_socket(server):
    account = ("team2", password_of("team2"))
    body = {"contest_id": "c", "problem": "a", "language": "c", "code": RIGHT_C, "mode": "run"}
    with socketio.SimpleClient() as client:
        client.connect(
            server.url, basic(*account), transports=["websocket"], wait_timeout=PATIENCE_S
        )
        address = server.http.post("/api/submissions", json=body, auth=account).headers["Location"]
        while (heard := client.receive(PATIENCE_S)[1])["status"] != "done":
            assert heard["status"] in ("queued", "judging")
    assert heard == server.http.get(address, auth=account).json()
    assert heard["summary"] == "Samples passed"


@pytest.mark.parametrize(
    "look", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}], ids=["light", "dark"]
)
def test_axe_finds_no_serious_fault_and_nothing_overflows(server, open_page, look):
    axe, faults = Axe(), []

    def inspect(page):
        faults.extend(
            (page.url, it["id"], node["target"], node["failureSummary"])
            for it in axe.run(page, options={"resultTypes": ["violations"]}).response["violations"]
            if it["impact"] in ("serious", "critical")
            for node in it["nodes"]
        )
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append((page.url, "is wider than the window"))

    own = ("problems", "submissions", "submissions/1", "clarifications", "scoreboard", "help")
    public = ("/login", "/contests", "/contests/c/scoreboard", PAGE, "/archive", "/nowhere")
    for user, addresses in ((None, public), ("team1", [f"/contests/c/{it}" for it in own])):
        page = open_page(server, user, **look)
        for address in addresses:
            page.goto(address)
            inspect(page)
    for address, code, button, shown in (
        (PAGE, WRONG_C, "Run", "#outcome del"),
        ("/archive/a/", RIGHT_C, "Submit", ".headline"),
    ):
        page.goto(address)
        write(page, code)
        press(page, button)
        expect(page.locator(shown)).to_be_visible()
        inspect(page)
    assert faults == []


def test_schemathesis_finds_no_server_error_and_no_answer_off_the_document(server):
    """Known values lead it past the 404s."""
    (server.folder / "schemathesis.toml").write_text(
        """
        [dictionaries]
        contests = { values = ["c", "old"] }
        problems = { values = ["a", "B"] }
        ids = { values = ["c:1", "old:1"] }
        languages = { values = ["c"] }
        sources = { values = ["int main(){}"] }
        [parameters]
        "body.code" = { dictionary = "sources", probability = 0.8 }
        "path.contest_id" = { dictionary = "contests", probability = 0.7 }
        "query.contest_id" = { dictionary = "contests", probability = 0.5 }
        "path.slug" = { dictionary = "problems", probability = 0.7 }
        "path.id" = { dictionary = "ids", probability = 0.5 }
        "body.contest_id" = { dictionary = "contests", probability = 0.8 }
        "body.problem" = { dictionary = "problems", probability = 0.8 }
        "body.language" = { dictionary = "languages", probability = 0.8 }
        """
    )
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    done = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/openapi.json"),
            *("--auth", f"team1:{password_of('team1')}", "--checks", checks),
            *("--phases", "coverage,fuzzing", "--max-examples", "50", "--seed", "1"),
        ],
        cwd=server.folder,
        env=os.environ | {"no_proxy": "*"},
        capture_output=True,
        text=True,
    )
    print(done.stdout, done.stderr)
    assert done.returncode == 0 and "Tested: 6" in done.stdout
