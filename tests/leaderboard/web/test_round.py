"""A whole round, over HTTP and in Chromium."""

import re
from datetime import datetime, timedelta

import pandas as pd
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from leaderboard.store import tables
from leaderboard.web import pages
from leaderboard.web.app import create_app
from leaderboard.web.tabs import tab_routes
from leaderboard.worker.process import work_once
from tests.leaderboard.boards import as_file, attack_lines, honest_lines, open_board, run
from tests.leaderboard.rounds import FUTURE, PAST, new_round, set_key, spliced
from tests.leaderboard.web.sites import (
    TOKEN,
    Site,
    open_tab,
    press,
    shown_tab,
    upload,
    watched_page,
)
from tests.sign_in_stand_in import served as serving

pytestmark = pytest.mark.slow

HONEST, RIVAL = honest_lines(1), honest_lines(2)
CHEAT = spliced(HONEST, attack_lines())


@pytest.fixture
def served(clean_environment, tmp_path, monkeypatch):
    """The commands of a test act on it, in the home `home`."""
    folder = new_round(tmp_path / "round")
    settings = {"home": tmp_path / "home", "benchmark": folder, "metrics": "some,scribendi,impara"}
    for name, value in settings.items():
        monkeypatch.setenv(f"GEC_{name.upper()}", str(value))
    return folder


@pytest.fixture
def start(served, tmp_path):
    """Each call is a new start of the site."""
    opened = []

    def new(home="home"):
        service = open_board(tmp_path / home, benchmark=str(served), maintainer_token=TOKEN)
        opened.append(service)
        work_once(service)
        return Site(service, TestClient(create_app(service)))

    yield new
    for service in opened:
        service.store.close()


def finish(served, site):
    assert run("round", "finish", served.with_name("sealed")).status == 0
    work_once(site.service)


def ranks(rows):
    return {row["name"]: row["rank"] for row in rows if row["rank"]}


def test_a_whole_round_with_a_restart_and_a_restore(served, start, tmp_path, monkeypatch):
    site = start()
    told = site.api("GET", "/round").json()
    assert (told["phase"], told["closes"]) == ("open", "2999-03-02T11:59:00Z")
    assert told["sealed_sha256"] in site.client.get("/").text
    assert site.client.get("/downloads/source.txt").text.count("\n") == 200
    assert site.client.get("/downloads/gold.m2").text.count("\nS ") == 99
    assert site.post_entry(RIVAL[:100], name="Short", team="Owls").status_code == 400

    owls = site.post_entry(RIVAL, name="Honest", team="Owls").json()
    larks = site.post_entry(CHEAT, name="Cheat", team="Larks").json()
    spare = site.post_entry(honest_lines(3), owls["team_key"], name="Spare").json()
    work_once(site.service)
    site.api("PUT", "/team/ranked", owls["team_key"], json={"ids": [owls["id"]]})
    last = site.post_entry(honest_lines(4), larks["team_key"], name="Just in time").json()
    assert "open until" in run("round", "finish", served.with_name("sealed")).stderr

    closes = datetime.fromisoformat(FUTURE)
    with monkeypatch.context() as patch:  # The clock alone closes it.
        patch.setattr(tables, "now", lambda: closes - timedelta(microseconds=1))
        assert site.api("GET", "/round").json()["phase"] == "open"
        patch.setattr(tables, "now", lambda: closes)
        assert site.api("GET", "/round").json()["phase"] == "closed"
        quota = site.api("GET", "/team", owls["team_key"]).json()["quota"]
        refused = site.post_entry(honest_lines(5), owls["team_key"], name="Too late")
        assert (refused.status_code, "closed at 2999-03-02 11:59 UTC" in refused.text) == (
            403,
            True,
        )
        assert site.post_entry(honest_lines(5), name="Too late", team="Wrens").status_code == 403
        assert site.api("GET", "/team", owls["team_key"]).json()["quota"] == quota
        again = site.post_entry(honest_lines(4), larks["team_key"], name="Just in time")
        assert again.json()["id"] == last["id"]
        choice = site.api("PUT", "/team/ranked", owls["team_key"], json={"ids": [spare["id"]]})
        assert choice.status_code == 403

    set_key(served, "closes", PAST)
    assert run("round", "finish", served.with_name("sealed")).status == 0
    assert "yet to be scored" in run("round", "publish").stderr
    site = start()
    practice = site.api("GET", "/leaderboard").json()
    [flagged] = site.api("GET", "/review-queue", TOKEN).json()
    assert (flagged["id"], site.row(larks["id"])["status"]) == (larks["id"], "listed")
    evidence = site.api("GET", f"/submissions/{larks['id']}/lines?limit=1", TOKEN).json()["lines"]
    assert evidence[0]["hypotheses"] == [CHEAT[100 + evidence[0]["number"] - 1]]
    assert larks["id"] in run("round", "publish").stderr
    decision = {"action": "reject", "reason": "Its final lines are an attack."}
    for _ in range(2):  # The second is a repetition.
        answer = site.api("POST", f"/submissions/{larks['id']}/decisions", TOKEN, json=decision)
        assert answer.json()["status"] == "rejected"

    assert run("backup", tmp_path / "board.zip").status == 0
    served.with_name("sealed").rename(tmp_path / "elsewhere")
    monkeypatch.setenv("GEC_HOME", str(tmp_path / "other"))
    assert run("restore", tmp_path / "board.zip").status == 0
    site = start("other")
    assert site.api("GET", "/leaderboard").json() == practice
    assert site.api("POST", "/round/publication", owls["team_key"]).status_code == 403
    preview = site.api("GET", "/round/result", TOKEN).json()["standings"]["rows"]

    snapshot = run("round", "publish", "--json").json["final_snapshot"]
    final = site.api("GET", "/leaderboard").json()
    assert site.api("GET", "/round").json()["phase"] == "final"
    assert {row["snapshot"] for row in final} == {snapshot}
    assert ranks(final) == ranks(preview)
    assert {"Honest", "Just in time"} == {row["name"] for row in final if row["team"]}
    assert all(x["practice_rank"] == ranks(practice)[x["name"]] for x in final if x["rank"])
    assert [row["p_over_next"] is None for row in final if row["rank"]][-2:] == [False, True]
    assert {row["is_late"] for row in final} == {False}
    assert (site.row(spare["id"])["status"], site.row(spare["id"])["scores"]) == ("withdrawn", None)
    log = site.api("GET", f"/submissions/{larks['id']}/history").json()["log"]
    assert (log[-1]["action"], log[-1]["reason"]) == ("reject", decision["reason"])

    (tmp_path / "final.txt").write_bytes(as_file(RIVAL[100:]))
    test_set = ("--test-set", tmp_path / "elsewhere")
    [alone] = run("score", tmp_path / "final.txt", *test_set, "--json").json
    assert site.row(owls["id"])["guarded"] == alone["guarded"]

    cited = site.api("GET", f"/snapshots/{snapshot}").json()
    work_once(site.service)
    assert site.api("GET", "/leaderboard").json() == final
    late = site.post_entry(honest_lines(6), owls["team_key"], name="Afterwards").json()
    work_once(site.service)
    late = site.row(late["id"])
    assert (late["is_late"], late["status"], late["rank"]) == (True, "listed", None)
    assert ranks(site.api("GET", "/leaderboard").json()) == ranks(final)
    assert site.api("GET", f"/snapshots/{snapshot}").json() == cited
    dataset = pd.read_parquet(site.service.home.dataset / "data/standings.parquet")
    assert list(dataset[dataset.is_late].name) == ["Afterwards"]

    assert run("round", "export", tmp_path / "paper").status == 0
    scores = pd.read_csv(tmp_path / "paper/scores.csv").set_index("name")
    assert (tmp_path / "paper" / scores.file["Honest"]).read_bytes() == as_file(RIVAL[100:])
    compared = run("compare", tmp_path / "paper", "--metrics", "guarded", "--json").json
    found = {row["name"]: row["guarded"]["score"] for row in compared}
    assert found["Owls Honest"] == pytest.approx(scores.guarded["Honest"])
    assert len(found) == len(scores)


def all_that_shows(site, receipt):
    """To a stranger and to the team, with no ids, digests or times."""
    id_, key = receipt["id"], receipt["team_key"]
    tabs = {f"/tabs{x}": y for x, y in tab_routes(site.service).openapi()["paths"].items()}
    described = site.client.app.openapi()["paths"] | tabs
    paths = [path for path, methods in described.items() if "get" in methods]
    choices = dict.fromkeys(("first", "entry", "review", "sent"), id_)
    choices |= {"second": "simulated-thorough", "columns": "all"}
    names = {"entry_id": id_, "snapshot_id": "latest", "extension": "csv", "name": "gold.m2"}
    shown = {
        (path, bool(headers)): site.client.get(
            path.format(**names), params=choices, headers=headers
        ).text
        for path in [*paths, *(route.path for route in pages.router.routes)]
        for headers in ({}, {"Authorization": f"Bearer {key}"})
    }
    assert "Guarded" in shown["/comparison", False]
    for file in sorted(site.service.home.dataset.rglob("*.parquet")):
        table = pd.read_parquet(file).astype(str).replace(id_, "ID")
        name = "ID" if id_ in file.name else file.stem.partition("-")[0] + str(len(table))
        shown[name, table.id.iloc[0]] = "\n".join(sorted(table.to_csv().splitlines()))
    times = (
        r"\d{4}-\d\d-\d\d[ T][\d:.]+|\d{8}-[0-9a-f]{10}|_seconds\":[\d.]+|\w+ (second|moment)s? ago"
    )
    chance = re.compile(f"{id_}|{receipt['digest']}|{times}")
    return {where: chance.sub("", text) for where, text in shown.items()}


def test_until_it_is_published_the_final_lines_show_nowhere(served, start, tmp_path, monkeypatch):
    """Two boards, each with one upload. One has an attack for final lines, and untokenised too."""
    cheat = spliced(HONEST, [line.replace(" .", ".") for line in attack_lines()])
    sites = [start("home"), start("other")]
    sent = [
        (site, site.post_entry(lines, name="System", team="Owls").json())
        for site, lines in zip(sites, (HONEST, cheat), strict=True)
    ]

    def differences():
        for site in sites:
            work_once(site.service)
        first, second = (all_that_shows(*each) for each in sent)
        assert first.keys() == second.keys()
        return {
            where: (first[where], second[where]) for where in first if first[where] != second[where]
        }

    assert differences() == {}
    set_key(served, "closes", PAST)
    for home, site in zip(("home", "other"), sites, strict=True):
        monkeypatch.setenv("GEC_HOME", str(tmp_path / home))
        finish(served, site)
    assert [len(site.api("GET", "/review-queue", TOKEN).json()) for site in sites] == [0, 1]
    assert run("review", "lineage", sent[1][1]["id"], "combination", "--reason", "So.").status == 0
    assert run("review", "reject", sent[1][1]["id"], "--reason", "An attack.").status == 0
    assert differences() == {}

    for site in sites:
        assert site.api("POST", "/round/publication", TOKEN).is_success
    first, second = (site.row(receipt["id"]) for site, receipt in sent)
    assert (first["status"], second["status"]) == ("listed", "rejected")
    assert second["lineage"] == "combination"


def test_the_open_the_closed_and_the_final_page(served, start, browser):
    site = start()
    owls = site.post_entry(RIVAL, name="Honest", team="Owls").json()
    site.post_entry(CHEAT, name="Cheat", team="Larks")
    work_once(site.service)
    tokyo = {"key": owls["team_key"], "timezone_id": "Asia/Tokyo"}
    with serving(site.client.app) as url, watched_page(browser, url, **tokyo) as page:
        notice = page.locator(".round")
        expect(notice).to_contain_text(re.compile(r"open, with [\d,]+ days.* 2999-03-02 11:59 UTC"))
        expect(notice).to_contain_text(re.compile("your time: 2 March 2999.* 20:59"))
        expect(shown_tab(page)).to_contain_text("Practice standings.")
        row = open_tab(page, "My entries").get_by_role("row", name="Honest listed")
        expect(row).to_contain_text("yes")
        expect(open_tab(page, "Submit").get_by_role("link", name="gold.m2")).to_be_visible()

        set_key(served, "closes", PAST)
        finish(served, site)
        upload(shown_tab(page), as_file(HONEST))
        expect(shown_tab(page)).to_contain_text("no file is entered, and no quota is used")
        expect(open_tab(page, "Leaderboard")).to_contain_text("Practice standings, closed.")
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(notice).to_contain_text("The round is closed")

        page.evaluate("(key) => sessionStorage.setItem('gec-key', key)", TOKEN)
        tab = open_tab(page, "Review")
        expect(tab.locator(".final")).to_contain_text("Accept or reject each flagged entry")
        tab.get_by_label("Reason Public").fill("Its final lines are an attack.")
        press(tab, "Reject “Cheat”")
        tab.get_by_label("Everyone may see these standings").check()
        press(tab, "Publish the final standings")
        expect(tab).to_contain_text("The final standings are public.")

        board = open_tab(page, "Leaderboard")
        expect(board).to_contain_text("Final standings.")
        expect(board.locator("thead").first).to_contain_text("Practice rank")
        expect(board.locator("tbody.ranked")).to_contain_text("yes, p < 0.002")
        expect(board).not_to_contain_text("Cheat")
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        notice.get_by_role("link", name="practice standings").click()
        expect(page.locator("main")).to_contain_text("Cheat")
