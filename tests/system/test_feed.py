"""The event feed through real servers."""

import json

import pytest

from tests.packages import RIGHT_C, write_contest
from tests.system.processes import Installation

FEED = "/api/contests/c/event-feed"


def read_until(lines, kind, name):
    return next(
        event
        for event in map(json.loads, filter(None, lines))
        if (event["type"], event["id"]) == (kind, name)
    )


def test_a_feed_follows_commands_ends_with_the_server_and_resumes(installation):
    site = installation
    site.run("import", write_contest(site.folder / "c"))
    server = site.serve()
    with site.http.stream("GET", FEED) as response:
        lines = response.iter_lines()
        read_until(lines, "awards", "first-to-solve-b")
        read_until(lines, "submissions", site.submit("a", "a.c", RIGHT_C))
        site.run("import", write_contest(site.folder / "c", teams=4))
        token = read_until(lines, "teams", "4")["token"]
        server.terminate()
        list(lines)  # raises if the connection is merely cut
    server.wait()
    site.serve()
    site.submit("b", "a.c", RIGHT_C)
    rest = site.http.get(FEED, params={"since_token": token, "stream": False}).text.splitlines()
    assert read_until(rest, "submissions", "2")["data"]["problem_id"] == "b"
    assert not any('"type":"teams"' in line for line in rest)


@pytest.mark.full
def test_two_servers_tell_one_story(tmp_path, postgres):
    database = postgres.new_database()
    with Installation(tmp_path, database) as first, Installation(tmp_path, database) as second:
        first.run("import", write_contest(tmp_path / "c"))
        first.serve()
        second.serve()
        with first.http.stream("GET", FEED) as one, second.http.stream("GET", FEED) as other:
            feeds, positions = [one.iter_lines(), other.iter_lines()], []
            for sender in [first, second] * 5:
                made = sender.submit("a", "a.c", RIGHT_C)
                events = [read_until(lines, "submissions", made) for lines in feeds]
                assert events[0]["data"] == events[1]["data"]
                positions.append(events[0]["token"])
        rest = second.http.get(FEED, params={"since_token": positions[6], "stream": False}).text
        assert [json.loads(line)["id"] for line in rest.splitlines()] == ["8", "9", "10"]
