"""A reader in Chromium, against `serve` on a board with ERRANT and the judges."""

import csv
import io
import re
import shutil
import socket
import subprocess

import httpx
import pytest
from playwright.sync_api import expect

from scoring import Scorer
from scoring.studies.errorbench.report import SHIPPED, read_reports
from tests.leaderboard.boards import as_file, honest_lines, wait_for
from tests.leaderboard.web.sites import HOSTILE_NAME, TOKEN, open_tab, watched_page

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


def headings(page):
    return page.locator(".standings").first.locator("thead th")


def names(page):
    return page.locator("tbody.ranked .name a")


def choose_file(tab, lines):
    file = {"name": "output.txt", "mimeType": "text/plain", "buffer": as_file(lines)}
    tab.locator("input[type=file]").set_input_files(file)


def test_the_first_screen_then_a_view_that_survives_reload_back_and_export(page, url):
    usual = ["Rank", "Name", "Guarded", "SOME", "Scribendi", "IMPARA"]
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

    data = {"name": f"Simulated-{HOSTILE_NAME}", "team": "Jesters"}
    file = {"file": as_file(honest_lines(1))}
    httpx.post(f"{url}/api/v1/submissions", files=file, data=data, timeout=60).raise_for_status()
    expect(page.locator("[data-region=table]")).to_contain_text(HOSTILE_NAME)  # With no reload.


def test_on_a_phone_the_score_and_a_comparisons_verdict_are_on_the_screen(browser, url):
    def right_edge(locator):
        box = locator.first.bounding_box()
        return box["x"] + box["width"]

    with watched_page(browser, url, viewport={"width": 360, "height": 740}) as page:
        assert right_edge(page.locator("td.guarded")) <= 360
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        tab = open_tab(page, "Compare")
        expect(tab.locator(".differences")).to_be_visible()
        tab.get_by_label("Second entry").click()
        page.get_by_role("option", name="Do nothing").click()
        expect(tab.locator("h2")).to_contain_text("Do nothing")
        page.reload()
        expect(tab.locator("h2")).to_contain_text("Do nothing")
        expect(tab.locator(".differences tr").nth(1)).to_contain_text(re.compile(r"Guarded\s*A"))
        expect(tab.locator(".error-types")).to_contain_text("VERB:SVA")
        assert right_edge(tab.locator(".differences td")) <= 360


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


def test_every_tab_works_behind_a_proxy_that_rewrites_host_and_after_an_outage(
    browser, server, proxy_url
):
    with watched_page(browser, proxy_url) as page:
        expect(names(page).first).to_be_visible()
        expect(open_tab(page, "Compare").locator(".differences")).to_be_visible()
        tab = open_tab(page, "Submit")
        choose_file(tab, honest_lines(41))
        expect(tab).to_contain_text("The file can be submitted")
        tab.get_by_label("System name").fill("First")
        tab.get_by_label("A new name founds a team").fill("Patient Herons")
        tab.get_by_role("button", name="Submit", exact=True).click()
        expect(tab.locator(".secret")).to_contain_text("gec_team_")

        choose_file(tab, honest_lines(42))
        expect(tab).to_contain_text("The file can be submitted")
        tab.get_by_label("System name").fill("Second")
        server.stop()
        try:
            tab.get_by_role("button", name="Submit", exact=True).click()
            expect(page.locator("#connection")).to_contain_text("offline")
            open_tab(page, "About")
        finally:
            server.start()
        expect(page.locator("#connection")).to_contain_text("press it again")
        expect(tab).to_contain_text("meaning check")
        open_tab(page, "Submit")
        expect(tab.get_by_label("System name")).to_have_value("Second")
        tab.get_by_role("button", name="Submit", exact=True).click()
        expect(tab.locator(".receipt")).to_contain_text("Second")
        expect(open_tab(page, "My entries").locator(".team")).to_contain_text("Second")

        page.evaluate("(token) => sessionStorage.setItem('gec-key', token)", TOKEN)
        page.goto(f"{proxy_url}/?tab=compare")
        tab.get_by_label("Page of lines").fill("2")
        expect(tab).to_contain_text("21 to 40 of")
        expect(open_tab(page, "Review").locator(".signed-in")).to_contain_text("maintainer")


def test_a_trial_of_errorbench_shows_beside_the_shipped_run(page, server):
    (shipped,) = read_reports(SHIPPED)
    judge = Scorer([]).models.judges[0]
    trial = {"judge": judge.name, "signature": judge.signature, "passages": 1}
    shipped.model_copy(update=trial).write(server.home / "errorbench" / "trial")
    runs = open_tab(page, "About").get_by_role("heading", name="ErrorBench:")
    expect(runs).to_have_text([re.compile("135M.* 1 passage$"), re.compile("360M.* 150 passages$")])
