"""What the page's own routes give a stranger, another team, the owner and a maintainer.

Who may do each action is tested with the table of actions, and over the API.
"""

import pytest

from leaderboard.service.actions import ACTIONS
from leaderboard.store import status
from tests.leaderboard.boards import as_file, honest_lines
from tests.leaderboard.web.sites import fresh_seed

pytestmark = pytest.mark.slow

CALLERS = ("stranger", "wrong key", "other team", "owner", "maintainer")
BOTH = {"owner", "maintainer"}
FORM = ("Renamed", "", "", "", "no", "no", "no")


@pytest.fixture(scope="module")
def keys(site):
    site.new_entry("Owners")
    site.new_entry("Others")
    issued = (site.new_key("Others"), site.new_key("Owners"), site.new_token())
    return dict(zip(CALLERS, (None, "gec_team_wrong", *issued), strict=True))


def log_length(site):
    with site.service.store.read() as session:
        return status.last_event(session)


def test_no_button_lets_an_outsider_change_an_entry_or_a_team(site, keys):
    entry_id = site.new_entry("Owners", "flagged")
    version = site.api("GET", f"/submissions/{entry_id}/history").json()["version"]
    fields = {"entry_id": entry_id, "ids": [entry_id], "version": version, "team": "Owners"}
    fields |= {"name": "N", "text": "Hi.", "reason": "Why.", "fields": ["name"], "lineage": None}
    before = log_length(site)
    no_buttons = {"submit", *(x for x in ACTIONS if ACTIONS[x].route.startswith("GET"))}
    for name in ACTIONS.keys() - no_buttons:
        answers = [site.press(name, keys[x], action="accept", **fields) for x in CALLERS[:3]]
        assert [answer.status_code for answer in answers] == [401, 401, 403], name

    assert log_length(site) == before
    assert site.press("decide", keys["maintainer"], action="accept", **fields).is_success
    for name in ("no_such_action", *no_buttons):
        assert site.press(name, keys["maintainer"]).status_code == 404


def test_only_the_owner_submits_for_a_team(site, keys):
    for caller, key in keys.items():
        upload = site.upload(as_file(honest_lines(fresh_seed())))
        shown = site.event("submit_send", key, upload, "", "", "Owners", *FORM)
        assert ("is entered" in shown) == (caller == "owner"), caller


def test_only_the_owner_and_maintainers_read_every_line_and_the_replies(site, keys):
    entry_id = site.new_entry("Owners", "flagged")
    site.press("reply", keys["owner"], entry_id=entry_id, text="A private reply.")
    lines = site.api("GET", f"/submissions/{entry_id}/lines?offset=180", keys["owner"]).json()
    unchanged = [x["source"] for x in lines["lines"] if [x["source"]] == x["hypotheses"]]
    whole_line = " ".join(unchanged[-1].split()[:4])

    for caller, key in keys.items():
        tabs = site.tab("entries", key, entry=entry_id, lines_page=10).text
        tabs += site.tab("review", key, review=entry_id, lines_page=10).text
        sees = {
            "lines": whole_line in tabs,
            "reply": "private reply" in tabs,
            "download": whole_line in site.tab(f"submissions/{entry_id}/lines.csv", key).text,
            "pair": "21 to 40" in site.tab("compare", key, first=entry_id, lines_page=2).text,
        }
        assert sees == dict.fromkeys(sees, caller in BOTH), caller
    assert "private reply" not in site.client.get(f"/entries/{entry_id}").text


def test_the_queue_is_for_maintainers_and_a_teams_page_for_the_team(site, keys):
    entry_id = site.new_entry("Owners", "flagged")
    for caller, key in keys.items():
        assert (entry_id in site.tab("review", key).text) == (caller == "maintainer"), caller
        assert (entry_id in site.tab("entries", key).text) == (caller == "owner"), caller


def test_a_withdrawn_entrys_scores_are_its_teams_and_the_maintainers(site, keys):
    entry_id = site.new_entry("Owners")
    site.press("withdraw", keys["owner"], entry_id=entry_id)
    for caller, key in keys.items():
        answer = site.tab(f"submissions/{entry_id}/scores.csv", key)
        assert ("Scribendi score" in answer.text) == (caller in BOTH), caller


@pytest.mark.parametrize("page", ["0", "-1", "x", "²", "9" * 5000])
def test_a_link_with_an_unknown_entry_or_an_odd_page_opens_no_other_entry(site, keys, page):
    entry_id = site.api("GET", "/team", keys["other team"]).json()["rows"][0]["id"]

    assert "not your team" in site.tab("entries", keys["owner"], entry=entry_id).text
    assert "No entry has the id" in site.tab("review", keys["maintainer"], review="none").text
    assert (
        site.tab("review", keys["maintainer"], review=entry_id, lines_page=page).status_code == 200
    )
