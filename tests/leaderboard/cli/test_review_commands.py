import json

import pytest

from leaderboard.service import actions
from leaderboard.service.access import identify
from tests.leaderboard.boards import attack_lines, enter, honest_lines, member, run, scored
from tests.leaderboard.copies import use_settings

pytestmark = pytest.mark.slow


def test_an_entry_and_its_team_are_moderated(board, monkeypatch):
    use_settings(monkeypatch, home=board.settings.home)
    receipt = enter(board, attack_lines(), "Rude")
    entry_id, why = scored(board, receipt).id, ("--reason", "See the rules.", "--json")
    run("review", "reject", entry_id, *why)
    actions.reply(board, member(board, receipt), entry_id, "Please look again.")
    assert "await an answer: 1" in run("review").stdout
    assert [x["is_appeal"] for x in run("review", "list", "--appeals", "--json").json] == [True]
    assert run("review", "uphold", entry_id, *why).json["status"] == "rejected"
    run("review", "reverse", entry_id, *why)
    assert run("review", "lineage", entry_id, "independent", *why).json["lineage"] == "independent"
    assert run("review", "edit", entry_id, "--name", "Polite", *why).json["name"] == "Polite"
    assert run("review", "edit", entry_id, "--name", "Late", "--version", 0, *why).status == 2
    assert run("review", "remove-text", entry_id, *why).json["name"] == f"Entry {entry_id}"
    assert run("review", "withdraw", entry_id, *why).json["status"] == "withdrawn"

    run("review", "rename-team", "Owls", "Larks", *why[:2])
    run("review", "block", "Larks", *why[:2])
    assert "See the rules." in run("review", "teams").stdout
    run("review", "unblock", "Larks")
    assert [(x["name"], x["is_blocked"]) for x in run("review", "teams", "--json").json] == [
        ("Larks", False)
    ]


def test_a_maintainer_is_added_and_revoked(board, monkeypatch):
    use_settings(monkeypatch, home=board.settings.home)
    token = run("review", "add-maintainer", "Second reader").stdout.strip()
    assert identify(board, key=token).maintainer == "Second reader"
    assert "Second reader" in run("review", "maintainers").stdout
    run("review", "revoke-maintainer", "Second reader")
    assert run("review", "maintainers", "--json").json == []
    assert "revoke maintainer" in run("review", "log").stdout


def test_submit_takes_a_column_and_a_declaration(board, monkeypatch, tmp_path):
    use_settings(monkeypatch, home=board.settings.home)
    rows = (json.dumps({"a": a, "b": b}) for a, b in zip(*map(honest_lines, (1, 2)), strict=True))
    (tmp_path / "two.jsonl").write_text("\n".join(rows))
    row = run(
        *["submit", "two.jsonl", "--name", "Mix", "--column", "b", "--is-combination", "--json"]
    ).json
    assert (row["column"], row["is_combination"]) == ("b", True)
    assert row["digest"] == enter(board, honest_lines(2)).row.digest
