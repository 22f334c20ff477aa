"""A reader in Chromium, on a board with ERRANT and a judge."""

import csv
import io
import re
import shutil
import socket
import subprocess

import pytest
from playwright.sync_api import expect

from leaderboard.worker.process import work_once
from tests.leaderboard.boards import honest_lines, wait_for
from tests.leaderboard.web.sites import (
    HOSTILE_NAME,
    PATIENCE_MS,
    TOKEN,
    Server,
    fill_in,
    open_tab,
    shown_tab,
    sign_in,
    watched_page,
)

pytestmark = pytest.mark.slow

# With no proxy_set_header, nginx sends its upstream's address as the Host.
NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {upstream}; }} }}
}}
"""


@pytest.fixture(scope="module")
def site(new_site):
    site = new_site(with_standings=False, metrics="some,scribendi,impara,llm_s,errant")
    with pytest.MonkeyPatch.context() as patch:  # The demo has no subsets of its own.
        patch.setattr(site.service.benchmark, "subsets", {"A": range(100), "B": range(100, 200)})
        patch.setattr(site.service.benchmark, "about_subsets", "A is the first half.")
        work_once(site.service)
        yield site


def headings(page):
    return page.locator(".standings").first.locator("thead th")


def names(page):
    return page.locator("tbody.ranked .name a")


def test_the_first_screen_then_a_view_that_survives_reload_back_and_export(visit, site):
    page = visit()
    usual = ["Rank", "Name", "Guarded", "With rewrites", "SOME", "Scribendi", "IMPARA"]
    usual += ["ERRANT P", "ERRANT R", "ERRANT F0.5"]
    expect(headings(page)).to_have_text([re.compile(label) for label in usual])
    expect(page.locator("tbody.ranked td.guarded").first).to_have_text(re.compile(r"\d \[.+, .+]"))
    expect(page.locator("tbody.combinations")).to_contain_text("Simulated-Vote")

    page.get_by_label("Search names and teams").fill("SÍMULATED-")
    expect(page.locator("tbody.attack")).to_have_count(0)
    page.get_by_role("link", name="ERRANT P").click()
    expect(names(page).first).to_have_text("Simulated-Cautious")
    page.locator(".columns summary").click()
    page.locator("[name=columns][value=llm_s]").check()
    expect(headings(page).last).to_contain_text("LLM-S")
    shown = page.locator(".standings tbody .name a").all_inner_texts()
    expect(open_tab(page, "About")).to_contain_text("meaning check")

    page.reload()
    expect(page.locator("[role=tabpanel]:visible")).to_contain_text("meaning check")
    page.go_back()
    expect(headings(page).last).to_be_visible()
    expect(page.get_by_label("Search names and teams")).to_have_value("SÍMULATED-")
    expect(page.locator(".standings tbody .name a")).to_have_text(shown)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    content = download.value.path().read_bytes()
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row["Name"] for row in rows] == shown
    assert 50 < float(rows[0]["ERRANT P"]) <= 100
    assert any(heading.startswith("LLM-S") for heading in rows[0])

    page.go_back()
    expect(headings(page).last).to_contain_text("ERRANT F0.5")
    expect(page.locator("[name=columns][value=llm_s]")).not_to_be_checked()

    site.post_entry(honest_lines(1), name=f"Simulated-{HOSTILE_NAME}", team="Jesters")
    work_once(site.service)
    open_tab(page, "About")
    expect(open_tab(page, "Leaderboard")).to_contain_text(HOSTILE_NAME)  # With no reload.


def test_compare_keeps_its_pair_in_the_address_and_its_first_column_on_a_phone(visit):
    def edges(locator):
        box = locator.first.bounding_box()
        return box["x"], box["x"] + box["width"]

    page = visit(viewport={"width": 360, "height": 740})
    assert edges(page.locator("td.guarded"))[1] <= 360
    tab = open_tab(page, "Compare")
    second = tab.get_by_label("Second entry")
    expect(tab.locator(".differences")).to_be_visible()
    at_first, address = tab.locator("h2").inner_text(), page.url
    second.focus()
    held = []
    page.route("**/tabs/compare?*do-nothing*", lambda route: held.append(route), times=1)
    page.keyboard.type("Do nothing")
    expect(tab.locator(".entry")).to_have_css("opacity", "0.35")  # It is still of the other pair.
    held[0].continue_()
    expect(tab.locator("h2")).to_contain_text("Do nothing")
    expect(tab.locator(".entry")).to_have_css("opacity", "1")
    expect(second).to_be_focused()
    expect(tab.locator(".differences tr").nth(1)).to_have_text(
        re.compile(r"GuardedA\s.*< 0.002", re.S)
    )
    expect(tab.locator(".error-types")).to_contain_text("VERB:SVA subject-verb agreement")
    judge = tab.locator(".differences tr", has_text="LLM-S")
    expect(judge).to_be_hidden()
    tab.get_by_label("Show the ratings by language models").check()
    expect(judge).to_be_visible()

    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert edges(tab.locator(".differences td"))[1] <= 360
    for table in (tab.locator(".differences"), tab.locator(".error-types")):
        before = edges(table.locator("[scope=row]"))
        assert table.evaluate("({parentElement: box}) => (box.scrollBy(999, 0), box.scrollLeft)")
        assert edges(table.locator("[scope=row]")) == pytest.approx(before, abs=1)

    page.go_back()
    expect(tab.locator("h2")).to_have_text(at_first)
    assert page.url == address
    assert re.search("first=.+&second=", address)
    page.go_forward()
    expect(second).to_have_value("do-nothing")

    page.goto(page.url.replace("do-nothing", "no-such-entry"))
    expect(tab.get_by_role("alert")).to_contain_text("No entry has the id 'no-such-entry'")
    expect(tab.locator(".differences")).to_have_count(0)
    second.select_option("do-nothing")
    expect(tab.locator(".differences")).to_be_visible()


def test_a_subset_keeps_the_columns_and_the_focus_and_reaches_compare(visit):
    page = visit(
        "columns=guarded&columns=errant_precision&columns=some_trueskill&sort=some_trueskill"
    )
    labels = [re.compile(x) for x in ("Rank", "Name", "Guarded", "ERRANT P", "TrueSkill")]
    tab = shown_tab(page)
    tab.get_by_label("Which lines").focus()
    page.keyboard.press("ArrowDown")
    expect(tab).to_contain_text("A is the first half.")
    expect(tab).not_to_contain_text("follows in a later")
    expect(tab.get_by_label("Which lines")).to_be_focused()
    expect(headings(page)).to_have_text(labels)
    expect(tab.locator("[aria-sort]")).to_have_text("Rank")
    best = tab.locator("tbody.ranked td.score").first.inner_text()
    first = names(page).first.get_attribute("href").rpartition("/")[2]

    open_tab(page, "Compare").get_by_label("First entry").select_option(first)
    expect(tab.get_by_label("Which lines")).to_have_value("A")
    score = tab.locator(".differences td.score").first
    expect(tab.locator(f"h2 a[href$='{first}']").first).to_be_visible()
    assert float(score.inner_text()) == pytest.approx(float(best), abs=0.0006)
    tab.get_by_label("Which lines").select_option("")
    expect(tab).not_to_contain_text("Subset A.")

    open_tab(page, "Leaderboard")
    expect(tab.locator("[aria-sort]")).to_contain_text("TrueSkill")
    expect(headings(page)).to_have_text(labels)


def test_a_tab_that_is_chosen_while_the_page_loads_stays_chosen(browser, url):
    with browser.new_context() as context:
        page, held = context.new_page(), []
        page.route("**/site/address.js", lambda route: held.append(route))
        page.goto(f"{url}/?tab=submit", wait_until="commit")
        page.get_by_role("tab", name="About").click(timeout=PATIENCE_MS)
        held[0].continue_()
        expect(shown_tab(page)).to_contain_text("meaning check")
        expect(page).to_have_url(f"{url}/?tab=about")


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path)
    try:
        server.start()
        yield server
    finally:
        server.stop()


@pytest.fixture
def proxy_url(server, tmp_path):
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("needs nginx: apt install nginx")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, upstream=server.url))
    with subprocess.Popen([nginx, "-p", tmp_path, "-e", "stderr", "-c", "nginx.conf"]) as process:
        try:
            wait_for(lambda: (tmp_path / "nginx.pid").exists(), 30)
            yield f"http://localhost:{port}"  # By another name than the site's own 127.0.0.1.
        finally:
            process.terminate()


def test_serve_works_behind_a_proxy_that_rewrites_host_and_after_an_outage(
    browser, server, proxy_url
):
    with watched_page(browser, proxy_url) as page:
        expect(names(page).first).to_be_visible()
        tab = open_tab(page, "Submit")
        submit = tab.get_by_role("button", name="Submit", exact=True)
        fill_in(tab, honest_lines(41), "First", "Patient Herons")
        submit.click()
        expect(tab.locator(".secret")).to_contain_text("gec_team_")
        expect(tab.locator(".receipt")).to_contain_text("Ranked")

        fill_in(tab, honest_lines(42), "Second")
        server.stop()
        try:
            submit.click()
            expect(page.locator("#connection")).to_contain_text("offline")
            expect(tab.get_by_role("alert")).to_contain_text("Press it again")
            open_tab(page, "About")
        finally:
            server.start()
        expect(tab).to_contain_text("meaning check")
        open_tab(page, "Submit")
        submit.click()
        expect(tab.locator(".receipt")).to_contain_text("Second")
        expect(open_tab(page, "My entries").locator(".team")).to_contain_text("Second")

        sign_in(open_tab(page, "Review"), TOKEN)
        expect(tab.locator(".signed-in")).to_contain_text("maintainer")
        open_tab(page, "Compare").get_by_label("Page of lines").fill("2")
        page.keyboard.press("Enter")
        expect(tab).to_contain_text("21 to 40 of")


def test_a_team_goes_from_the_chart_to_the_lines_that_lose_credit(visit, site):
    entry_id = site.new_entry("Wrens")
    credit = site.api("GET", f"/submissions/{entry_id}/credit").json()
    page = visit(f"tab=entries&entry={entry_id}", key=site.new_key("Wrens"))
    loss = page.get_by_role("row", name="Harmful edits lose")
    expect(loss).to_contain_text(f"{credit['split']['lost']:.3f}")
    loss.get_by_role("button").click()
    lines = page.locator("[data-key=lines]:visible")
    expect(lines).to_contain_text(f"of {credit['lines']['lost']} lines")
    expect(lines.locator("li").first).to_contain_text("Guarded -")
    expect(lines.locator("li").first.get_by_role("img").first).to_be_visible()
