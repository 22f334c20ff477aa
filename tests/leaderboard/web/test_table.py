import csv
import io
import json
from dataclasses import replace

import pytest

from leaderboard.service.access import OPERATOR
from leaderboard.service.errors import NotFoundError
from leaderboard.service.lines import line_scores
from leaderboard.service.rows import current_standings
from leaderboard.standings.placings import on_subset
from leaderboard.web.views.exports import as_csv, as_json, line_scores_csv
from leaderboard.web.views.plots import rank_plot
from leaderboard.web.views.render import render
from leaderboard.web.views.table import View, build_table

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(new_site):
    return new_site(metrics="some,scribendi,impara,errant,count_f1")


@pytest.fixture(scope="module")
def snapshot(site):
    """With a subset that is all the lines."""
    whole = current_standings(site.service)
    rows = [
        row.model_copy(
            update={
                "subsets": {"A": row.scores | {id_: x.score for id_, x in row.credits.items()}},
                "subset_details": {"A": row.details},
            }
        )
        for row in whole.rows
    ]
    return whole.model_copy(update={"rows": rows})


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\N{BYTE ORDER MARK}"))))


def keys(snapshot, reference_metric="errant", **view):
    return [column.id for column in build_table(snapshot, View(**view), reference_metric).columns]


def with_metrics(snapshot, *metrics):
    return snapshot.model_copy(
        update={"metrics": [*metrics, *(x for x in snapshot.metrics if x.votes)]}
    )


def test_the_benchmark_picks_the_reference_metric_and_count_f1_never_stands_alone(snapshot):
    errant = replace(snapshot.metrics[0], id="errant", votes=False, needs_gold=True)
    count_f1 = replace(errant, id="count_f1", ranked=False)
    mixed = with_metrics(snapshot, count_f1, errant, replace(errant, id="m2"))

    assert keys(mixed, "m2") == ["guarded", "fluent", "some", "scribendi", "impara", "m2"]
    assert keys(mixed, columns=["count_f1", "some"]) == ["some", "errant", "count_f1"]


def test_a_judge_is_under_columns_only_and_may_not_have_rated_a_row_yet(snapshot):
    judge = replace(snapshot.metrics[0], id="llm_s", votes=False, is_judge=True)
    waiting = with_metrics(snapshot, judge)
    table = build_table(waiting, View(columns=["some", "llm_s"], sort="llm_s"), "errant")

    assert "llm_s" not in keys(waiting)
    assert {line.cells[1].text for line in table.lines} == {"–"}
    assert {len(trace.points) for trace in rank_plot(table).traces} == {1}


def test_the_board_says_why_a_column_is_missing_and_what_the_interval_is_of(snapshot):
    unavailable = {"llm_s": "No judge is set up.", "screening": "Two rules are off."}
    changes = {"unavailable": unavailable, "headline": "relative"}
    table = build_table(snapshot.model_copy(update=changes), View(), "errant")
    above, _, below = render("results.html", table=table, plot=None).partition("<table")

    assert "Two rules are off." in above
    assert "No judge is set up." in below
    assert [column.label for column in table.columns[:2]] == ["Relative ensemble", "Absolute rank"]


def test_a_subset_is_ranked_on_its_own_scores(snapshot):
    def upside_down(row):
        scores = {"guarded": -row.guarded.score, "some": -row.scores["some"]}
        return row.model_copy(update={"subsets": {"A": scores}})

    flipped = snapshot.model_copy(update={"rows": list(map(upside_down, snapshot.rows))})
    whole, part = (build_table(flipped, View(subset=name), "errant") for name in ("", "A"))
    ranked = part.sections[0].lines

    assert [x.row.name for x in ranked] == [x.row.name for x in whole.sections[0].lines][::-1]
    assert [x.place for x in ranked] == ["1", "2", "3", "4", "5"]
    assert (ranked[0].cells[0].interval, ranked[0].cells[1].rank) == ((), 1)
    with pytest.raises(NotFoundError, match="They have A"):
        build_table(flipped, View(subset="Z"), "errant")


def test_a_subset_keeps_the_chosen_columns_with_their_figures(snapshot):
    chosen = ["absolute", "errant_precision", "errant_recall", "some_trueskill"]
    whole, part = (
        build_table(snapshot, View(subset=name, columns=chosen), "errant") for name in ("", "A")
    )

    assert [column.id for column in part.columns] == chosen
    assert [x.cells[:3] for x in part.lines] == [x.cells[:3] for x in whole.lines]
    assert {line.cells[3].text for line in part.lines} == {"–"}
    assert [x.rank for x in on_subset(snapshot, "A").rows] == [x.rank for x in snapshot.rows]


def test_a_subset_shows_the_score_that_ranks_it_whatever_the_headline(snapshot):
    absolute = snapshot.model_copy(update={"headline": "absolute"})

    assert keys(absolute, subset="A", columns=["some"]) == ["guarded", "some"]


@pytest.mark.parametrize("view", [{"columns": ["some"]}, {"subset": "A", "columns": ["all"]}])
def test_the_order_is_never_that_of_figures_that_are_not_shown(snapshot, view):
    by_rank, asked = (
        build_table(snapshot, View(**view, sort=sort), "errant") for sort in ("rank", "-relative")
    )

    assert (asked.view.sort, asked.lines) == ("rank", by_rank.lines)


def test_the_json_states_the_scale_that_leads_to_the_pages_figures(snapshot):
    table = build_table(snapshot, View(), "errant")
    document, [text, *_] = json.loads(as_json(table, "")), csv_rows(as_csv(table, ""))
    scales = {column["label"]: column["page_scale"] for column in document["columns"]}

    assert (scales["Guarded score"], scales["ERRANT P"], scales["ERRANT F0.5"]) == (1, 100, 100)
    assert "0 to 1" in document["scale"]
    for (label, scale), cell in zip(scales.items(), table.lines[0].cells, strict=True):
        assert document["rows"][0][label] * scale == pytest.approx(float(cell.text))
        assert float(text[label]) == float(cell.text)


def test_a_search_that_finds_nothing_exports_the_headings(snapshot):
    found, empty = (build_table(snapshot, View(search=x), "errant") for x in ("", "no such name"))

    assert as_csv(empty, "").splitlines() == as_csv(found, "").splitlines()[:1]


def test_standings_that_a_restart_could_lose_offer_no_lasting_link(site, snapshot):
    def page(**changes):
        table = build_table(snapshot.model_copy(update=changes), View(), "errant")
        benchmark = site.service.benchmark
        return render("board.html", table=table, plot=None, benchmark=benchmark, live=True)

    assert snapshot.id in page()
    assert snapshot.id not in page(is_kept=False)


def test_the_per_line_csv_starts_with_the_credit_and_ends_with_the_error_types(site, snapshot):
    text = line_scores_csv(line_scores(site.service, OPERATOR, snapshot.rows[0].id))
    rows = csv_rows(text)
    headings = list(rows[0])

    assert headings[:2] == ["line", "Guarded credit"]
    assert headings.index("Count-F1 fn") < headings.index("Guarded entailment") < 16
    assert sum(float(row["Guarded credit"]) for row in rows) / len(rows) == pytest.approx(
        snapshot.rows[0].guarded.score, abs=1e-5
    )
