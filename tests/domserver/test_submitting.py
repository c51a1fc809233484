import base64
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domserver.errors import RefusedError
from domserver.formats.sources import safe_name, unzip_sources
from judgehost.contract.languages import SOURCE_NAME
from tests.domserver.site import START, Host
from tests.packages import RIGHT_C, account, password_of

PAGE = "/contests/c/problems/a/"


def stored(site):
    return site.api("submissions", "jury").json


def test_a_submission_comes_back_as_it_was_sent(site):
    source = b"\xef\xbb\xbf// caf\xe9\r\nint main(){}\r\n"
    site.go_to(61.5)
    response = site.post_submission("team2", "b", source)
    assert response.status_code == 201
    assert response.json == {
        "id": "1",
        "language_id": "c",
        "problem_id": "b",
        "team_id": "2",
        "time": "2030-03-17T18:01:30.000+00:00",
        "contest_time": "1:01:30.000",
        "entry_point": None,
        "files": [
            {
                "href": "contests/c/submissions/1/files",
                "filename": "files.zip",
                "mime": "application/zip",
            }
        ],
    }
    auth = ("team2", password_of("team2"))
    assert site.app.test_client().get(response.location, auth=auth).json == response.json
    assert unzip_sources(site.api("submissions/1/files", "jury").data)[0].content == source


def test_a_form_with_files_works_on_the_api(site):
    form = {"problem": "a", "language": "c", "code[]": (io.BytesIO(b"int main(){}"), "x.c")}
    assert site.api("submissions", "team1", method="POST", data=form).status_code == 201


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"problem": "z"}, 400, "no problem 'z'"),
        ({"problem": "a\0"}, 400, "NUL"),
        ({"language_id": "cobol"}, 400, "no language 'cobol'"),
        ({"source": " \n"}, 400, "empty"),
        ({"source": b"\x7fELF\0\0"}, 400, "a.c is not a text file"),
        ({"source": "\ufeff\r\n"}, 400, "is empty"),
        ({"source": "x" * (256 * 1024 + 1)}, 400, "257 KiB; the limit is 256"),
        ({"source": "x" * (33 << 20)}, 400, "more than 1000 files or 32 MiB"),
        ({"name": "a.py"}, 400, "a.py is not a C file"),
        ({"files": [{"data": base64.b64encode(b"no zip").decode()}]}, 400, "not a readable zip"),
        ({"files": []}, 400, "$.files"),
        ({"id": "7"}, 400, "$.id"),
        ({"name": "A.java", "language_id": "java", "entry_point": "-jar"}, 400, "main class"),
        ({"team_id": "2"}, 403, "only as itself"),
        ({"time": "2030-03-17T17:00:00Z"}, 403, "Only an admin"),
        ({"padding": "x" * (48 << 20)}, 413, "larger than 48 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_submission_is_refused_with_the_cause(one_site, change, status, cause):
    response = one_site.post_submission("team1", **change)
    assert (response.status_code, response.json["code"]) == (status, status)
    assert cause in response.json["message"]
    assert stored(one_site) == []


def test_the_contest_takes_submissions_from_its_start_and_scores_them_until_its_end(site):
    site.now = START - 1
    assert "not started" in site.post_submission("team1").json["message"]
    site.submit("team1", verdict="AC", at=0)
    site.submit("team2", verdict="AC", at=299.9999)
    late = site.submit("team3", verdict="AC", at=300)
    assert [row["score"]["num_solved"] for row in site.rows("jury").values()] == [1, 1, 0]
    assert [it["id"] for it in stored(site)] == list(site.verdicts("jury")) == ["1", "2"]
    team, jury = (
        site.browser(it).get(f"/contests/c/submissions/{late}", follow_redirects=True)
        for it in ("team3", "jury")
    )
    assert "Too late" in team.text and "Accepted" not in team.text
    assert "Too late" in jury.text and "Accepted" in jury.text


def test_an_admin_submits_for_a_team_and_outsiders_cannot_submit(site):
    site.go_to(100)
    made = site.post_submission("admin", team_id="2", time="2030-03-17T19:10:00+02:00").json
    assert (made["team_id"], made["contest_time"]) == ("2", "0:10:00.000")
    assert site.post_submission("admin").status_code == 400
    assert site.post_submission("jury", team_id="2").status_code == 403
    accounts = {"accounts.yaml": str([account("guest", "team", team_id="1")])}
    site.load(site.package("other", accounts))
    assert "not in this contest" in site.post_submission("guest").json["message"]


def test_submissions_at_once_get_distinct_numbers(site):
    with ThreadPoolExecutor(6) as pool:
        numbers = pool.map(lambda n: int(site.submit(f"team{n % 3 + 1}")), range(30))
    assert sorted(numbers) == list(range(1, 31))


def test_a_double_click_makes_one_submission_but_changed_code_makes_another(site):
    browser = site.browser("team1")
    for source in (b"int main(){}", b"int main(){}", b"int main(){return 0;}"):
        assert browser.upload("a.c", source, client_token="same").status_code == 303
    assert len(stored(site)) == 2


def test_pasted_java_is_named_after_its_public_class(one_site):
    code = "// public class Old\r\nimport java.util.*;\r\npublic class Sum {}"
    one_site.browser("team1").post(PAGE, code=code, language="java")
    [file] = Host(one_site, "java", {"java": "1"}).claim().solution.files
    assert (file.name, file.content) == ("Sum.java", code.replace("\r", "").encode())


@pytest.mark.parametrize(
    ("name", "language", "kept"),
    [
        ("my solution (2).CPP", "cpp", "my_solution__2_.cpp"),
        ("../work/a.py", "python3", "a.py"),
        ("-o.c", "c", "_o.c"),
        ("a.C", "cpp", "a.C"),
    ],
)
def test_the_language_comes_from_the_files_name(one_site, name, language, kept):
    one_site.browser("team1").upload(name, b"x")
    solution = Host(one_site, "any", {language: "1"}).claim().solution
    assert [file.name for file in solution.files] == [kept]


def test_a_refused_form_keeps_the_code(one_site):
    response = one_site.browser("team1").post(PAGE, code=RIGHT_C + "// keep me")
    assert response.status_code == 400
    assert "Choose a language" in response.text and "// keep me" in response.text


@given(st.text(max_size=300))
def test_any_file_name_becomes_a_safe_one(name):
    assert SOURCE_NAME.fullmatch(safe_name(name))


@given(st.integers(0, 200), st.binary(min_size=1, max_size=4))
def test_a_damaged_zip_is_read_or_refused(offset, damage):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.c", RIGHT_C)
    content.seek(offset)
    content.write(damage)
    try:
        assert all(it.content == RIGHT_C.encode() for it in unzip_sources(content.getvalue()))
    except RefusedError as error:
        assert "zip" in str(error)
