import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from datasets import get_dataset_config_names, load_dataset
from huggingface_hub import DatasetCard
from markdown_it import MarkdownIt

from leaderboard.publishing import local, tables
from leaderboard.publishing.publisher import publish
from leaderboard.service.access import OPERATOR, identify
from leaderboard.service.actions import decide, remove_text, rename_team, reply, submit, withdraw
from leaderboard.service.health import get_health
from leaderboard.service.lines import line_scores
from leaderboard.service.ranking import update_standings
from leaderboard.service.rows import current_standings, get_row
from leaderboard.standings.columns import field_of
from leaderboard.standings.records import Details
from leaderboard.worker.process import work_once
from leaderboard.worker.worker import Worker
from scoring import Scorer, ScoringConfig
from scoring.errors import GecError
from tests.chat_stand_in import ChatStandIn, scores
from tests.leaderboard.boards import as_file, attack_lines, enter, honest_lines, run, scored
from tests.leaderboard.copies import use_settings

pytestmark = pytest.mark.slow


@pytest.fixture
def load(board, tmp_path):
    """Always through one cache, as a reader who comes back would."""

    def load(table=None):
        cache = str(tmp_path / "cache")
        return load_dataset(str(board.home.dataset), table, split="train", cache_dir=cache)

    publish(board)
    return load


def names_in(board, table):
    return set(pd.read_parquet(board.home.dataset / f"data/{table}.parquet")["name"])


def test_the_tables_say_what_the_board_says(board, load):
    assert "NA" not in load()["name"]
    honest = enter(board, honest_lines(1), "NA").row
    cheat = scored(board, enter(board, attack_lines(), "007"))

    snapshot, standings = current_standings(board), load()
    assert list(standings["name"]) == [row.name for row in snapshot.rows]
    assert list(standings["rank"]) == [row.rank for row in snapshot.rows]
    assert list(standings["SOME-refit"]) == [row.scores["some"] for row in snapshot.rows]
    assert {"NA", "007"} <= set(standings["name"])
    lines = load("line_scores").to_pandas().query("id == @honest.id")
    assert lines["line"].tolist() == list(range(1, len(board.benchmark.source) + 1))
    expected = line_scores(board, OPERATOR, honest.id)["impara"].field("similarity")
    np.testing.assert_array_equal(lines["IMPARA-refit_similarity"], expected)
    findings = [f for f in load("findings") if f["id"] == cheat.id]
    assert [(f["rule"], f["lines"]) for f in findings] == [
        (f.rule, list(f.lines)) for f in cheat.findings
    ]
    assert findings


def test_the_guarded_ranking_comes_with_its_lines_lineage_and_subsets(new_board, tmp_path):
    board = new_board(metrics="some,scribendi,impara,errant")
    board.benchmark.subsets = {"A": range(50), "B": range(50, 200)}
    work_once(board)
    standings, lines, subsets = (
        load_dataset(str(board.home.dataset), name, split="train", cache_dir=tmp_path).to_pandas()
        for name in ("standings", "line_scores", "subsets")
    )
    standings = standings.set_index("id")
    assert standings.dropna(subset="rank")["guarded_ensemble"].is_monotonic_decreasing
    vote, row = standings.loc["simulated-vote"], get_row(board, "simulated-vote")
    assert (vote["lineage"], vote["combination_rank"]) == ("combination", 1)
    assert pd.isna(vote["rank"])
    assert (vote["guarded_ensemble_low"], vote["guarded_ensemble_high"]) == row.guarded.interval
    assert vote["ERRANT F0.5_precision"] == row.details["errant"]["precision"]

    credit = lines.query("id == 'simulated-vote'")["guarded_credit"]
    assert credit.mean() == pytest.approx(vote["guarded_ensemble"], abs=1e-5)
    [subset] = subsets.query("id == 'simulated-vote' and subset == 'A'")["guarded_ensemble"]
    assert credit[:50].mean() == pytest.approx(subset, abs=1e-5)
    card = (board.home.dataset / "README.md").read_text()
    assert "| 1 | Simulated-Vote |" in card
    labels = "|".join(re.escape(field_of(x)) for x in current_standings(board).metrics)
    tables = (board.home.dataset / "data").glob("*.parquet")
    columns = {re.sub(labels, "LABEL", x) for table in tables for x in pd.read_parquet(table)}
    assert [column for column in columns if f"`{column}`" not in card] == []


def test_a_judges_scores_are_null_until_they_arrive(new_board, tmp_path):
    def judged(config):
        publish(board)
        table = load_dataset(str(board.home.dataset), config, split="train", cache_dir=tmp_path)
        return table.to_pandas().query("name == 'Late'").filter(regex="^LLM-S(_score)?$")

    with ChatStandIn(lambda _: scores(4)) as server:
        metrics = "some,scribendi,impara,llm_s"
        board = new_board(metrics=metrics, judges=[server.judge()], judged_lines=2)
        enter(board, honest_lines(1), "Late")
        Worker(board).drain()
        update_standings(board)
        assert judged("standings").isna().sum().tolist() == [1]
        assert judged("line_scores").isna().sum().tolist() == [200]
        work_once(board)
    assert judged("standings")["LLM-S"].tolist() == [4]
    assert judged("line_scores")["LLM-S_score"].dropna().tolist() == [4, 4]


def test_a_row_leaves_with_its_reason(board, load):
    leaver = enter(board, honest_lines(1), "Leaver").row
    cheat = scored(board, enter(board, attack_lines(), "Cheat"))
    assert "decisions" not in get_dataset_config_names(str(board.home.dataset))

    decide(board, OPERATOR, cheat.id, "reject", "It corrects nothing.")
    withdraw(board, OPERATOR, leaver.id, "A newer run follows.")
    work_once(board)

    assert not {"Leaver", "Cheat"} & set(load()["name"])
    assert [(d["name"], d["action"]) for d in load("decisions")] == [("Cheat", "reject")]
    assert list(load("removals")["reason"]) == ["It corrects nothing.", "A newer run follows."]
    assert not {leaver.id, cheat.id} & set(load("line_scores")["id"])


def test_no_corpus_text_or_key_gets_out_even_if_pasted_in(board, load):
    line = max(board.benchmark.source, key=len)
    key = enter(board, honest_lines(1)).team_key
    details = Details(name="Quoter", description=f"We fix “{line}” well.")
    cheat = scored(board, submit(board, OPERATOR, as_file(attack_lines()), details, team="Owls"))
    reply(board, identify(board, key=key), cheat.id, "For the maintainers alone.")
    decide(board, OPERATOR, cheat.id, "accept", f"See {line.upper()}")
    work_once(board)

    names = get_dataset_config_names(str(board.home.dataset))
    everything = "".join(str(load(name).to_dict()) for name in names)
    everything = (everything + (board.home.dataset / "README.md").read_text()).lower()
    assert "we fix “[…]" in everything
    for private in (key, "maintainers alone", *board.benchmark.source):
        assert private.lower().rstrip(" .") not in everything


def test_text_that_a_maintainer_removes_leaves_every_file(board, load):
    details = Details(name="Rude name", description="Rude words.")
    row = scored(board, submit(board, OPERATOR, as_file(attack_lines()), details, team="Rude team"))
    decide(board, OPERATOR, row.id, "accept", "Looked at.")
    work_once(board)
    assert "Rude name" in load("decisions")["name"]

    remove_text(board, OPERATOR, row.id, ["name", "description"], "Abuse.")
    rename_team(board, OPERATOR, "Rude team", "Owls", "Abuse.")
    publish(board)  # The snapshot is still the same one.
    files = board.home.dataset.rglob("*.parquet")
    assert not any("Rude" in pd.read_parquet(file).to_csv() for file in files)
    assert "Rude" not in (board.home.dataset / "README.md").read_text()
    assert list(load("decisions")["action"]) == ["accept", "remove text"]


def test_damaged_files_are_written_again(board):
    scored(board, enter(board, honest_lines(1)))
    files = local.write_dataset(board).files
    sound = {path: file.read_bytes() for path, file in files.items()}
    first, second, *_ = (path for path in files if "line_scores" in path)
    files[local.STANDINGS_FILE].write_bytes(b"")
    files[first].write_bytes(sound[first][::-1])
    files[second].unlink()
    assert local.damaged_files(board.home.dataset) == [first, second, local.STANDINGS_FILE]

    publish(board)
    assert {path: (board.home.dataset / path).read_bytes() for path in files} == sound


def test_where_there_are_no_links_the_dataset_is_a_plain_folder(board, load, monkeypatch):
    def refuse(*_, **__):
        raise OSError(1314, "A required privilege is not held by the client")

    monkeypatch.setattr(os, "symlink", refuse)
    monkeypatch.setattr(os, "link", refuse)
    for seed in (1, 2):
        scored(board, enter(board, honest_lines(seed), f"Entry {seed}"))
        assert f"Entry {seed}" in load()["name"]
    assert not board.home.dataset.is_symlink()


def test_a_name_stays_text_in_the_card(board):
    name = "<b>x</b> | [a](http://b.example) `c` *d* $$e$$ {{ f }} \\ &amp;"
    scored(board, enter(board, honest_lines(1), name, team="--- ![g](h)"))

    card = DatasetCard.load(board.home.dataset / "README.md")
    cells = [t.children for t in MarkdownIt().enable("table").parse(card.text) if t.children]
    texts = {cell[0].content for cell in cells if [part.type for part in cell] == ["text"]}
    assert {name, "--- ![g](h)"} <= texts
    assert all(metric.signature in card.text for metric in current_standings(board).metrics)


def test_a_write_that_fails_leaves_the_last_version_whole(board, load, monkeypatch):
    before = list(load()["name"])
    enter(board, honest_lines(1), "Late")

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(tables, "line_scores", full_disk)
        with pytest.raises(GecError, match="No space"):
            work_once(board)
    assert list(load()["name"]) == before
    assert "No space" in get_health(board).publishing

    publish(board)
    assert "Late" in load()["name"]
    assert get_health(board).publishing is None


def test_an_old_version_outlives_its_readers_and_no_longer(board, monkeypatch):
    scored(board, enter(board, honest_lines(2)))
    old = board.home.dataset.resolve()
    publish(board)
    assert board.home.dataset.resolve() == old

    scored(board, enter(board, honest_lines(1)))
    assert board.home.dataset.resolve() != old
    assert (old / local.STANDINGS_FILE).exists()

    monkeypatch.setattr(local, "_READERS_GRACE_SECONDS", -1)
    publish(board)
    assert list(old.parent.iterdir()) == [board.home.dataset.resolve()]


def test_rows_are_not_dropped_for_a_store_that_lacks_them(board, new_home, monkeypatch):
    scored(board, enter(board, honest_lines(1), "Precious"))
    other = new_home()
    shutil.copytree(board.home.dataset, other.home.dataset)
    use_settings(monkeypatch, home=other.settings.home)

    refused = run("publish")
    assert refused.status == 1
    assert "Precious" in refused.stderr
    assert "Precious" in names_in(other, "standings")
    assert run("publish", "--drop-missing", " ").status == 2

    done = run("publish", "--drop-missing", "A fresh start.", "--json")
    update_standings(other)
    assert done.json["snapshot"] == current_standings(other).id
    assert "Precious" not in names_in(other, "standings")
    assert "Precious" in names_in(other, "removals")


def test_a_judges_columns_keep_their_names_when_its_standing_changes():
    def names(*judges):
        config = ScoringConfig(judges=[{"model": x, "url": "http://127.0.0.1/v1"} for x in judges])
        return [field_of(x.info) for x in Scorer(["llm_s"], config=config).metrics]

    assert names("small") == ["LLM-S"]
    assert names("small", "large") == ["LLM-S", "LLM-S:large"]
