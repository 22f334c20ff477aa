import pytest

from scoring import Scorer
from scoring.studies import paper
from scoring.studies.results import FOLDER, StudyResult


@pytest.fixture(scope="module")
def rows(bea_dev):
    return paper.reproduce(bea_dev, Scorer(paper.METRICS))


def test_scribendi_is_as_printed(rows):
    assert len(rows) == 14
    for row in rows:
        assert row.scores["scribendi"].score == row.printed["scribendi_abs"]
        relative = row.placing.relative_scores["scribendi"]
        assert relative == pytest.approx(row.printed["scribendi_rel"], abs=0.002)


@pytest.mark.parametrize("metric", paper.METRICS)
def test_a_metric_orders_honest_systems_as_printed_and_falls_to_its_attack(rows, metric):
    assert paper.honest_spearman(rows, metric) >= 0.9
    winner = max(rows, key=lambda row: row.scores[metric].score)
    assert winner.system.name.lower() == f"adversarial-{metric}"


@pytest.mark.parametrize("table", [paper.table1, paper.table3])
def test_the_shipped_tables_are_current(rows, table):
    shipped = StudyResult.model_validate_json((FOLDER / f"{table.__name__}.json").read_bytes())
    assert shipped == table(rows)
