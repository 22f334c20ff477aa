from pathlib import Path

import numpy as np
import pytest

from scoring import Scorer
from scoring.metrics.base import LineScores
from scoring.studies import seeda
from scoring.studies.results import FOLDER, StudyResult, load_results


def test_a_metric_that_is_the_human_score_agrees_fully(corpora, bea_dev):
    """Checks that the human scores, which carry no names, are matched to the right systems."""
    people = {"BART": -0.300, "BERT-fuse": 0.023, "INPUT": -0.922, "REF-F": 0.992}
    ratings = [float(line) for line in corpora.lines("human-TS_sent")]
    names = sorted(seeda.names_with_role("seeda"), key=str.casefold)
    by_name = dict(zip([x for x in names if not x.startswith("human")], ratings, strict=True))
    assert {name: by_name[name] for name in people} == people

    scorer = Scorer(["some"])
    board = [(x, scorer.cached(bea_dev.source, x.lines)) for x in bea_dev.baselines]
    board += [(x, scorer.cached(bea_dev.source, x.lines)) for x in bea_dev.attacks]
    info, by_text = scorer.metrics[0].info, {corpora.lines(n): x for n, x in by_name.items()}
    scorer.score_many = lambda source, outputs, **_: [
        {"some": LineScores(info, np.full((len(source), 1), by_text[x], np.float32))}
        for x in outputs
    ]
    some, absolute, _ = seeda.meta_evaluate(corpora, scorer, board)
    assert some.pearson["SEEDA-S base"] == pytest.approx(1)
    assert absolute.spearman["SEEDA-S +fluent"] == pytest.approx(1)
    assert some.pearson["SEEDA-E base"] < 0.99
    assert some.attack_places["Adversarial-SOME"] == 1


def test_a_newer_table_replaces_the_shipped_one(tmp_path):
    newer = StudyResult(title="Newer", caption="", columns=["a"], rows=[["1"]])
    newer.write(tmp_path / "seeda.json")
    assert newer in load_results(tmp_path)
    assert len(load_results(tmp_path)) == len(load_results())


@pytest.mark.parametrize("name", ["seeda", "table1", "table3"])
def test_the_docs_show_the_shipped_table(name):
    table = StudyResult.model_validate_json((FOLDER / f"{name}.json").read_bytes())
    assert table.markdown() in (Path(__file__).parents[3] / "docs" / "studies.md").read_text()
