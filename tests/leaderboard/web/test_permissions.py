"""Every action, as a stranger, another team, the owner and a maintainer, over both interfaces."""

import base64
import hashlib
import json
from pathlib import Path

import gradio.oauth
import itsdangerous
import pytest

from leaderboard.service import OPERATOR, entry_page
from leaderboard.store import status
from tests.leaderboard.boards import as_file, honest_lines
from tests.leaderboard.web.sites import fresh_seed

CALLERS = ("stranger", "wrong key", "other team", "owner", "maintainer")
OWNER, MAINTAINER, BOTH = {"owner"}, {"maintainer"}, {"owner", "maintainer"}
FORM = ("Renamed", "", "", "", "no", "no", "no")
ID, VERSION = object(), object()


def decision(action):
    return ("POST", "/submissions/{}/decisions", {"action": action, "reason": "Why."})


# name: who may, the entry's state, the API's request, the page's event
CHANGES = {
    "edit": (BOTH, "listed", ("PATCH", "/submissions/{}", {"name": "N"}), ("team_save", ID, *FORM)),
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
    "choose": (OWNER, "listed", ("PUT", "/team/ranked", {"ids": [ID]}), ("team_choose", ID, [ID])),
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
    "reissue key": (
        BOTH,
        "listed",
        ("POST", "/team/key", {"team": "Owners"}),
        ("review_reissue_team_key", "Owners"),
    ),
    "reissue token": (
        MAINTAINER,
        "listed",
        ("POST", "/maintainer-token", None),
        ("review_reissue_token",),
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
    if value is VERSION:
        return entry_page(site.service, OPERATOR, entry_id).version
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


def test_only_the_owner_submits_for_a_team(site, keys):
    for caller, key in keys.items():
        answer = site.post_entry(honest_lines(fresh_seed()), key, name="S", team="Owners")
        upload = site.upload(as_file(honest_lines(fresh_seed())))
        shown = site.event("submit_send", key, upload, "Owners", *FORM)
        assert (answer.status_code == 201) == ("Receipt" in shown) == (caller == "owner"), caller


def test_only_the_owner_and_maintainers_read_every_line_and_the_replies(site, keys, demo):
    entry_id = site.new_entry("Owners", "flagged")
    path, baseline = f"/submissions/{entry_id}", site.api("GET", "/leaderboard").json()[0]["id"]
    site.api("POST", f"{path}/replies", keys["owner"], json={"text": "A private reply."})
    pair = {"first": entry_id, "second": baseline, "offset": 20}

    for caller, key in keys.items():
        sees = {
            "lines": '"is_limited":false' in site.api("GET", f"{path}/lines", key).text,
            "pair": '"is_limited":false' in site.api("GET", "/comparison", key, params=pair).text,
            "reply": "private reply" in site.api("GET", f"{path}/history", key).text,
            "team tab": "21 to 40 of" in site.event("team_turn", key, entry_id, 2),
            "team tab's reply": "private reply" in site.event("team_turn", key, entry_id, 1),
            "review tab": "21 to 40 of" in site.event("review_turn", key, entry_id, 2),
            "compare tab": "21 to 40 of" in site.event("compare_turn", key, entry_id, baseline, 2),
        }
        assert sees == dict.fromkeys(sees, caller in BOTH), caller
    assert "private reply" not in site.client.get(f"/entries/{entry_id}").text


def test_the_queue_is_for_maintainers_and_a_teams_page_for_the_team(site, keys):
    entry_id = site.new_entry("Owners", "flagged")
    for caller, key in keys.items():
        queue = [
            site.api("GET", "/review-queue", key).text,
            site.event("review_pick", key, entry_id, ""),
        ]
        team = [site.api("GET", "/team", key).text, site.event("team_show", key, entry_id)]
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
    shown = site.event("team_reissue", keys["owner"], "")
    new_key = json.loads(shown)[1]

    assert site.api("GET", "/team", keys["owner"]).status_code == 401
    assert site.api("GET", "/team", new_key).json()["name"] == "Owners"


def test_an_upload_is_not_served_back(site):
    upload = site.upload(b"My unpublished output")
    for route in ("file=", "file/"):
        assert site.client.get(f"/gradio_api/{route}{upload['path']}").status_code == 404


def test_the_form_reads_no_file_but_an_upload(site, tmp_path, demo):
    elsewhere = tmp_path / "private.txt"
    elsewhere.write_bytes(as_file(demo.source))
    upload = site.upload(elsewhere.read_bytes())

    def checked(path):
        return site.post_event("submit_check", upload | {"path": path}).text

    assert "can be submitted" in checked(upload["path"])
    assert "can be submitted" not in checked(str(elsewhere))
    assert "not its address" in checked(f"{site.client.base_url}/demo-source.txt")
    Path(upload["path"]).unlink()
    assert "Choose the file again" in checked(upload["path"])


def signed_in_as(user, client_secret):
    """The cookie that Gradio sets once Hugging Face has vouched for a user."""
    profile = dict.fromkeys(("sub", "name", "preferred_username", "profile", "picture"), user)
    session = base64.b64encode(json.dumps({"oauth_info": {"userinfo": profile}}).encode())
    secret = hashlib.sha256(f"{client_secret}-v4".encode()).hexdigest()
    cookie = itsdangerous.TimestampSigner(secret).sign(session).decode()
    return {"Cookie": f"session={cookie}"}


@pytest.mark.parametrize("is_space", [True, False])
def test_hugging_face_sign_in_counts_only_on_a_space(new_site, monkeypatch, is_space):
    secret = "client-secret" if is_space else ""
    if is_space:
        monkeypatch.setenv("SYSTEM", "spaces")
        monkeypatch.setenv("SPACE_ID", "someone/board")
        for name in ("OAUTH_CLIENT_ID", "OAUTH_CLIENT_SECRET", "OAUTH_SCOPES"):
            monkeypatch.setattr(gradio.oauth, name, secret)
        monkeypatch.setattr(gradio.oauth, "OPENID_PROVIDER_URL", "http://127.0.0.1")
    site = new_site(with_standings=False, maintainers="chair")

    def opens_the_queue(user):
        shown = site.event("review_open_queue", "", headers=signed_in_as(user, secret))
        return "under review" in shown

    assert opens_the_queue("chair") == is_space
    assert not opens_the_queue("visitor")
    assert ("Sign in with Hugging Face" in site.client.get("/config").text) == is_space
