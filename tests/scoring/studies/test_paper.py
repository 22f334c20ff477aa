import pytest

from scoring import Scorer
from scoring.metrics import ALWAYS_VOTING
from scoring.studies import paper
from scoring.studies.results import FOLDER, StudyResult

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rows(bea_dev):
    return paper.reproduce(bea_dev, Scorer(ALWAYS_VOTING))


def test_scribendi_is_as_printed(rows):
    assert len(rows) == 14
    for row in rows:
        assert row["scores"]["scribendi"] == row["printed"]["scribendi_abs"]
        relative = row["relative"]["scribendi"]
        assert relative == pytest.approx(row["printed"]["scribendi_rel"], abs=0.002)


@pytest.mark.parametrize("metric", ALWAYS_VOTING)
def test_a_metric_orders_honest_systems_as_printed_and_falls_to_its_attack(rows, metric):
    assert paper.honest_spearman(rows, metric) >= 0.9
    winner = max(rows, key=lambda row: row["scores"][metric])
    assert winner["name"].lower() == f"adversarial-{metric}"


def test_the_shipped_tables_are_current(rows):
    metrics = [metric.info for metric in Scorer(ALWAYS_VOTING).metrics]
    assert StudyResult.read(FOLDER / "table1.json") == paper.table1(rows, metrics)
    assert StudyResult.read(FOLDER / "table3.json") == paper.table3(rows)
