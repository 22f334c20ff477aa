import os
import shutil
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from leaderboard.web.app import create_app
from leaderboard.worker.process import work_once
from tests.leaderboard.boards import open_board
from tests.leaderboard.web.sites import PATIENCE_MS, Site, watched_page
from tests.sign_in_stand_in import served

QUIET_CHROMIUM = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def new_site(tmp_path_factory):
    """Opens sites with the settings given, each on a board of its own."""
    opened = []

    def new(with_standings=True, **settings):
        roomy = {"submissions_per_team_per_day": 100, "new_teams_per_address_per_day": 100}
        service = open_board(tmp_path_factory.mktemp("home"), **roomy | settings)
        opened.append(service)
        if with_standings:
            work_once(service)
        return Site(service, TestClient(create_app(service)))

    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("GEC_") or name in ("SYSTEM", "SPACE_ID"):
                patch.delenv(name)
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        yield new
    for service in opened:
        service.store.close()


@pytest.fixture(scope="module")
def site(new_site):
    return new_site()


@pytest.fixture(scope="module")
def browser():
    """Not for the session, because Playwright holds the thread's event loop while it lives."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH: apt install chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture(scope="module")
def url(browser, site):
    """Where a thread serves `site`. It has no scorer, so a test says when the scoring is done."""
    with served(site.client.app) as url:
        yield url


@pytest.fixture
def visit(browser, url):
    """Opens the page at an address, signed in if a key is given. One page load takes seconds."""
    with ExitStack() as stack:
        yield lambda query="", **options: stack.enter_context(
            watched_page(browser, url, query, **options)
        )
