"""Teams and maintainers, in Chromium."""

import csv
import io
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from leaderboard.worker.process import work_once
from tests.leaderboard.boards import as_file, combined_lines, honest_lines
from tests.leaderboard.web.sites import (
    HOSTILE_NAME,
    await_tabs,
    fill_in,
    fresh_seed,
    open_drawer,
    open_tab,
    press,
    shown_tab,
    sign_in,
    upload,
)

pytestmark = pytest.mark.slow

REPLY, REASON = "Reply to the maintainers", "Reason Public"


def copied(tab, button):
    button.click()
    expect(button).to_have_text("Copied")
    tab.page.context.grant_permissions(["clipboard-read"])
    return tab.page.evaluate("navigator.clipboard.readText()")


def downloaded(tab, name):
    with tab.page.expect_download() as download:
        press(tab, name)
    return list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))


def lose_next_answer(page, url):
    """The board gets the request and acts on it, but the browser hears nothing."""

    def lose(route):
        route.fetch(headers=route.request.all_headers())
        route.abort()

    page.route(url, lose, times=1)


def poll(page):
    """Spares the wait for the page's next refresh."""
    with page.expect_response("**/tabs/**"):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_a_new_team_chooses_a_column_submits_once_and_keeps_its_key(visit, site, demo):
    hypotheses, table = honest_lines(fresh_seed()), io.StringIO()
    rows = zip(demo.source, honest_lines(fresh_seed()), hypotheses, strict=True)
    csv.writer(table).writerows([("source", "prediction", "second_try"), *rows])
    page = visit("tab=submit", viewport={"width": 390, "height": 700})
    tab = shown_tab(page)
    upload(tab, as_file(hypotheses[:150]))
    expect(tab.get_by_role("alert")).to_contain_text("150")
    tab.get_by_label("Clear").click()
    with page.expect_response(re.compile(r"/upload\?")) as uploaded:
        upload(tab, table.getvalue().encode())
    expect(tab).to_contain_text("The column prediction will be scored")
    tab.get_by_label("second_try").check()
    expect(tab).to_contain_text("The column second_try will be scored")
    digest = tab.locator(".message.done code").inner_text()
    tab.get_by_label("System name").fill("Owl")
    tab.get_by_label("A new name founds a team").fill("Night Owls")
    tab.get_by_label("no", exact=True).first.check()
    tab.get_by_label("yes", exact=True).last.check()
    Path(uploaded.value.json()[0]).unlink()  # As an hour's wait or a restart does.
    sent = []
    page.on("request", lambda r: "Night Owls" in str(r.post_data_buffer) and sent.append(r))

    tab.get_by_role("button", name="Submit").dblclick()

    expect(tab.locator(".receipt")).to_be_in_viewport(ratio=1)
    expect(tab.locator(".secret")).to_be_in_viewport()
    expect(tab.locator(".receipt .badge")).to_have_text("queued")
    work_once(site.service)
    expect(tab.locator(".receipt")).to_contain_text("of the combinations")
    expect(tab).to_contain_text("“Owl” is entered")
    expect(tab.get_by_label("A new name founds a team")).to_be_disabled()
    key = copied(tab, tab.locator(".new-key .copy"))
    assert len(sent) == 1
    [entry] = site.api("GET", "/team", key).json()["rows"]
    assert (entry["digest"], entry["used_benchmark"]) == (digest, False)

    tab = open_tab(page, "My entries")
    open_drawer(tab, "Replace the team key")
    press(tab, "Issue a new key")
    expect(tab.get_by_role("alert")).to_contain_text("Tick the box")
    assert copied(tab, tab.locator(".signed-in .copy")) == key
    tab.get_by_label("End the present key").check()
    press(tab, "Issue a new key")
    expect(tab.locator(".secret")).to_be_in_viewport()
    expect(page.locator(".secret")).to_have_count(1)
    assert site.api("GET", "/team", key).status_code == 401
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    tab.get_by_label("End the present key").check()
    with page.expect_navigation(wait_until="load", url=lambda url: "entry=" not in url):
        press(tab, "Sign out")
    sign_in(tab, key)
    expect(tab.get_by_role("alert")).to_contain_text("not a valid")
    expect(tab.locator(".team")).to_have_count(0)
    sign_in(tab, site.new_key("Night Owls"))
    expect(tab.get_by_label("End the present key")).not_to_be_checked()
    expect(tab.get_by_role("alert")).to_have_count(0)


def test_a_press_whose_answer_was_lost_is_done_once_and_shows_its_key(visit, site):
    page = visit("tab=submit")
    tab = shown_tab(page)
    fill_in(tab, combined_lines(fresh_seed()), "Unlucky", "Albatrosses")
    lose_next_answer(page, "**/gradio_api/run/**")
    press(tab, "Submit")
    expect(tab.get_by_role("alert")).to_contain_text("Press it again")
    tab.get_by_label("Description").fill("Added on the second try.")
    press(tab, "Submit")
    [entry] = site.api("GET", "/team", tab.locator(".secret").inner_text()).json()["rows"]
    assert entry["description"] == "Added on the second try."

    work_once(site.service)
    tab = open_tab(page, "My entries")
    tab.get_by_label(REPLY).fill("We trained it ourselves.")
    lose_next_answer(page, "**/tabs/actions/*")
    press(tab, "Send reply")
    expect(tab.get_by_role("alert")).to_contain_text("Press it again")
    poll(page)
    press(tab, "Send reply")
    expect(tab).to_contain_text("is with the maintainers")
    expect(tab.get_by_label(REPLY)).to_have_value("")
    expect(tab.locator("blockquote")).to_have_count(1)

    open_drawer(tab, "Replace the team key")
    keys = set()
    for go_on in (lambda: press(tab, "Issue a new key"), page.reload):
        tab.get_by_label("End the present key").check()
        lose_next_answer(page, "**/tabs/actions/*")
        press(tab, "Issue a new key")
        expect(tab.get_by_role("alert")).to_contain_text("Press it again")
        go_on()
        keys.add(key := tab.locator(".secret").inner_text())
        assert site.api("GET", "/team", key).json()["name"] == "Albatrosses"
        expect(tab.get_by_label("End the present key")).not_to_be_checked()
    assert len(keys) == 2


def test_what_a_team_types_stays_with_its_entry(visit, site):
    first, second = (site.new_entry("Badgers", "flagged", f"Badger {n}") for n in (1, 2))
    site.new_entry("Badgers", name="Honest Badger")
    key = site.new_key("Badgers")
    page = visit("tab=entries", key=key)
    tab = shown_tab(page)
    open_drawer(tab, "Choose which entries are ranked")
    tab.get_by_role("checkbox", name="Honest Badger").check()
    press(tab, "Badger 2")
    expect(tab.locator(".subject")).to_contain_text("Badger 2")
    expect(tab.get_by_role("checkbox", name="Honest Badger")).to_be_checked()

    finding = max(site.row(second)["findings"], key=lambda finding: finding["line_count"])
    count = finding["line_count"]
    tab.locator(f".entry [data-go^='lines={finding['rule']}&']").click()
    expect(tab.locator(".pager")).to_contain_text(f"1 to 20 of {count} lines")
    press(tab, "Next page")
    expect(tab.locator(".pager")).to_contain_text(f"21 to 40 of {count} lines")
    numbers = tab.locator(".pager .line-number").all_inner_texts()
    _, *lines = downloaded(tab, "as CSV")
    assert len(lines) == count
    assert [line[0] for line in lines[20:40]] == numbers
    assert len(downloaded(tab, "Download per-line scores")) == 201

    open_drawer(tab, "Rename or edit")
    tab.get_by_label("Description").fill("Meant for the second.")
    tab.get_by_label(REPLY).fill("Also for the second.")
    tab.locator(".nearest a").first.click()
    expect(page.locator("body.lasting")).to_contain_text("An attack is never ranked")
    page.go_back()
    expect(tab.locator(".subject")).to_contain_text("Badger 2")
    expect(tab.get_by_label("Description")).to_be_visible()
    press(tab, "Save changes")
    expect(tab.locator(".entry")).to_contain_text("Meant for the second.")
    press(tab, "Badger 1")
    expect(tab.locator(".subject")).to_contain_text("Badger 1")
    expect(tab.get_by_label(REPLY)).to_have_value("")
    expect(tab).not_to_contain_text("Saved.")

    open_drawer(tab, "Rename or edit")
    tab.get_by_label("System name").fill("Honey Badger")
    version = site.api("GET", f"/submissions/{first}/history", key).json()["version"]
    site.press("edit_entry", key, entry_id=first, version=version, description="A teammate's.")
    poll(page)
    expect(tab.get_by_label("Description")).to_have_value("A teammate's.")
    press(tab, "Save changes")
    expect(tab.get_by_role("alert")).to_contain_text("since")
    assert site.row(first)["name"] == "Badger 1"
    tab.get_by_label("Code link").fill("https://example.org/badger")
    press(tab, "Save changes")
    expect(tab.locator(".team")).to_contain_text("Honey Badger")
    assert site.row(first)["description"] == "A teammate's."

    page.go_back()
    expect(tab.get_by_label(REPLY)).to_have_value("Also for the second.")
    key = site.new_key("Badgers")
    press(tab, "Send reply")
    expect(tab.get_by_role("alert")).to_contain_text("Your key no longer works")
    sign_in(tab, key)
    expect(tab.get_by_label(REPLY)).to_have_value("Also for the second.")
    expect(tab.get_by_role("alert")).to_have_count(0)
    expect(tab.get_by_label("Honest Badger")).not_to_be_checked()


def test_my_entries_follows_an_entry_and_tells_of_a_ranked_place_left_empty(visit, site):
    ids = [site.new_entry("Otters", name=f"Otter {n}") for n in range(3)]
    key = site.new_key("Otters")
    site.api("PUT", "/team/ranked", key, json={"ids": ids})
    site.post_entry(honest_lines(fresh_seed()), key, name="Late Otter")
    tab = shown_tab(visit(f"tab=entries&entry={ids[0]}", key=key))
    late = tab.locator(".team tr", has_text="Late Otter")
    expect(late).to_contain_text("queued")
    work_once(site.service)
    expect(late).to_contain_text(re.compile(r"listed\s*would be \d"))
    expect(tab).not_to_contain_text("ranked place free")

    open_drawer(tab, "Withdraw")
    tab.get_by_label("Take this entry off").check()
    press(tab, "Withdraw entry")
    expect(tab).to_contain_text("“Otter 0” is now withdrawn")
    expect(tab).to_contain_text("ranked place free")
    open_drawer(tab, "Choose which entries are ranked")
    tab.get_by_role("checkbox", name="Late Otter").check()
    press(tab, "Rank these")
    expect(tab).not_to_contain_text("ranked place free")
    work_once(site.service)
    poll(tab.page)
    expect(late).not_to_contain_text("would be")


def test_a_decision_applies_to_the_entry_that_it_names_however_slow_its_answer(visit, site):
    foxes = [site.new_entry(f"Foxes {n}", "flagged", f"Fox {n}") for n in range(3)]
    keys = [site.new_key(f"Foxes {n}") for n in range(3)]
    site.press("reply", keys[1], entry_id=foxes[1], text="It is only a paraphraser.")
    page = visit("tab=review")
    tab, held = shown_tab(page), []
    sign_in(tab, site.new_token())
    queue = tab.locator(".controls .queue li")
    expect(queue.filter(has_text="Fox 1")).to_contain_text("new reply")
    expect(queue.filter(has_text="Fox 0")).not_to_contain_text("new reply")
    press(tab, "Fox 0 Foxes 0")
    expect(tab.locator(".subject")).to_contain_text("Fox 0")
    press(tab, "Reject “Fox 0”")
    expect(tab.get_by_role("alert")).to_contain_text("The reason is missing")
    tab.get_by_label(REASON).fill("It corrects nothing.")

    page.route("**/tabs/actions/*", lambda route: held.append(route), times=1)
    press(tab, "Reject “Fox 0”")
    tab.get_by_role("button", name="Next", exact=True).click()
    expect(tab.locator("blockquote")).to_contain_text("only a paraphraser")
    tab.get_by_label(REASON).fill("It swaps words at random.")
    held[0].continue_()
    expect(tab).to_contain_text("“Fox 0” is now rejected")
    expect(queue.filter(has_text="Fox 0")).to_contain_text("rejected")
    expect(tab.locator(".subject")).to_contain_text("Fox 1")
    expect(tab.get_by_label(REASON)).to_be_focused()

    tab.get_by_role("link", name="compare the two").first.click()
    expect(tab.locator(".pager")).to_contain_text("1 to 5 of 5 lines")
    expect(tab.locator("h2")).to_contain_text("Fox 1")
    page.go_back()
    site.press("reply", keys[1], entry_id=foxes[1], text="And one more thing.")
    tab.get_by_label("Find an entry").press_sequentially("Fox 2")
    expect(queue).to_have_count(1)
    expect(tab.locator("blockquote").last).to_contain_text("one more thing")
    press(tab, "Reject “Fox 1”")
    expect(tab.get_by_role("alert")).to_contain_text("has changed since")
    tab.get_by_label("Find an entry").fill("")
    expect(queue).not_to_have_count(1)
    press(tab, "Reject “Fox 1”")
    expect(tab).to_contain_text("“Fox 1” is now rejected")
    assert [site.row(fox)["status"] for fox in foxes] == ["rejected", "rejected", "flagged"]
    assert site.row(foxes[1])["reason"] == "It swaps words at random."

    site.press("reply", keys[0], entry_id=foxes[0], text="Please look again.")
    press(tab, "Fox 0 Foxes 0")
    expect(queue.filter(has_text="Fox 0")).to_contain_text("appeal")
    expect(tab.get_by_label(REASON)).to_have_value("")
    tab.get_by_label(REASON).fill("I looked again.")
    press(tab, "Answer, and leave “Fox 0” as it is")
    expect(queue.filter(has_text="Fox 0")).not_to_contain_text("appeal")


def test_a_named_maintainer_deals_with_abuse_and_is_revoked(visit, site):
    lines = honest_lines(fresh_seed())
    entry = site.post_entry(lines, name=HOSTILE_NAME, team="Rude team", description="Rude.").json()
    work_once(site.service)
    page = visit("tab=review", key=site.new_token())
    tab = shown_tab(page)
    open_drawer(tab, "Maintainers")
    tab.get_by_label("Name of a new maintainer").fill("Second")
    press(tab, "Add maintainer")
    first_token = copied(tab, tab.locator(".new-key .copy"))
    press(tab, "Sign out")
    expect(tab.get_by_label("Maintainer token")).to_be_visible()
    await_tabs(page)
    sign_in(tab, first_token)

    tab.get_by_label("Find an entry").fill("rude")
    expect(tab.locator(".controls .queue button")).to_have_count(1)
    tab.locator(".controls .queue button").click()
    expect(tab.locator(".subject")).to_contain_text(HOSTILE_NAME)

    def act(drawer, button, reason):
        tab.get_by_label(REASON).fill(reason)
        press(tab.locator("details", has_text=drawer), button)
        expect(tab.locator(".log")).to_contain_text(reason)

    open_drawer(tab, "Edit its details")
    tab.get_by_label("System name").fill("Polite")
    act("Edit its details", f"Save changes to “{HOSTILE_NAME}”", "The name is markup.")
    expect(tab.locator(".log")).to_contain_text("maintainer Second")
    open_drawer(tab, "Lineage")
    tab.get_by_label("combination", exact=True).check()
    act("Lineage", "Change the lineage of “Polite”", "Its paper says so.")
    open_drawer(tab, "Remove abusive text")
    tab.get_by_role("checkbox", name="description").check()
    act("Remove abusive text", "Remove this text of “Polite”", "The description is abuse.")
    open_drawer(tab, "Take it off the board")
    tab.get_by_label("can undo this").check()
    act("Take it off the board", "Withdraw “Polite”", "It is spam.")

    open_drawer(tab, "Teams")
    tab.get_by_label("Team to act on").fill("Rude team")
    tab.get_by_label("Why").fill("Abuse.")
    tab.get_by_label("New name").fill("Renamed team")
    press(tab, "Rename team")
    expect(tab.locator(".controls")).to_contain_text("Renamed team")
    tab.get_by_label("Team to act on").fill("Renamed team")
    tab.get_by_label("Why").fill("Abuse.")
    tab.get_by_role("button", name="Block team", exact=True).click()
    expect(tab.locator("li", has_text="blocked")).to_contain_text("Renamed team")
    row = site.row(entry["id"])
    assert (row["status"], row["lineage"]) == ("withdrawn", "combination")
    assert "Rude" not in str(row)

    open_drawer(tab, "Maintainers")
    tab.get_by_label("End the token").check()
    press(tab, "Replace my token")
    token = copied(tab, tab.locator(".new-key .copy"))
    assert site.api("GET", "/review-queue", first_token).status_code == 401
    tab.get_by_role("radio", name="Second").check()
    press(tab, "Revoke this maintainer")
    expect(tab.get_by_label("Maintainer token")).to_be_visible()
    assert site.api("GET", "/review-queue", token).status_code == 401
