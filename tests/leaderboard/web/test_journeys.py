"""A reader, a submitter and a maintainer, in Chromium, against `serve` with its real scorer."""

import re
import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.leaderboard.boards import as_file, attack_lines, honest_lines, start, wait_for
from tests.leaderboard.web.sites import HOSTILE_NAME

TOKEN = "the-maintainers-token"
QUIET_CHROMIUM = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
PATIENCE_MS = 90_000


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH: apt install chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture(scope="module")
def url(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("served")
    server = start(
        ["serve", "--port", "0"], home, maintainer_token=TOKEN, new_teams_per_address_per_day=10
    )
    try:
        found = wait_for(lambda: re.search(r"Serving .* at (\S+)", (home / "log").read_text()))[1]
        wait_for(lambda: httpx.get(f"{found}/healthz", timeout=60).is_success)
        yield found
    finally:
        server.terminate()
        server.wait(60)


@pytest.fixture
def page(browser, url):
    """Fails the test if a script breaks or runs where it shouldn't, or another host is asked."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    page, troubles = context.new_page(), []
    page.on(
        "request", lambda r: r.url.startswith((url, "blob:", "data:")) or troubles.append(r.url)
    )
    page.on("console", lambda m: "Content Security Policy" in m.text and troubles.append(m.text))
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: troubles.append(dialog.message) or dialog.dismiss())
    page.goto(url)
    expect(page.locator("#first-paint")).to_have_count(0)
    yield page
    context.close()
    assert troubles == []


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    return page.locator("[role=tabpanel]:visible")


def press(tab, name):
    tab.get_by_role("button", name=name).click()


def upload(tab, lines):
    file = {"name": "output.txt", "mimeType": "text/plain", "buffer": as_file(lines)}
    tab.locator("input[type=file]").set_input_files(file)


def enter_by_api(url, lines, name, team):
    answer = httpx.post(
        f"{url}/api/v1/submissions",
        files={"file": as_file(lines)},
        data={"name": name, "team": team},
        timeout=60,
    )
    return answer.raise_for_status().json()


def test_a_reader_sorts_exports_compares_and_opens_an_entry(page, url):
    names = page.locator("tbody.ranked .name a")
    expect(names.first).to_have_text("Simulated-Thorough")
    expect(page.locator("tbody.attack")).to_contain_text("Adversarial-SOME")

    page.get_by_role("link", name="Scribendi", exact=True).click()
    expect(page.locator("[aria-sort=ascending]")).to_contain_text("Scribendi")
    page.get_by_role("link", name="Scribendi").first.click()
    expect(names.first).to_have_text("Do nothing")
    page.get_by_label("Search names and teams").fill("simulated")
    page.locator(".columns summary").click()
    page.get_by_label("IMPARA-refit", exact=True).uncheck()
    expect(page.locator(".standings thead")).not_to_contain_text("IMPARA")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    headings, *rows = download.value.path().read_text().splitlines()
    assert "IMPARA" not in headings
    assert [row.split(",")[4] for row in rows] == names.all_inner_texts()

    enter_by_api(url, honest_lines(1), f"Simulated {HOSTILE_NAME}", "Jesters")
    expect(page.locator("tbody.ranked")).to_contain_text(HOSTILE_NAME)  # With no reload.

    tab = open_tab(page, "About")
    expect(tab).to_contain_text("weights:refit")
    tab = open_tab(page, "Compare")
    expect(tab.locator(".differences")).to_be_visible()
    tab.get_by_label("Second entry").click()
    page.get_by_role("option", name="Do nothing").click()
    expect(tab.locator("h2")).to_contain_text("Do nothing")
    expect(tab.locator(".differences")).not_to_contain_text("no clear difference")
    expect(tab.locator("ins").first).to_be_visible()
    tab.get_by_role("link", name="Simulated-Thorough").click()
    expect(page).to_have_url(re.compile("/entries/"))
    expect(page.locator("main")).to_contain_text("Ranked 1st")


def test_a_submitter_mends_a_file_follows_the_receipt_renames_and_withdraws(page):
    tab = open_tab(page, "Submit")
    upload(tab, honest_lines(2)[:150])
    expect(tab.get_by_role("alert")).to_contain_text("150")
    tab.get_by_label("Clear").click()
    upload(tab, honest_lines(2))
    expect(tab).to_contain_text("The file can be submitted")
    tab.get_by_label("System name").fill("Owl")
    tab.get_by_label("A new name founds a team").fill("Night Owls")
    tab.get_by_label("no", exact=True).first.check()
    press(tab, "Submit")
    expect(tab.locator(".secret")).to_contain_text("gec_team_")
    expect(tab).to_contain_text("4 of 5 submissions left")
    expect(tab.locator(".receipt")).to_contain_text("Ranked")

    tab = open_tab(page, "My entries")
    expect(tab.locator(".facts")).to_contain_text(re.compile(r"Used the benchmark\s*no\s"))
    with page.expect_download() as download:
        press(tab, "Download per-line scores")
    assert len(download.value.path().read_text().splitlines()) == 201
    press(tab, "Rename or edit")
    tab.get_by_label("System name").fill("Barn Owl")
    press(tab, "Save changes")
    expect(tab.locator(".team")).to_contain_text("Barn Owl")
    expect(tab.locator(".facts")).to_contain_text(re.compile(r"Used the benchmark\s*no\s"))
    press(tab, "Choose which entries")
    tab.get_by_role("checkbox", name="Barn Owl").check()
    press(tab, "Rank these")
    expect(tab.locator(".log")).to_contain_text("choose")
    tab.get_by_label("Page of lines").fill("2")
    expect(tab).to_contain_text("21 to 40 of 200 lines")
    press(tab, "Withdraw")
    tab.get_by_label("Take this entry off").check()
    press(tab, "Withdraw entry")
    expect(tab.locator(".team")).to_contain_text("withdrawn")


def test_a_maintainer_reads_the_evidence_and_the_reply_then_decides(page, url):
    enter_by_api(url, honest_lines(3), "Innocent", "Hares")
    entry = enter_by_api(url, attack_lines(), "Doubtful", "Foxes")
    path = f"{url}/api/v1/submissions/{entry['id']}"
    wait_for(lambda: httpx.get(path, timeout=60).json()["status"] == "flagged")
    tab = open_tab(page, "My entries")
    tab.get_by_label("Team key").fill(entry["team_key"])
    press(tab, "Show my entries")
    tab.get_by_label("Reply to the maintainers").fill("It is only a paraphraser.")
    press(tab, "Send reply")
    expect(tab.locator("blockquote")).to_be_visible()

    tab = open_tab(page, "Review")
    tab.get_by_label("Maintainer token").fill(entry["team_key"])
    press(tab, "Open the queue")
    expect(tab.get_by_role("alert")).to_contain_text("Only a maintainer")
    tab.get_by_label("Maintainer token").fill(TOKEN)
    press(tab, "Open the queue")
    expect(tab.locator(".finding.flag del").first).to_be_visible()
    expect(tab.locator("blockquote")).to_contain_text("only a paraphraser")
    for name in ("Innocent", "Doubtful"):
        tab.get_by_label("Entry", exact=True).click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type(name)
        page.keyboard.press("Enter")
        expect(tab.locator(".entry h2")).to_contain_text(name)
    press(tab, "Reject")
    expect(tab.get_by_role("alert")).to_contain_text("The reason is missing")

    # A colleague decides first.
    ruling = {"action": "accept", "reason": "Seems fine."}
    headers = {"Authorization": f"Bearer {TOKEN}"}
    httpx.post(f"{path}/decisions", json=ruling, headers=headers, timeout=60).raise_for_status()
    tab.get_by_label("Reason").fill("It swaps words at random.")
    press(tab, "Reject")
    expect(tab.get_by_role("alert")).to_contain_text("has changed since")
    press(tab, "Reverse decision")
    expect(tab).to_contain_text("Doubtful is now under review")
    tab.get_by_label("Reason").fill("It corrects nothing.")
    press(tab, "Reject")
    expect(tab).to_contain_text("Doubtful is now rejected")

    page.goto(f"{url}/entries/{entry['id']}")
    expect(page.locator(".log")).to_contain_text(
        re.compile("Seems fine.*at random.*corrects nothing", re.DOTALL)
    )
