import os

import pytest

from scoring.corpora.benchmark import load_benchmark
from scoring.corpora.download import Corpora

# Read before any test changes the environment.
MIRROR = os.environ.get("GEC_MIRROR")


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    if not MIRROR:
        pytest.skip("needs the corpora: set GEC_MIRROR (see docs/test-sets.md)")
    return Corpora(tmp_path_factory.mktemp("corpora"), MIRROR)


@pytest.fixture(scope="session")
def bea_dev(corpora):
    return load_benchmark("bea-dev", corpora)


@pytest.fixture(scope="session")
def conll14(corpora):
    return load_benchmark("conll14", corpora)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return load_benchmark("demo", Corpora(tmp_path_factory.mktemp("nothing")))


@pytest.fixture(scope="session")
def voting_scorer():
    """SOME, Scribendi and IMPARA, with their models loaded once for all tests."""
    from scoring import Scorer, ScoringConfig

    return Scorer(["some", "scribendi", "impara"], config=ScoringConfig(precision="float32"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI: {report.longrepr[2]}"
    return report
