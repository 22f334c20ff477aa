"""Signing in with Hugging Face, in Chromium, against a stand-in for its side."""

import base64
import hashlib
import json
import re

import gradio.oauth
import itsdangerous
import pytest
from playwright.sync_api import expect

from leaderboard.worker.process import work_once
from tests.leaderboard.boards import attack_lines, honest_lines
from tests.leaderboard.web.sites import (
    PATIENCE_MS,
    await_tabs,
    fill_in,
    open_drawer,
    open_tab,
    press,
)
from tests.sign_in_stand_in import CLIENT_ID, CLIENT_SECRET, provider, served

pytestmark = pytest.mark.slow


@pytest.fixture
def space(new_site, monkeypatch):
    """A site on a Space, and the address of the sign-in that it trusts."""
    monkeypatch.setenv("SYSTEM", "spaces")
    monkeypatch.setenv("SPACE_ID", "someone/board")
    monkeypatch.delenv("SPACE_HOST", raising=False)
    with served(provider()) as hub:
        settings = {"CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": CLIENT_SECRET, "SCOPES": "openid"}
        for name, value in settings.items():
            monkeypatch.setattr(gradio.oauth, f"OAUTH_{name}", value)
        monkeypatch.setattr(gradio.oauth, "OPENID_PROVIDER_URL", hub)
        yield new_site(maintainers="Chair"), hub


def sign_in_as(page, user):
    if "Logout" in page.locator("#sign-in").inner_text():
        page.locator("#sign-in").click()
    press(page, "Sign in with Hugging Face")
    page.get_by_label("Username").fill(user)
    page.keyboard.press("Enter")
    await_tabs(page)
    expect(page.locator("#sign-in")).to_contain_text(user)


def cookie_of(user, secret, **more):
    profile = dict.fromkeys(("sub", "name", "preferred_username", "profile", "picture"), user)
    session = base64.b64encode(json.dumps({"oauth_info": {"userinfo": profile, **more}}).encode())
    signer = itsdangerous.TimestampSigner(hashlib.sha256(f"{secret}-v4".encode()).hexdigest())
    return {"Cookie": f"session={signer.sign(session).decode()}", "Sec-Fetch-Site": "same-origin"}


def test_a_team_and_a_maintainer_do_all_their_work_by_their_accounts(browser, space):
    site, hub = space
    with served(site.client.app) as url, browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        context.route(lambda asked: not asked.startswith((url, hub)), lambda route: route.abort())
        page = context.new_page()
        page.goto(url)
        await_tabs(page)
        tab = open_tab(page, "Submit")
        fill_in(tab, honest_lines(9), "Wren", "Wrens")
        press(tab, "Submit")
        expect(tab.get_by_role("alert")).to_contain_text("Sign in with")

        sign_in_as(page, "visitor")
        fill_in(tab, honest_lines(9), "Wren", "Wrens")
        press(tab, "Submit")
        key = tab.locator(".secret").inner_text()
        expect(tab.locator(".signed-in")).to_contain_text("the team Wrens")
        fill_in(tab, attack_lines(9), "Cuckoo")
        press(tab, "Submit")
        expect(tab.locator(".receipt")).to_contain_text("Cuckoo")
        work_once(site.service)
        tab.get_by_role("link", name="My entries").click()
        tab.get_by_label("Reply to the maintainers").fill("It only paraphrases.")
        press(tab, "Send reply")
        expect(tab.locator("blockquote")).to_be_visible()
        with page.expect_download():
            press(tab, "Download per-line scores")
        open_drawer(tab, "Replace the team key")
        tab.get_by_label("End the present key").check()
        press(tab, "Issue a new key")
        new_key = tab.locator(".secret").inner_text()
        assert [site.api("GET", "/team", x).status_code for x in (key, new_key)] == [401, 200]
        tab.get_by_label("Reply to the maintainers").fill("Never sent.")
        expect(open_tab(page, "Review").get_by_label("Maintainer token")).to_be_visible()
        expect(tab.locator(".queue")).to_have_count(0)

        sign_in_as(page, "chair")
        assert "Never sent" not in page.evaluate("JSON.stringify(sessionStorage)")
        tab = open_tab(page, "Review")
        expect(tab.locator("blockquote")).to_contain_text("It only paraphrases.")
        for button, state in (
            ("Reject", "rejected"),
            ("Reverse", "under review"),
            ("Accept", "listed"),
        ):
            tab.get_by_label("Reason Public").fill(f"I {button.lower()} it.")
            press(tab, button)
            expect(tab.locator(".subject")).to_contain_text(state)
        work_once(site.service)

        sign_in_as(page, "visitor")
        tab = open_tab(page, "My entries")
        expect(tab.locator(".log")).to_contain_text(re.compile(r"maintainer chair\s*accept"))
        expect(tab.locator(".situation")).to_contain_text("Ranked")
        open_drawer(tab, "Rename or edit")
        tab.get_by_label("System name").fill("Reformed Cuckoo")
        press(tab, "Save changes")
        open_drawer(tab, "Withdraw")
        tab.get_by_label("Take this entry off").check()
        press(tab, "Withdraw entry")
        expect(tab).to_contain_text("“Reformed Cuckoo” is now withdrawn")


def test_the_cookie_counts_only_on_the_sites_own_requests_and_until_it_expires(space):
    def status(headers):
        path, fields = "/tabs/actions/add_maintainer", {"name": "Deputy"}
        return space[0].client.post(path, json=fields, headers=headers).status_code

    valid = cookie_of("chair", CLIENT_SECRET)

    assert status(valid) == 200
    assert status(valid | {"Sec-Fetch-Site": "cross-site"}) == 401
    assert status(valid | {"Sec-Fetch-Site": "same-site"}) == 401  # Another Space.
    assert status(cookie_of("chair", CLIENT_SECRET, expires_at=1)) == 401


def test_off_a_space_gradios_cookie_signs_nobody_in(new_site):
    """Its key is a constant there, so anyone can make one."""
    site = new_site(with_standings=False, maintainers="chair")

    assert "Signed in" not in site.client.get("/tabs/review", headers=cookie_of("chair", "")).text
    assert "Sign in with Hugging Face" not in site.client.get("/config").text
