from playwright.sync_api import expect

from tests.domserver.setting_up import problem_zip
from tests.packages import write_contest

DROP = """(zone, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, bytes] of files) {
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  }
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


def test_an_admin_types_times_in_their_own_zone_and_drops_problems(installation, open_page):
    installation.run("import", write_contest(installation.folder / "c", teams=0))
    installation.serve()
    # Browsers know this zone by an old name.
    admin = open_page(installation, "admin", "/new-contest", timezone_id="Asia/Kolkata")
    admin.get_by_role("textbox", name="Name", exact=True).fill("Cup")
    admin.locator("[name=start]").fill("2040-01-01T10:00")
    admin.get_by_role("button", name="Create the contest").click()

    zips = [[name, list(problem_zip(name)[0].getvalue())] for name in ("y.zip", "x.zip")]
    admin.wait_for_url("**/prepare")
    admin.locator(".drop-zone").evaluate(DROP, zips)
    expect(admin.get_by_text("Added x, y.")).to_be_visible()
    expect(admin.get_by_role("link", name="B: Addition")).to_be_visible()

    admin.goto("/contests/cup/jury/settings")
    expect(admin.locator("[name=start]")).to_have_value("2040-01-01T10:00")
    admin.get_by_role("button", name="Save names and times").click()
    expect(admin.get_by_text("The names and times are saved.")).to_be_visible()
    assert "2040-01-01T04:30:00" in installation.run("contests", "list")
