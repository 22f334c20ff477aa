from pathlib import Path

import numpy as np
import pytest

from scoring import LineScores, MetricInfo
from scoring.studies import agreement
from scoring.studies.judgments import Preference, load_gjg15, load_seeda
from scoring.studies.results import FOLDER, NO_FIGURE, StudyResult, load_results

pytestmark = pytest.mark.slow

INFO = MetricInfo("some", "SOME", "", "made-up", votes=True)


def scored(*values):
    return LineScores(INFO, np.array(values, np.float32)[:, None])


@pytest.fixture(scope="module")
def data(corpora):
    return load_seeda(corpora)


def test_ratings_rankings_and_gold_go_with_the_right_systems_and_lines(data, corpora):
    people = data.settings["SEEDA-S +fluent"]
    known = {"BART": -0.300, "BERT-fuse": 0.023, "REF-F": 0.992}
    assert {name: people.ratings[name] for name in known} == known
    source = corpora.lines("conll14-source")
    assert tuple(source[line] for line in data.lines) == data.outputs["INPUT"]
    # Nobody can have ranked two equal sentences apart.
    texts = [
        (data.outputs[x.first][x.line], data.outputs[x.second][x.line]) for x in people.preferences
    ]
    assert sum(first == second for first, second in texts) < len(texts) / 100


def test_gjg15_gives_its_papers_expected_wins(corpora):
    data = load_gjg15(corpora)
    people = data.settings["GJG15"]
    published = {"AMU": 0.628, "RAC": 0.566, "INPUT": 0.456, "IPN": 0.300}
    assert {name: people.ratings[name] for name in published} == pytest.approx(published, abs=1e-3)
    alike = [x for x in people.preferences if len({data.outputs[y][x.line] for y in x[1:3]}) == 1]
    assert len(alike) < len(people.preferences) / 100


def test_a_metric_that_is_the_human_score_agrees_fully(data):
    ratings = data.settings["SEEDA-S +fluent"].ratings
    scores = {
        name: {"some": scored(*[x] * len(data.outputs["INPUT"]))} for name, x in ratings.items()
    }
    baselines = {"good": {"some": scored(2)}, "poor": {"some": scored(0)}}
    some, absolute, _ = agreement.meta_evaluate(
        {name: (people, scores) for name, people in data.settings.items()},
        baselines,
        attacks={"sly": {"some": scored(1)}},
    )
    assert some.pearson["SEEDA-S base"] == pytest.approx(1)
    assert absolute.spearman["SEEDA-S +fluent"] == pytest.approx(1)
    assert some.pearson["SEEDA-E base"] < 0.99
    assert 0.6 < some.sentence_accuracy["SEEDA-S base"] < 0.9
    assert some.attack_places == absolute.attack_places == {"sly": 2}
    assert absolute.label == "Absolute ensemble (some only)"


def test_a_tie_goes_to_the_second_system_and_an_unscored_line_is_skipped():
    scores = {"A": scored(1, 0, 0, 0, np.nan), "B": scored(0, 0, 0, 0, 0)}
    verdicts = [True, True, False, False, True, True]
    people = [Preference(line, "A", "B", verdict) for line, verdict in enumerate(verdicts)]
    assert agreement.sentence_accuracy(scores, people) == 3 / 4


def test_a_partial_table_keeps_the_earlier_ones_other_rows():
    earlier = StudyResult(title="", caption="", columns=["a", "c"], rows=[["x", "1"], ["y", "2"]])
    newer = StudyResult(title="", caption="", columns=["a", "b", "c"], rows=[["y", "3", "4"]])
    assert newer.with_other_rows_of(earlier).rows == [["x", NO_FIGURE, "1"], ["y", "3", "4"]]


def test_a_newer_table_replaces_the_shipped_one(tmp_path):
    newer = StudyResult(title="Newer", caption="", columns=["a"], rows=[["1"]])
    newer.write(tmp_path / "seeda.json")
    assert newer in load_results(tmp_path)
    assert len(load_results(tmp_path)) == len(load_results())


def test_the_docs_show_the_shipped_table():
    table = StudyResult.read(FOLDER / "seeda.json")
    assert table.markdown() in (Path(__file__).parents[3] / "docs" / "ranking.md").read_text()
