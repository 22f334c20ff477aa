import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from email.utils import parsedate_to_datetime

import pytest

from leaderboard.intake import digest
from leaderboard.intake.limits import MAX_UPLOAD_BYTES
from leaderboard.service.actions import ACTIONS
from leaderboard.service.rows import all_rows
from leaderboard.worker.process import work_once
from tests.leaderboard.boards import as_file, honest_lines
from tests.leaderboard.web.sites import fresh_seed

pytestmark = pytest.mark.slow

ROW_KEYS = {
    *("id", "name", "kind", "status", "rank", "scores", "signatures", "snapshot"),
    *("relative", "ensemble", "verdict", "findings"),
}


def test_an_entry_goes_from_upload_to_the_standings_and_the_etag_follows(site):
    before = site.api("GET", "/leaderboard")
    unchanged = {"If-None-Match": before.headers["ETag"]}
    assert site.client.get("/api/v1/leaderboard", headers=unchanged).status_code == 304

    sent = site.post_entry(honest_lines(1), name="Owl", team="Owls", used_benchmark="false")
    assert sent.status_code == 201
    assert sent.json().keys() >= ROW_KEYS
    assert (sent.json()["status"], sent.json()["queue"]["position"]) == ("queued", 1)
    assert (sent.json()["used_benchmark"], sent.json()["tuned_on_metrics"]) == (False, None)
    work_once(site.service)

    after = site.client.get("/api/v1/leaderboard", headers=unchanged)
    row = site.client.get(sent.headers["Location"]).json()
    assert after.status_code == 200
    assert row["rank"] >= 1
    assert row in after.json()
    assert "team_key" not in row
    old = site.api("GET", f"/snapshots/{before.json()[0]['snapshot']}")
    assert old.json()["rows"] == before.json()


def test_the_same_file_sent_twice_gives_the_first_entry_and_no_key(site):
    first, second = (site.post_entry(honest_lines(2), name=name, team="Twice") for name in "AB")

    assert (first.status_code, second.status_code) == (201, 201)
    assert (first.json()["is_new"], second.json()["is_new"]) == (True, False)
    assert second.json()["id"] == first.json()["id"]
    assert second.json()["team_key"] is None


@pytest.mark.parametrize(
    ("lines", "fields", "status", "reason"),
    [
        (honest_lines(3)[:-7], {"name": "A", "team": "T"}, 400, "193"),
        (honest_lines(3), {"team": "T"}, 422, "name: Field required"),
        (honest_lines(3), {"name": "A"}, 400, "team name is missing"),
        (honest_lines(3), {"name": "A", "team": "T", "code_url": "javascript:x"}, 400, "https://"),
        (["x" * (MAX_UPLOAD_BYTES + 200_000)], {"name": "A", "team": "T"}, 413, "limit of 10 MB"),
    ],
    ids=["short", "no name", "no team", "script link", "huge"],
)
def test_a_refusal_names_its_cause_and_stores_nothing(site, lines, fields, status, reason):
    count = len(all_rows(site.service))
    response = site.post_entry(lines, **fields)

    assert response.status_code == status
    assert reason in response.json()["detail"]
    assert len(all_rows(site.service)) == count


def test_a_body_that_hides_its_length_is_cut_off_too(site):
    chunks = (b" " * 2**20 for _ in range(12))
    assert site.api("PUT", "/team/ranked", content=chunks).status_code == 413


def test_a_check_reports_intake_and_stores_nothing(site, demo):
    count = len(all_rows(site.service))
    checked = site.api("POST", "/checks", files={"file": ("a.txt", as_file(demo.source))})

    assert checked.json()["lines"] == 200
    assert len(all_rows(site.service)) == count


def test_an_edit_changes_only_the_fields_sent(site):
    sent = site.post_entry(honest_lines(4), name="Kept", team="Editors", description="Old").json()
    path, key = f"/submissions/{sent['id']}", sent["team_key"]

    row = site.api("PATCH", path, key, json={"tuned_on_metrics": True}).json()

    assert (row["name"], row["description"], row["tuned_on_metrics"]) == ("Kept", "Old", True)
    assert site.api("PATCH", path, key, json={"status": "listed"}).status_code == 422


def test_a_stale_edit_is_refused_with_or_without_a_version(site):
    sent = site.post_entry(honest_lines(6), name="A", team="Pair", is_combination="true").json()
    path, key = f"/submissions/{sent['id']}", sent["team_key"]
    seen = {"version": site.api("GET", f"{path}/history").json()["version"]}

    edits = [seen | {"name": "B"}, seen | {"name": "C"}, {"name": "C"}, {"is_combination": False}]
    answers = [site.api("PATCH", path, key, json=edit) for edit in edits]

    assert [answer.status_code for answer in answers] == [200, 409, 409, 200]
    assert (sent["is_combination"], answers[3].json()["is_combination"]) == (True, False)
    assert answers[3].json()["name"] == "B"


def test_a_column_is_asked_for_and_the_one_taken_is_named(site):
    rows = (json.dumps({"a": a, "b": b}) for a, b in zip(*map(honest_lines, (7, 8)), strict=True))
    files, fields = {"file": ("two.jsonl", "\n".join(rows))}, {"name": "B", "team": "Tables"}

    unsure = site.api("POST", "/checks", files=files)
    checked = site.api("POST", "/checks", files=files, data={"column": "b"}).json()
    sent = site.api("POST", "/submissions", files=files, data=fields | {"column": "b"}).json()

    assert (unsure.status_code, unsure.json()["columns"]) == (400, ["a", "b"])
    assert (checked["column"], checked["other_columns"], sent["column"]) == ("b", ["a"], "b")
    assert checked["digest"] == sent["digest"] == digest(honest_lines(8))


def test_too_many_checks_get_429_with_the_seconds_to_wait(new_site, demo):
    site = new_site(with_standings=False, checks_per_address_per_minute=1)
    files = {"file": ("a.txt", as_file(demo.source))}
    first, second = (site.api("POST", "/checks", files=files) for _ in range(2))

    assert (first.status_code, second.status_code) == (200, 429)
    assert 0 < int(second.headers["Retry-After"]) <= 60


def test_a_team_downloads_all_of_a_findings_lines(site):
    path = f"/submissions/{site.new_entry('Readers', 'flagged')}"
    finding = max(site.api("GET", path).json()["findings"], key=lambda x: x["line_count"])
    query, key = {"finding": finding["rule"]}, site.new_key("Readers")

    table = site.api("GET", f"{path}/lines.csv", key, params=query).content.decode("utf-8-sig")
    page = site.api("GET", f"{path}/lines", key, params=query).json()

    lines = list(csv.DictReader(io.StringIO(table)))
    assert len(lines) == page["total"] == finding["line_count"] > len(finding["lines"])
    assert all(line["hypothesis"] for line in lines)


def test_a_named_maintainer_moderates_through_the_api(site):
    path = f"/submissions/{site.new_entry('Rude team', 'rejected', 'Rude name')}"
    site.api("POST", f"{path}/replies", site.new_key("Rude team"), json={"text": "Look again."})
    token = site.api("POST", "/maintainers", site.new_token(), json={"name": "A/B"}).json()["key"]

    def call(method, route, **body):
        answer = site.api(method, route, token, json=body or None)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    assert not any(row["is_appeal"] for row in call("GET", "/review-queue"))
    assert any(row["is_appeal"] for row in call("GET", "/review-queue?appeals=true"))
    call("PUT", f"{path}/lineage", lineage="combination", reason="Why.")
    call("POST", f"{path}/removals", reason="Why.")
    call("POST", "/team/name", team="Rude team", name="Team 9", reason="Why.")
    call("POST", "/team/block", team="Team 9", reason="Why.")
    assert [team["name"] for team in call("GET", "/teams") if team["is_blocked"]] == ["Team 9"]
    call("POST", "/team/unblock", team="Team 9")
    assert "Rude" not in str(call("GET", f"{path}/history"))
    assert call("GET", "/log")[-1]["actor"] == "maintainer A/B"
    assert [each["name"] for each in call("GET", "/maintainers")] == ["A/B"]
    call("DELETE", "/maintainers/A/B")
    assert site.api("GET", "/maintainers", token).status_code == 401


def test_a_decision_on_an_outdated_version_is_refused(site):
    path, token = f"/submissions/{site.new_entry('Owls', 'flagged')}", site.new_token()
    seen = {"version": site.api("GET", f"{path}/history").json()["version"], "reason": "Checked."}

    first = site.api("POST", f"{path}/decisions", token, json=seen | {"action": "reject"})
    second = site.api("POST", f"{path}/decisions", token, json=seen | {"action": "reverse"})

    assert (first.status_code, second.status_code) == (200, 409)
    assert site.api("GET", path).json()["status"] == "rejected"


def test_per_line_scores_add_up_to_the_entrys_score(site):
    row = site.api("GET", "/leaderboard").json()[0]
    text = site.api("GET", f"/submissions/{row['id']}/scores.csv").text
    lines = list(csv.DictReader(io.StringIO(text)))

    assert [int(line["line"]) for line in lines] == list(range(1, 201))
    assert sum(int(line["Scribendi score"]) for line in lines) == row["scores"]["scribendi"]


def test_requests_at_once_do_not_beat_the_quota(new_site):
    site = new_site(with_standings=False, submissions_per_team_per_day=3)
    key = site.post_entry(honest_lines(5), name="First", team="Hasty").json()["team_key"]
    files = [honest_lines(fresh_seed()) for _ in range(6)]

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda lines: site.post_entry(lines, key, name="More"), files))

    assert sorted(answer.status_code for answer in answers) == [201] * 2 + [429] * 4
    refused = next(answer for answer in answers if answer.status_code == 429)
    free_at = parsedate_to_datetime(refused.headers["Retry-After"])
    assert f"{free_at:%Y-%m-%d %H:%M}" in refused.json()["detail"]


def test_health_and_the_page_say_when_there_are_no_standings_yet(new_site):
    site = new_site(with_standings=False)
    health = site.client.get("/healthz")

    assert (health.status_code, site.api("GET", "/leaderboard").status_code) == (503, 503)
    assert "no standings yet" in health.json()["reason"]
    assert "no standings yet" in site.client.get("/").text
    work_once(site.service)
    assert site.client.get("/healthz").status_code == 200


def test_the_openapi_page_gives_each_action_with_its_fields_and_who_may(site):
    schema = site.client.get("/api/openapi.json").json()
    for action in ACTIONS.values():
        method, path, *_ = action.route.replace(":path", "").split()
        route = schema["paths"][f"/api/v1{path}"][method.lower()]
        fields = {each["name"] for each in route.get("parameters", [])}
        for body in route.get("requestBody", {}).get("content", {}).values():
            model = body["schema"]["$ref"].rpartition("/")[2]
            fields |= schema["components"]["schemas"][model]["properties"].keys()
        assert fields >= action.fields.keys() - {"filename"}
        assert ("maintainer." in route["description"]) == ("maintainer" in action.who)


@pytest.mark.parametrize("name", [name for name, action in ACTIONS.items() if action.who])
def test_a_route_needs_a_valid_key(site, name):
    action = ACTIONS[name]
    method, path = action.route.replace("{name:path}", "x").format(entry_id="x").split()[:2]
    values = {"action": "flag", "lineage": None, "ids": []}
    body = {
        field: values.get(field, "x")
        for field, info in action.fields.items()
        if info.is_required() and f"{{{field}" not in action.route
    }
    for key in (None, "gec_team_wrong"):
        assert site.api(method, path, key, json=body or None).status_code == 401
