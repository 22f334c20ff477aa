from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaderboard.service.access import STRANGER
from leaderboard.service.rows import current_standings
from leaderboard.web.entry_report import entry_report
from leaderboard.web.views.diffs import word_diff
from leaderboard.web.views.plots import rank_plot, score_profiles
from leaderboard.web.views.render import render
from leaderboard.web.views.table import View, build_table
from scoring.latex import latex_text

pytestmark = pytest.mark.slow

sentences = st.lists(st.sampled_from("abcd"), max_size=8).map(" ".join)


@pytest.fixture(scope="module")
def snapshot(site):
    return current_standings(site.service)


@settings(derandomize=True, deadline=None)
@given(sentences, sentences)
def test_a_diff_spells_both_its_source_and_its_hypothesis(source, hypothesis):
    pieces = list(word_diff(source, hypothesis))

    assert " ".join(f"{x.kept} {x.deleted}" for x in pieces).split() == source.split()
    assert " ".join(f"{x.kept} {x.inserted}" for x in pieces).split() == hypothesis.split()


def test_a_combinations_page_names_what_it_draws_on_and_gives_its_subsets(site, snapshot):
    rows = {row.name: row for row in snapshot.rows}
    report = entry_report(site.service, STRANGER, rows["Simulated-Vote"].id)
    drawn_on = {"draws_on": ["Simulated-Eager", "<An entry>"]}
    changes = {
        "findings": [rows["Adversarial-SOME"].findings[0].model_copy(update=drawn_on)],
        "subsets": {"A": {"guarded": 1.2344}, "N": {"guarded": -0.5}},
    }
    page = report.page.model_copy(update={"row": report.page.row.model_copy(update=changes)})
    html = render("entry.html", report=replace(report, page=page))

    assert "Ranked 1st of the combinations" in html
    assert f'draws on <a href="/entries/{rows["Simulated-Eager"].id}">' in html
    assert "</a> and &lt;An entry&gt;." in html
    assert '<td class="score">1.234</td><td class="score">-0.500</td>' in html


def test_a_one_metric_winner_peaks_in_the_plot_and_no_labels_overlap(snapshot):
    plot = rank_plot(build_table(snapshot, View(), "errant"))
    [attack] = [trace for trace in plot.traces if trace.row.name == "Adversarial-SOME"]
    heights = {column.id: y for (_, column), (_, y) in zip(plot.axes, attack.points, strict=True)}

    assert heights["some"] == pytest.approx(plot.ticks[0][0], abs=6)
    assert heights["scribendi"] == pytest.approx(plot.ticks[-1][0], abs=6)
    assert min(b - a for a, b in pairwise(sorted(t.label_y for t in plot.traces))) >= 14.9


def test_a_score_with_another_signature_is_not_set_beside_the_board(snapshot):
    row = snapshot.rows[0]
    outdated = row.model_copy(update={"signatures": row.signatures | {"some": "some|old"}})

    assert [p.metric.id for p in score_profiles(snapshot, outdated)] == [
        "guarded",
        "fluent",
        "scribendi",
        "impara",
    ]


def test_doing_nothing_lies_below_the_honest_range(snapshot):
    [idle] = [row for row in snapshot.rows if row.name == "Do nothing"]

    assert [p.score < p.honest[0] for p in score_profiles(snapshot, idle)] == [True] * 5


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("Dąbrowski 1–2", r"D\k{a}browski 1{\textendash}2"),
        ('"v--2"', "''v-{}-2''"),
        ("ễ", r"\ifdefined\Umathchar ễ\else e\fi{}"),
        ("＼", r"\ifdefined\Umathchar ＼\else {\textbackslash}\fi{}"),
    ],
)
def test_latex_sets_any_name_as_typed_or_as_nearly_as_its_engine_can(name, latex):
    assert latex_text(name) == latex
