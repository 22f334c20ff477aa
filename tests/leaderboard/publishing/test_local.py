import shutil

import numpy as np
import pytest
from datasets import get_dataset_config_names, load_dataset
from huggingface_hub import DatasetCard
from markdown_it import MarkdownIt

from leaderboard.publishing import local, publish, tables
from leaderboard.publishing.redaction import Redactor
from leaderboard.service import (
    OPERATOR,
    Details,
    current_standings,
    decide,
    get_health,
    line_scores,
    reply,
    submit,
    withdraw,
)
from leaderboard.service.ranking import update_standings
from leaderboard.worker.process import work_once
from scoring import Scorer, ScoringConfig
from scoring.errors import GecError
from tests.leaderboard.boards import as_file, attack_lines, enter, honest_lines, run, scored
from tests.leaderboard.copies import use_settings


@pytest.fixture
def load(board, tmp_path):
    """Always through one cache, as a reader who comes back would."""

    def load(table=None):
        cache = str(tmp_path / "cache")
        return load_dataset(str(board.home.dataset), table, split="train", cache_dir=cache)

    publish(board)
    return load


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
    reply(board, OPERATOR, cheat.id, "For the maintainers alone.")
    decide(board, OPERATOR, cheat.id, "accept", f"See {line.upper()}")
    work_once(board)

    names = get_dataset_config_names(str(board.home.dataset))
    everything = "".join(str(load(name).to_dict()) for name in names)
    everything = (everything + (board.home.dataset / "README.md").read_text()).lower()
    assert "we fix “[…]" in everything
    for private in (key, "maintainers alone", *board.benchmark.source):
        assert private.lower().rstrip(" .") not in everything


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("So: I don't know why the otters left, really.", "So: […], really."),
        ("know why the otters left before the long winter", "[…]"),
        (f"Use hf_{'a' * 34} here.", "Use […] here."),
        ("The otters left before noon.", "The otters left before noon."),
        ("Yes, it is. Nobody saw them go there!", "Yes, it is. […]!"),
    ],
)
def test_quotations_are_cut_and_common_phrases_are_not(text, expected):
    corpus = [
        "I do n't know why the otters left before the long winter .",
        "Nobody saw them go there .",
        "Yes , it is .",
    ]
    assert Redactor(corpus)(text) == expected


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
    publish(board)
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
    assert "Precious" in local.names_in(other.home.dataset / local.STANDINGS_FILE).values()
    assert run("publish", "--drop-missing", " ").status == 2

    done = run("publish", "--drop-missing", "A fresh start.", "--json")
    update_standings(other)
    assert done.json["snapshot"] == current_standings(other).id
    assert "Precious" not in local.names_in(other.home.dataset / local.STANDINGS_FILE).values()
    assert "Precious" in local.names_in(other.home.dataset / "data/removals.parquet").values()


def test_a_judges_columns_keep_their_names_when_its_standing_changes():
    def names(*judges):
        config = ScoringConfig(judges=[{"model": x, "url": "http://127.0.0.1/v1"} for x in judges])
        return [tables.column_name(x.info) for x in Scorer(["llm_s"], config=config).metrics]

    assert names("small") == ["LLM-S"]
    assert names("small", "large") == ["LLM-S", "LLM-S:large"]
