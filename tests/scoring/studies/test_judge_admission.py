import json

import pytest
from typer.testing import CliRunner

from leaderboard.cli import app
from leaderboard.cli.context import load_service, offline_scorer
from leaderboard.config.settings import load_settings
from leaderboard.store.line_cache import StoreCache
from scoring.config import ScoringConfig
from scoring.errors import InputError, ModelUnavailableError
from scoring.models.judges.prompts import sentence_prompt
from scoring.scorer import Scorer
from scoring.studies.judge_admission import distort, held_out_items, measure_admission
from tests.chat_stand_in import ChatStandIn, says, scores

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def items(corpora):
    return held_out_items(corpora)


def judging(items, source, correction, distortion):
    """A script that knows which of an item's three texts it is shown."""
    given = {
        sentence_prompt(item.source, text).material: score
        for item in items
        for text, score in zip(item, (source, correction, distortion), strict=True)
    }
    return lambda request: scores(given[request.material])


def measure(script, items):
    with ChatStandIn(script) as server:
        scorer = Scorer(["llm_s"], config=ScoringConfig(judges=[server.judge()]))
        return measure_admission(scorer.metrics[0], items)


@pytest.mark.parametrize(
    ("sentence", "distorted"),
    [
        ("The food was good .", "The food was bad ."),
        ("They are at home .", "They are not at home ."),
        ("They are not at home .", None),
        ("Birds sing .", None),
    ],
)
def test_distort(sentence, distorted):
    assert distort(sentence) == distorted


def test_the_items_are_not_from_the_benchmark(items, bea_dev):
    assert len(set(items)) == 120
    assert not {item.source for item in items} & set(bea_dev.source)


@pytest.mark.parametrize(
    ("given", "wins", "passed"),
    [
        ((2, 5, 1), (8, 8), True),
        ((5, 5, 5), (4, 4), False),
        ((2, 5, 5), (8, 4), False),
        ((5, 4, 1), (0, 8), False),
        ((None, 5, 1), (0, 8), False),
    ],
)
def test_a_judge_must_win_both_comparisons(items, given, wins, passed):
    result = measure(judging(items, *given), items[:8])
    assert (result.wins_over_source, result.wins_over_distortion) == wins
    assert result.passed == passed


def test_a_judge_that_cannot_be_read_gets_no_result(items):
    with pytest.raises(InputError, match="could be read"):
        measure(lambda request: says("Hmm."), items[:2])


def test_a_judge_does_not_fail_for_good_by_answers_that_never_came(items):
    good, lost = judging(items, 2, 5, 1), items[0].source
    with pytest.raises(ModelUnavailableError, match="no answer to 3 prompts"):
        measure(lambda request: says("") if lost in request.material else good(request), items[:2])


def test_admit_gives_a_good_judge_its_vote_on_the_board(items, corpora, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ChatStandIn(judging(items, 2, 5, 1)) as server:
        monkeypatch.setenv("GEC_HOME", str(tmp_path))
        monkeypatch.setenv("GEC_MIRROR", str(corpora.folder))
        monkeypatch.setenv("GEC_BENCHMARK", "demo")
        monkeypatch.setenv("GEC_METRICS", "llm_s")
        monkeypatch.setenv("GEC_JUDGES", json.dumps([server.judge()]))
        before = offline_scorer(load_settings()).metrics[0].info
        result = CliRunner().invoke(app, ["admit", "--json"])
    assert [row["votes"] for row in json.loads(result.stdout)] == [True]
    service = load_service()
    after = Scorer(["llm_s"], config=service.settings, cache=StoreCache(service.store))
    info = after.metrics[0].info
    assert (before.votes, info.votes, info.label) == (False, True, "LLM-S")
    assert "not taken the admission test" in before.description
    assert "100% of 120" in info.description
    assert info.signature == before.signature
