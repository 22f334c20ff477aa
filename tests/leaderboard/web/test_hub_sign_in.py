"""Signing in with Hugging Face, in Chromium, against a stand-in for its side."""

import base64
import hashlib
import json

import gradio.oauth
import itsdangerous
from playwright.sync_api import expect

from tests.leaderboard.boards import as_file, honest_lines
from tests.leaderboard.web.sites import PATIENCE_MS, await_tabs, open_tab
from tests.leaderboard.web.test_journeys import press, upload
from tests.sign_in_stand_in import CLIENT_ID, CLIENT_SECRET, provider, served


def sign_in_with_the_hub(page, user):
    press(page, "Sign in with Hugging Face")
    page.get_by_label("Username").fill(user)
    page.keyboard.press("Enter")
    await_tabs(page)
    expect(page.locator("#sign-in")).to_contain_text(user)


def submit(page, name):
    tab = open_tab(page, "Submit")
    upload(tab, as_file(honest_lines(9)))
    expect(tab).to_contain_text("The file can be submitted")
    tab.get_by_label("System name").fill(name)
    tab.get_by_label("A new name founds a team").fill("Wrens")
    press(tab, "Submit")
    return tab


def test_on_a_space_the_hub_says_who_owns_a_team_and_who_reviews(browser, new_site, monkeypatch):
    monkeypatch.setenv("SYSTEM", "spaces")
    monkeypatch.setenv("SPACE_ID", "someone/board")
    monkeypatch.delenv("SPACE_HOST", raising=False)
    with served(provider()) as hub:
        settings = {"CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": CLIENT_SECRET, "SCOPES": "openid"}
        for name, value in settings.items():
            monkeypatch.setattr(gradio.oauth, f"OAUTH_{name}", value)
        monkeypatch.setattr(gradio.oauth, "OPENID_PROVIDER_URL", hub)
        site = new_site(with_standings=False, maintainers="Chair")
        with served(site.client.app) as url, browser.new_context() as context:
            context.set_default_timeout(PATIENCE_MS)
            context.route(lambda asked: not asked.startswith((url, hub)), lambda r: r.abort())
            page = context.new_page()
            page.goto(url)
            await_tabs(page)
            expect(submit(page, "Wren").get_by_role("alert")).to_contain_text("Sign in with")

            sign_in_with_the_hub(page, "visitor")
            expect(submit(page, "Wren").locator(".receipt")).to_contain_text("Wren")
            expect(open_tab(page, "My entries").locator(".team")).to_contain_text("Wren")
            tab = open_tab(page, "Review")
            expect(tab.locator(".signed-in")).to_contain_text("the team Wrens")
            expect(tab.locator(".queue")).to_have_count(0)

            with page.expect_navigation():
                page.locator("#sign-in").click()
            sign_in_with_the_hub(page, "chair")
            tab = open_tab(page, "Review")
            expect(tab.locator(".signed-in")).to_contain_text("maintainer chair")
            expect(tab.locator(".queue")).to_contain_text("Wren")


def test_off_a_space_gradios_cookie_signs_nobody_in(new_site):
    """Its key is a constant there, so anyone can make one."""
    site = new_site(with_standings=False, maintainers="chair")
    profile = dict.fromkeys(("sub", "name", "preferred_username", "profile", "picture"), "chair")
    session = base64.b64encode(json.dumps({"oauth_info": {"userinfo": profile}}).encode())
    cookie = itsdangerous.TimestampSigner(hashlib.sha256(b"-v4").hexdigest()).sign(session)

    shown = site.event("review_find", "", "", "", headers={"Cookie": f"session={cookie.decode()}"})

    assert "Only a maintainer" in shown
    assert "Sign in with Hugging Face" not in site.client.get("/config").text
