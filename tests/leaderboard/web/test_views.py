from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaderboard.service import current_standings
from leaderboard.web.views.diffs import word_diff
from leaderboard.web.views.exports import _latex
from leaderboard.web.views.plots import rank_plot, score_profiles
from leaderboard.web.views.render import render
from leaderboard.web.views.table import View, build_table
from leaderboard.web.views.wording import duration, ordinal

sentences = st.lists(st.sampled_from("abcd"), max_size=8).map(" ".join)


@pytest.fixture(scope="module")
def snapshot(site):
    return current_standings(site.service)


@settings(derandomize=True, deadline=None)
@given(sentences, sentences)
def test_a_diff_spells_both_its_source_and_its_hypothesis(source, hypothesis):
    spans = word_diff(source, hypothesis)

    assert " ".join(span.text for span in spans if span.kind != "inserted") == source
    assert " ".join(span.text for span in spans if span.kind != "deleted") == hypothesis


def test_count_f1_is_shown_beside_errant_or_not_at_all(snapshot):
    some = snapshot.metrics[0]
    count_f1 = replace(some, id="count_f1", votes=False, ranked=False)
    errant = replace(some, id="errant", votes=False)
    mixed = snapshot.model_copy(update={"metrics": [count_f1, errant, some]})

    def shown(*columns):
        return [column.key for column in build_table(mixed, View(columns=columns)).columns]

    assert shown("errant", "some") == ["errant", "count_f1", "some"]
    assert shown("count_f1", "some") == ["some"]


def test_the_board_says_why_a_column_is_missing_and_what_the_interval_is_of(snapshot):
    changes = {"unavailable": {"llm_s": "No judge is set up."}, "headline": "relative"}
    table = build_table(snapshot.model_copy(update=changes), View())
    html = render("results.html", table=table, plot=None)

    assert "No judge is set up." in html
    assert "95% interval (absolute)" in html
    assert table.columns[0].key == "relative"


def test_a_one_metric_winner_peaks_in_the_plot_and_no_labels_overlap(snapshot):
    plot = rank_plot(build_table(snapshot, View()))
    [attack] = [trace for trace in plot.traces if trace.row.name == "Adversarial-SOME"]
    heights = {metric.id: y for (_, metric), (_, y) in zip(plot.axes, attack.points, strict=True)}

    assert heights["some"] == pytest.approx(plot.ticks[0][0], abs=6)
    assert heights["scribendi"] == pytest.approx(plot.ticks[-1][0], abs=6)
    assert min(b - a for a, b in pairwise(sorted(t.label_y for t in plot.traces))) >= 14.9


def test_a_score_with_another_signature_is_not_set_beside_the_board(snapshot):
    row = snapshot.rows[0]
    outdated = row.model_copy(update={"signatures": row.signatures | {"some": "some|old"}})

    assert [p.metric.id for p in score_profiles(snapshot, outdated)] == ["scribendi", "impara"]


def test_doing_nothing_lies_below_the_honest_range(snapshot):
    [idle] = [row for row in snapshot.rows if row.name == "Do nothing"]

    assert [p.score < p.honest[0] for p in score_profiles(snapshot, idle)] == [True] * 3


def test_places_and_durations_are_worded():
    assert [ordinal(n) for n in (1, 2, 3, 4, 11, 22, 113)] == [
        "1st",
        "2nd",
        "3rd",
        "4th",
        "11th",
        "22nd",
        "113th",
    ]
    assert [duration(s) for s in (59, 60, 7300)] == ["less than a minute", "1 minute", "2 hours"]


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("Dąbrowski 1–2", "Dąbrowski 1--2"),
        ('"v--2"', r"\textquotedbl{}v-{}-2\textquotedbl{}"),
        ("ễ", r"\ifdefined\Umathchar ễ\else e\fi{}"),
        ("＼", r"\ifdefined\Umathchar ＼\else \textbackslash{}\fi{}"),
    ],
)
def test_latex_sets_any_name_as_typed_or_as_nearly_as_its_engine_can(name, latex):
    assert _latex(name) == latex
