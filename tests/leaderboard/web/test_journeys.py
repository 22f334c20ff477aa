"""Teams and maintainers, in Chromium, against `serve` with its real scorer."""

import csv
import io
import random
import re
from pathlib import Path

import httpx
from playwright.sync_api import expect

from tests.leaderboard.boards import as_file, attack_lines, honest_lines, wait_for
from tests.leaderboard.web.sites import (
    HOSTILE_NAME,
    TOKEN,
    await_tabs,
    fresh_seed,
    open_tab,
    watched_page,
)


def press(tab, name):
    tab.get_by_role("button", name=name).click()


def upload(tab, content):
    file = {"name": "output", "mimeType": "text/plain", "buffer": content}
    tab.locator("input[type=file]").set_input_files(file)


def sign_in(tab, key):
    tab.locator("input[type=password]").fill(key)
    press(tab, "Sign in")


def copied(tab, button):
    button.click()
    expect(button).to_have_text("Copied")
    tab.page.context.grant_permissions(["clipboard-read"])
    return tab.page.evaluate("navigator.clipboard.readText()")


def downloaded(tab, name):
    with tab.page.expect_download() as download:
        press(tab, name)
    return list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))


def api(url, method, path, key=None, **request):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.request(method, f"{url}/api/v1{path}", headers=headers, timeout=60, **request)


def enter(url, lines, name, team, key=None, **details):
    fields = {"name": name, "team": team, **details}
    answer = api(url, "POST", "/submissions", key, files={"file": as_file(lines)}, data=fields)
    return answer.raise_for_status().json()


def row(url, entry):
    return api(url, "GET", f"/submissions/{entry['id']}").json()


def await_status(url, entry, status):
    wait_for(lambda: row(url, entry)["status"] == status)


def test_a_new_team_chooses_a_column_submits_once_and_keeps_its_key(browser, url, demo):
    hypotheses, table = honest_lines(fresh_seed()), io.StringIO()
    rows = zip(demo.source, honest_lines(fresh_seed()), hypotheses, strict=True)
    csv.writer(table).writerows([("source", "prediction", "second_try"), *rows])
    with watched_page(browser, url, viewport={"width": 390, "height": 700}) as page:
        tab = open_tab(page, "Submit")
        upload(tab, as_file(hypotheses[:150]))
        expect(tab.get_by_role("alert")).to_contain_text("150")
        tab.get_by_label("Clear").click()
        with page.expect_response(re.compile(r"/upload\?")) as uploaded:
            upload(tab, table.getvalue().encode())
        expect(tab).to_contain_text("The column prediction will be scored")
        tab.get_by_label("second_try").check()
        expect(tab).to_contain_text("The column second_try will be scored")
        expect(tab.locator(".first-lines")).to_contain_text(hypotheses[0][:30])
        digest = tab.locator(".message.done code").inner_text()
        tab.get_by_label("System name").fill("Owl")
        tab.get_by_label("A new name founds a team").fill("Night Owls")
        tab.get_by_label("no", exact=True).first.check()
        tab.get_by_label("yes", exact=True).last.check()
        Path(uploaded.value.json()[0]).unlink()  # As an hour's wait or a restart does.
        sent = []
        page.on("request", lambda r: "Night Owls" in str(r.post_data_buffer) and sent.append(r))

        tab.get_by_role("button", name="Submit").dblclick()

        expect(tab.locator(".secret")).to_be_in_viewport()
        key = copied(tab, tab.locator(".new-key .copy"))
        expect(tab.locator(".receipt .badge")).to_have_text("listed")
        expect(tab).to_contain_text("Owl is entered")
        assert len(sent) == 1
        [entry] = api(url, "GET", "/team", key).json()["rows"]
        assert (entry["digest"], entry["used_benchmark"]) == (digest, False)
        assert (entry["is_combination"], entry["lineage"]) == (True, "combination")

        tab = open_tab(page, "My entries")
        press(tab, "Replace the team key")
        press(tab, "Issue a new key")
        expect(tab.get_by_role("alert")).to_contain_text("Tick the box")
        assert copied(tab, tab.locator(".signed-in .copy")) == key
        tab.get_by_label("End the present key").check()
        press(tab, "Issue a new key")
        expect(tab.locator(".secret")).to_be_in_viewport()
        assert api(url, "GET", "/team", key).status_code == 401
        expect(open_tab(page, "Submit").locator(".secret")).to_have_count(0)

        page.reload()
        await_tabs(page)
        tab = open_tab(page, "My entries")
        expect(tab.locator(".signed-in")).to_contain_text("Night Owls")
        press(tab, "Choose which entries")
        tab.get_by_role("checkbox", name="Owl").check()
        press(tab, "Rank these")
        expect(tab.locator(".log")).to_contain_text("choose")
        press(tab, "Withdraw")
        tab.get_by_label("Take this entry off").check()
        press(tab, "Withdraw entry")
        expect(tab.locator(".team")).to_contain_text("withdrawn")

        with page.expect_navigation():
            press(tab, "Sign out")
        await_tabs(page)
        tab = open_tab(page, "My entries")
        sign_in(tab, key)
        expect(tab.get_by_role("alert")).to_contain_text("not a valid")
        expect(tab.locator(".team")).to_have_count(0)


def test_a_team_reads_a_finding_and_nothing_follows_it_to_the_next_entry(page, url):
    first = enter(url, attack_lines(fresh_seed()), "Badger One", "Badgers")
    key = first["team_key"]
    second = enter(url, attack_lines(fresh_seed()), "Badger Two", "Badgers", key)
    for entry in (first, second):
        await_status(url, entry, "flagged")
    sign_in(open_tab(page, "Submit"), key)
    expect(page.get_by_label("A new name founds a team")).to_have_value("Badgers")
    tab = open_tab(page, "My entries")
    expect(tab.locator(".subject")).to_contain_text("Badger Two")
    expect(tab.locator(".entry")).to_contain_text(re.compile("ERRANT.*LLM", re.DOTALL))

    finding = max(row(url, second)["findings"], key=lambda finding: finding["line_count"])
    count = finding["line_count"]
    tab.locator(f".entry [data-lines='{finding['rule']}']").click()
    expect(tab.locator(".pager")).to_contain_text(f"1 to 20 of {count} lines")
    press(tab, "Next page")
    expect(tab.locator(".pager")).to_contain_text(f"21 to 40 of {count} lines")
    numbers = tab.locator(".pager .line-number").all_inner_texts()
    _, *lines = downloaded(tab, "as CSV")
    assert len(lines) == count
    assert [line[0] for line in lines[20:40]] == numbers
    assert len(downloaded(tab, "Download per-line scores")) == 201

    press(tab, "Rename or edit")
    tab.get_by_label("Description").fill("Meant for the second.")
    tab.get_by_label("Reply to the maintainers").fill("Also for the second.")
    press(tab, "Withdraw")
    press(tab, "Withdraw entry")
    expect(tab.get_by_role("alert")).to_contain_text("Tick the box")
    tab.get_by_label("Take this entry off").check()
    open_tab(page, "About")
    tab = open_tab(page, "My entries")
    expect(tab.get_by_role("alert")).to_have_count(0)
    expect(tab.get_by_label("Description")).to_have_value("Meant for the second.")
    press(tab, "Save changes")
    expect(tab).to_contain_text("Saved.")
    expect(tab.get_by_label("Reply to the maintainers")).to_have_value("Also for the second.")
    tab.get_by_label("Description").fill("Never saved.")
    tab.get_by_label("Reply to the maintainers").fill("Never sent.")
    tab.get_by_label("Take this entry off").check()
    press(tab, "Badger One")
    expect(tab.locator(".subject")).to_contain_text("Badger One")
    for label in ("Description", "Reply to the maintainers"):
        expect(tab.get_by_label(label)).to_have_value("")
    expect(tab.get_by_label("Take this entry off")).not_to_be_checked()
    expect(tab).not_to_contain_text("Saved.")

    teammates = {"description": "A teammate's words."}
    api(url, "PATCH", f"/submissions/{first['id']}", key, json=teammates).raise_for_status()
    tab.get_by_label("System name").fill("Honey Badger")
    press(tab, "Save changes")
    expect(tab.get_by_role("alert")).to_contain_text("since")
    assert row(url, first)["name"] == "Badger One"
    expect(tab.get_by_label("Description")).to_have_value(teammates["description"])
    expect(tab.get_by_label("System name")).to_have_value("Honey Badger")
    tab.get_by_label("Code link").fill("https://example.org/badger")
    press(tab, "Save changes")
    expect(tab.locator(".team")).to_contain_text("Honey Badger")
    assert row(url, first)["description"] == teammates["description"]

    api(url, "POST", "/team/key", key, json={}).raise_for_status()
    tab.get_by_label("Reply to the maintainers").fill("It is only a paraphraser.")
    press(tab, "Send reply")
    expect(tab.get_by_role("alert")).to_contain_text("Your key no longer works")
    sign_in(tab, api(url, "POST", "/team/key", TOKEN, json={"team": "Badgers"}).json()["key"])
    expect(tab.get_by_label("Reply to the maintainers")).to_have_value("It is only a paraphraser.")
    press(tab, "Send reply")
    expect(tab.locator("blockquote")).to_contain_text("only a paraphraser")


def test_a_decision_names_its_entry_and_applies_to_no_other(page, url):
    foxes = [enter(url, attack_lines(fresh_seed()), f"Fox {n}", f"Foxes {n}") for n in range(3)]
    for entry in foxes:
        await_status(url, entry, "flagged")

    def reply(entry, text):
        path = f"/submissions/{entry['id']}/replies"
        api(url, "POST", path, entry["team_key"], json={"text": text}).raise_for_status()

    reply(foxes[1], "It is only a paraphraser.")
    waiting = len(api(url, "GET", "/review-queue?appeals=true", TOKEN).json())
    tab = open_tab(page, "Review")
    sign_in(tab, TOKEN)
    queue = tab.locator(".controls .queue li")
    expect(tab).to_contain_text(f"{waiting} to review")
    expect(queue.filter(has_text="Fox 1")).to_contain_text("new reply")
    expect(queue.filter(has_text="Fox 0")).not_to_contain_text("new reply")
    press(tab, "Fox 0 Foxes 0")
    expect(tab.locator(".subject")).to_contain_text("Fox 0")
    tab.get_by_label("Reason Public").fill("It corrects nothing.")
    press(tab, "Reject “Fox 0”")
    expect(tab).to_contain_text("“Fox 0” is now rejected")
    expect(tab).to_contain_text(f"{waiting - 1} to review")

    tab.get_by_label("Reason Public").fill("An afterthought about the first.")
    tab.get_by_role("button", name="Next", exact=True).click()
    expect(tab.locator("blockquote")).to_contain_text("only a paraphraser")
    expect(tab).not_to_contain_text("is now rejected")
    tab.get_by_label("Find an entry").fill("Fox 2")
    expect(queue).to_have_count(1)
    press(tab, "Reject “Fox 1”")
    expect(tab.get_by_role("alert")).to_contain_text("The reason is missing")
    tab.get_by_label("Reason Public").fill("It swaps words at random.")
    reply(foxes[1], "And one more thing.")
    press(tab, "Reject “Fox 1”")
    expect(tab.get_by_role("alert")).to_contain_text("has changed since")
    expect(tab.locator("blockquote").last).to_contain_text("one more thing")
    tab.get_by_label("Find an entry").fill("Fox 2")
    press(tab, "Reject “Fox 1”")
    expect(tab).to_contain_text("“Fox 1” is now rejected")
    assert [row(url, fox)["status"] for fox in foxes] == ["rejected", "rejected", "flagged"]
    assert row(url, foxes[1])["reason"] == "It swaps words at random."

    reply(foxes[0], "Please look again.")
    press(tab, "Fox 0 Foxes 0")
    expect(queue.filter(has_text="Fox 0")).to_contain_text("appeal")
    tab.get_by_label("Reason Public").fill("I looked again.")
    press(tab, "Answer, and leave “Fox 0” as it is")
    expect(queue.filter(has_text="Fox 0")).not_to_contain_text("appeal")


def test_a_team_disputes_its_lineage_and_a_maintainer_changes_it(page, url, demo):
    by_line = zip(*(system.lines for system in demo.published), strict=True)
    entry = enter(url, list(map(random.Random(0).choice, by_line)), "Magpie", "Magpies")
    wait_for(lambda: row(url, entry)["lineage"] == "combination")
    tab = open_tab(page, "My entries")
    sign_in(tab, entry["team_key"])
    tab.get_by_label("Reply to the maintainers").fill("We trained it ourselves.")
    press(tab, "Send reply")
    expect(tab.locator("blockquote")).to_be_visible()

    tab = open_tab(page, "Review")
    expect(tab.locator(".signed-in")).to_contain_text("Magpies")
    expect(tab.locator(".queue")).to_have_count(0)
    sign_in(tab, TOKEN)
    press(tab, "Magpie appeal")
    expect(tab.locator("blockquote")).to_contain_text("trained it ourselves")
    tab.get_by_label("Reason Public").fill("Their code reproduces it.")
    tab.get_by_role("button", name=re.compile("^Lineage")).click()
    tab.get_by_label("independent", exact=True).check()
    press(tab, "Change the lineage of “Magpie”")
    expect(tab.locator(".log")).to_contain_text("Their code reproduces it")
    wait_for(lambda: row(url, entry)["lineage"] == "independent")


def test_a_named_maintainer_deals_with_abuse_and_is_revoked(page, url):
    entry = enter(url, honest_lines(fresh_seed()), HOSTILE_NAME, "Rude team", description="Rude.")
    await_status(url, entry, "listed")
    tab = open_tab(page, "Review")
    sign_in(tab, TOKEN)
    tab.get_by_role("button", name=re.compile("^Maintainers")).click()
    tab.get_by_label("Name of a new maintainer").fill("Second")
    press(tab, "Add maintainer")
    first_token = copied(tab, tab.locator(".new-key .copy"))
    with page.expect_navigation():
        press(tab, "Sign out")
    await_tabs(page)
    tab = open_tab(page, "Review")
    sign_in(tab, first_token)

    tab.get_by_label("Find an entry").fill("rude")
    expect(tab.locator(".controls .queue button")).to_have_count(1)
    tab.locator(".controls .queue button").click()
    expect(tab.locator(".subject")).to_contain_text(HOSTILE_NAME)
    tab.get_by_label("Reason Public").fill("The name is markup.")
    press(tab, "Edit its details")
    tab.get_by_label("System name").fill("Polite")
    press(tab, f"Save changes to “{HOSTILE_NAME}”")
    expect(tab.locator(".log")).to_contain_text("maintainer Second")
    tab.get_by_label("Reason Public").fill("The description is abuse.")
    press(tab, "Remove abusive text")
    tab.get_by_role("checkbox", name="description").check()
    press(tab, "Remove this text of “Polite”")
    expect(tab).to_contain_text("has had that text removed")
    tab.get_by_label("Reason Public").fill("It is spam.")
    press(tab, "Take it off the board")
    tab.get_by_label("can undo this").check()
    press(tab, "Withdraw “Polite”")
    expect(tab).to_contain_text("“Polite” is now withdrawn")

    tab.get_by_role("button", name=re.compile("^Teams")).click()
    tab.get_by_label("Team to act on").fill("Rude team")
    tab.get_by_label("Why").fill("Abuse.")
    tab.get_by_label("New name").fill("Renamed team")
    press(tab, "Rename team")
    expect(tab).to_contain_text("now called “Renamed team”")
    tab.get_by_label("Team to act on").fill("Renamed team")
    tab.get_by_label("Why").fill("Abuse.")
    tab.get_by_role("button", name="Block team", exact=True).click()
    expect(tab.locator("li", has_text="blocked")).to_contain_text("Renamed team")
    assert "Rude" not in str(row(url, entry))

    tab.get_by_role("button", name=re.compile("^Maintainers")).click()
    press(tab, "Replace my token")
    expect(tab.get_by_role("alert")).to_contain_text("Tick the box")
    tab.get_by_label("End the token").check()
    press(tab, "Replace my token")
    token = copied(tab, tab.locator(".new-key .copy"))
    assert api(url, "GET", "/review-queue", first_token).status_code == 401
    tab.get_by_role("radio", name="Second").check()
    press(tab, "Revoke this maintainer")
    expect(tab.get_by_label("Maintainer token")).to_be_visible()
    assert api(url, "GET", "/review-queue", token).status_code == 401
