import re
from pathlib import Path

from domserver.config import ENVIRONMENT_PREFIX, Settings
from domserver.formats.contest_package import open_contest_package
from domserver.options import options_table
from judgehost.contract.settings import load_settings, settings_table
from tests.packages import write_files, write_problem

CHECKOUT = Path(__file__).parents[2]


def test_the_settings_page_is_the_generated_one():
    page = (CHECKOUT / "docs/settings.md").read_text()
    assert settings_table(Settings, ENVIRONMENT_PREFIX) in page


def test_the_table_of_options_is_the_generated_one():
    assert options_table() in (CHECKOUT / "docs/scoring.md").read_text()


def test_the_example_settings_load():
    example = CHECKOUT / "etc/domserver.yaml"
    assert load_settings(Settings, ENVIRONMENT_PREFIX, example, {}).bind == "0.0.0.0:8080"


def test_the_example_package_loads(tmp_path):
    page = (CHECKOUT / "docs/packages.md").read_text()
    write_files(tmp_path, dict(re.findall(r"(?s)```yaml\n# (\S+)\n(.*?)```", page)))
    write_problem(tmp_path / "problems/sum")
    with open_contest_package(tmp_path) as package:
        assert (package.contest.id, package.roster.accounts[0].team_id) == ("finals", "1")


def test_links_between_pages_lead_somewhere():
    for page in (CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")):
        for target, anchor in re.findall(r"\]\(([\w/.-]+\.md)(?:#([\w-]+))?\)", page.read_text()):
            titles = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text().lower())
            assert not anchor or anchor in (
                re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in titles
            )
