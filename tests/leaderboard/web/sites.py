"""A site over a demo board, called over HTTP as the page and as a program would call it."""

import itertools
import json
import re
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import httpx
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from leaderboard.service.access import OPERATOR
from leaderboard.service.actions import decide, reissue_team_key, reissue_token
from leaderboard.service.core import Service
from leaderboard.worker.process import work_once
from tests.leaderboard.boards import as_file, attack_lines, enter, honest_lines, start, wait_for

HOSTILE_NAME = "=1+1 <img src=x onerror=alert(1)> ${7*7} {{7*7}} 50% \\b_#&"
TOKEN = "the-maintainers-token"
PATIENCE_MS = 60_000
_seeds = itertools.count(1000)


@dataclass
class Site:
    service: Service
    client: TestClient

    def api(self, method, path, key=None, **request):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return self.client.request(method, f"/api/v1{path}", headers=headers, **request)

    def post_entry(self, lines, key=None, **fields):
        files = {"file": ("output.txt", as_file(lines))}
        return self.api("POST", "/submissions", key, files=files, data=fields)

    @cached_property
    def handlers(self):
        return {x["api_name"]: x["id"] for x in self.client.get("/config").json()["dependencies"]}

    def post_event(self, name, *values, event_data=None, **request):
        index = self.handlers[name]
        body = {"fn_index": index, "data": values, "event_data": event_data, "session_hash": "test"}
        return self.client.post("/gradio_api/run/predict", json=body, **request)

    def event(self, name, *values, **request):
        """All that a handler of the Gradio page sends back, as one text."""
        response = self.post_event(name, *values, **request)
        assert response.status_code == 200, response.text
        return json.dumps(response.json()["data"], ensure_ascii=False)

    def tab(self, path, key=None, **choices):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return self.client.get(f"/tabs/{path}", headers=headers, params=choices)

    def press(self, action, key=None, /, **fields):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return self.client.post(f"/tabs/actions/{action}", headers=headers, json=fields)

    def upload(self, content):
        files = {"files": ("output.txt", content)}
        [path] = self.client.post("/gradio_api/upload", files=files).json()
        return {"path": path, "orig_name": "output.txt", "meta": {"_type": "gradio.FileData"}}

    def row(self, entry_id):
        return self.api("GET", f"/submissions/{entry_id}").json()

    def new_entry(self, team, status="listed", name="System"):
        """The id of a new entry that has been scored, and brought to this state."""
        lines = honest_lines(fresh_seed()) if status == "listed" else attack_lines(fresh_seed())
        entry_id = enter(self.service, lines, name, team).row.id
        work_once(self.service)
        if status == "rejected":
            decide(self.service, OPERATOR, entry_id, "reject", "It is an attack.")
        return entry_id

    def new_key(self, team):
        return reissue_team_key(self.service, OPERATOR, team)

    def new_token(self):
        return reissue_token(self.service, OPERATOR)


def fresh_seed():
    return next(_seeds)


class Server:
    """`serve` with its real scorer, on the demo. It keeps its port."""

    def __init__(self, home):
        self.home, self.port = home, "0"

    def start(self):
        log = self.home / "log"
        log.write_text("")
        self._process = start(["serve", "--port", self.port], self.home, maintainer_token=TOKEN)
        found = wait_for(lambda: re.search(r"Serving .* at (\S+:(\d+))", log.read_text()))
        self.url, self.port = found.groups()
        wait_for(lambda: httpx.get(f"{self.url}/healthz", timeout=60).is_success)

    def stop(self):
        self._process.terminate()
        self._process.wait(60)


@contextmanager
def watched_page(browser, url, query="", key=None, **options):
    """Fails the test if a script breaks or runs where it shouldn't, or another host is asked."""
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options)
    context.set_default_timeout(PATIENCE_MS)
    page, troubles = context.new_page(), []
    page.on(
        "request",
        lambda r: r.url.startswith((url, "blob:", "data:")) or troubles.append(r.url),
    )
    page.on("console", lambda m: "Content Security Policy" in m.text and troubles.append(m.text))
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: troubles.append(dialog.message) or dialog.dismiss())
    with context:
        if key:
            page.goto(f"{url}/downloads/source.txt")
            page.evaluate("(key) => sessionStorage.setItem('gec-key', key)", key)
        page.goto(f"{url}/?{query}".removesuffix("?"))
        await_tabs(page)
        yield page
    assert not troubles, troubles


def await_tabs(page):
    expect(page.get_by_role("tab", name="About")).to_be_visible()
    expect(page.locator("#first-paint")).to_have_count(0)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    return shown_tab(page)


def shown_tab(page):
    return page.locator("[role=tabpanel]:visible")


def press(tab, name):
    tab.get_by_role("button", name=name).click()


def open_drawer(tab, name):
    tab.locator("details:not([open]) > summary").get_by_text(name, exact=True).click()


def upload(tab, content):
    file = {"name": "output", "mimeType": "text/plain", "buffer": content}
    tab.locator("input[type=file]").set_input_files(file)


def sign_in(tab, key):
    tab.locator("input[type=password]").fill(key)
    press(tab, "Sign in")


def fill_in(tab, lines, name, team=None):
    """The Submit tab, up to its button."""
    upload(tab, as_file(lines))
    expect(tab).to_contain_text("The file can be submitted")
    tab.get_by_label("System name").fill(name)
    if team:
        tab.get_by_label("A new name founds a team").fill(team)
