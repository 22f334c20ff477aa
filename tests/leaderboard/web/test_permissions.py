"""Every action, as a stranger, another team, the owner and a maintainer, over both interfaces."""

import re

import pytest
from sqlalchemy import select

from leaderboard.service import OPERATOR, entry_page
from leaderboard.store import status
from leaderboard.store.tables import Entry
from leaderboard.web.tabs.entry_viewer import Original
from tests.leaderboard.boards import as_file, honest_lines
from tests.leaderboard.web.sites import fresh_seed

CALLERS = ("stranger", "wrong key", "other team", "owner", "maintainer")
OWNER, MAINTAINER, BOTH = {"owner"}, {"maintainer"}, {"owner", "maintainer"}
FORM = ("Renamed", "", "", "", "no", "no", "no")
ID, VERSION, ORIGINAL, CHOSEN = object(), object(), object(), object()


def decision(action):
    return ("POST", "/submissions/{}/decisions", {"action": action, "reason": "Why."})


# name: who may, the entry's state, the API's request, the page's event
CHANGES = {
    "edit": (
        BOTH,
        "listed",
        ("PATCH", "/submissions/{}", {"name": "N"}),
        ("team_save", ID, ORIGINAL, *FORM),
    ),
    "withdraw": (
        BOTH,
        "listed",
        ("POST", "/submissions/{}/withdrawal", None),
        ("team_withdraw", ID, True),
    ),
    "reply": (
        OWNER,
        "flagged",
        ("POST", "/submissions/{}/replies", {"text": "Hi."}),
        ("team_reply", ID, "Hi."),
    ),
    "choose": (
        OWNER,
        "listed",
        ("PUT", "/team/ranked", {"ids": [ID]}),
        ("team_choose", ID, [ID], CHOSEN),
    ),
    "accept": (MAINTAINER, "flagged", decision("accept"), ("review_accept", ID, "Why.", VERSION)),
    "reject": (MAINTAINER, "flagged", decision("reject"), ("review_reject", ID, "Why.", VERSION)),
    "flag": (MAINTAINER, "listed", decision("flag"), ("review_flag", ID, "Why.", VERSION)),
    "reverse": (
        MAINTAINER,
        "rejected",
        decision("reverse"),
        ("review_reverse", ID, "Why.", VERSION),
    ),
    "rescore": (
        MAINTAINER,
        "listed",
        ("POST", "/submissions/{}/rescore", None),
        ("review_rescore", ID, ""),
    ),
    "lineage": (
        MAINTAINER,
        "listed",
        ("PUT", "/submissions/{}/lineage", {"lineage": "independent", "reason": "Why."}),
        ("review_set_lineage", ID, "Why.", VERSION, "independent"),
    ),
    "remove text": (
        MAINTAINER,
        "listed",
        ("POST", "/submissions/{}/removals", {"fields": ["name"], "reason": "Why."}),
        ("review_remove_text", ID, "Why.", VERSION, ["name"]),
    ),
    "reissue key": (
        BOTH,
        "listed",
        ("POST", "/team/key", {"team": "Owners"}),
        ("teams_reissue_key", "Owners", True),
    ),
    "reissue token": (
        MAINTAINER,
        "listed",
        ("POST", "/maintainer-token", None),
        ("maintainers_reissue_token", True),
    ),
}


@pytest.fixture(scope="module", autouse=True)
def teams(site):
    site.new_entry("Owners")
    site.new_entry("Others")


@pytest.fixture
def keys(site):
    issued = (
        None,
        "gec_team_wrong",
        site.new_key("Others"),
        site.new_key("Owners"),
        site.new_token(),
    )
    return dict(zip(CALLERS, issued, strict=True))


def log_length(site):
    with site.service.store.read() as session:
        return status.last_event(session)


def filled(site, value, entry_id):
    if isinstance(value, dict):
        return {key: filled(site, item, entry_id) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [filled(site, item, entry_id) for item in value]
    if value is CHOSEN:
        with site.service.store.read() as session:
            return " ".join(session.scalars(select(Entry.id).where(Entry.chosen)))
    if value in (VERSION, ORIGINAL):
        page = entry_page(site.service, OPERATOR, entry_id)
        original = Original(id=entry_id, version=page.version, details=page.details)
        return page.version if value is VERSION else original.model_dump_json()
    return entry_id if value is ID else value


@pytest.mark.parametrize("interface", ["api", "page"])
@pytest.mark.parametrize("change", CHANGES)
def test_only_those_allowed_can_change_anything(site, keys, change, interface):
    allowed, state, (method, path, body), (event, *values) = CHANGES[change]
    entry_id = None
    for caller, key in keys.items():
        entry_id = entry_id or site.new_entry("Owners", state)
        before = log_length(site)
        if interface == "api":
            answer = site.api(method, path.format(entry_id), key, json=filled(site, body, entry_id))
            refusal = 401 if caller in ("stranger", "wrong key") else 403
            assert answer.status_code == (200 if caller in allowed else refusal), caller
        else:
            answer = site.event(event, key, *filled(site, values, entry_id))
            assert ("message refused" not in answer) == (caller in allowed), caller
        assert (log_length(site) > before) == (caller in allowed), caller
        if caller in allowed:
            entry_id = None


@pytest.mark.parametrize(
    "event",
    [
        ("teams_show",),
        ("teams_block", "Others", "Why."),
        ("teams_unblock", "Others", ""),
        ("teams_rename", "Others", "Renamed", "Why."),
        ("maintainers_show",),
        ("maintainers_add", "Second"),
        ("maintainers_revoke", "Second"),
    ],
)
def test_only_maintainers_look_after_teams_and_maintainers(site, keys, event):
    name, *values = event
    for caller in CALLERS[:-1]:
        assert re.search(
            "Only a maintainer|no longer works", site.event(name, keys[caller], *values)
        )


def test_only_the_owner_submits_for_a_team(site, keys):
    for caller, key in keys.items():
        answer = site.post_entry(honest_lines(fresh_seed()), key, name="S", team="Owners")
        upload = site.upload(as_file(honest_lines(fresh_seed())))
        shown = site.event("submit_send", key, upload, "", "", "Owners", "", *FORM)
        assert (answer.status_code == 201) == ("Receipt" in shown) == (caller == "owner"), caller


def test_only_the_owner_and_maintainers_read_every_line_and_the_replies(site, keys, demo):
    entry_id = site.new_entry("Owners", "flagged")
    path, baseline = f"/submissions/{entry_id}", site.api("GET", "/leaderboard").json()[0]["id"]
    site.api("POST", f"{path}/replies", keys["owner"], json={"text": "A private reply."})
    pair = {"first": entry_id, "second": baseline, "offset": 20}
    last_page, opening = {"page": 10}, {"entry": entry_id}
    lines = site.api("GET", f"{path}/lines?offset=180", keys["owner"]).json()["lines"]
    unchanged = [line["source"] for line in lines if [line["source"]] == line["hypotheses"]]
    whole_line = " ".join(unchanged[-1].split()[:4])

    for caller, key in keys.items():
        sees = {
            "lines": '"is_limited":false' in site.api("GET", f"{path}/lines", key).text,
            "pair": '"is_limited":false' in site.api("GET", "/comparison", key, params=pair).text,
            "reply": "private reply" in site.api("GET", f"{path}/history", key).text,
            "team tab": whole_line in site.event("team_go", key, entry_id, event_data=last_page),
            "review tab": whole_line
            in site.event("review_go", key, entry_id, event_data=last_page),
            "download": whole_line
            in site.event("team_download_lines", key, entry_id, event_data={}),
            "tab's reply": "private reply" in site.event("team_go", key, "", event_data=opening),
        }
        assert sees == dict.fromkeys(sees, caller in BOTH), caller
    assert "private reply" not in site.client.get(f"/entries/{entry_id}").text


def test_the_queue_is_for_maintainers_and_a_teams_page_for_the_team(site, keys):
    entry_id = site.new_entry("Owners", "flagged")
    for caller, key in keys.items():
        queue = [
            site.api("GET", "/review-queue", key).text,
            site.event("review_find", key, "", ""),
        ]
        team = [site.api("GET", "/team", key).text, site.event("team_greet", key, "")]
        assert [entry_id in text for text in queue] == [caller == "maintainer"] * 2, caller
        assert [entry_id in text for text in team] == [caller == "owner"] * 2, caller


def test_a_withdrawn_entrys_scores_are_its_teams_and_the_maintainers(site, keys):
    entry_id = site.new_entry("Owners")
    site.api("POST", f"/submissions/{entry_id}/withdrawal", keys["owner"])
    for caller, key in keys.items():
        texts = [
            site.api("GET", f"/submissions/{entry_id}/scores.csv", key).text,
            site.event("team_download", key, entry_id),
        ]
        assert ["Scribendi score" in text for text in texts] == [caller in BOTH] * 2, caller


def test_a_reissued_key_replaces_the_old_one(site, keys):
    assert "Tick the box" in site.event("team_reissue", keys["owner"], False)
    new_key = re.search(r"gec_team_\w+", site.event("team_reissue", keys["owner"], True))[0]

    assert site.api("GET", "/team", keys["owner"]).status_code == 401
    assert site.api("GET", "/team", new_key).json()["name"] == "Owners"


def test_a_stale_choice_of_ranked_entries_does_not_undo_a_teammates(site, keys):
    key, theirs = keys["other team"], site.new_entry("Others")
    site.api("PUT", "/team/ranked", key, json={"ids": [theirs]})

    assert "A teammate has just changed" in site.event("team_choose", key, theirs, [], "")
    assert site.api("GET", "/team", key).json()["chosen"] == [theirs]
