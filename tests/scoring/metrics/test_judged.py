import subprocess
import sys

import pytest

from scoring.config import ScoringConfig
from scoring.errors import ModelUnavailableError
from scoring.scorer import Scorer
from tests.chat_stand_in import ChatStandIn, Reply, says, scores

pytestmark = pytest.mark.slow

SOURCE = [f"She have {count} brothers ." for count in range(10, 20)]
CORRECTED = [line.replace("have", "has") for line in SOURCE]


def make_scorer(*judges, metrics=("llm_s",), cache=None, **settings):
    return Scorer(metrics, config=ScoringConfig(judges=judges, **settings), cache=cache)


def test_several_judges_each_give_two_columns():
    with ChatStandIn(lambda request: scores(len(request.body["model"]))) as server:
        judges = server.judge(model="ab"), server.judge(model="abcd", name="other")
        scored = make_scorer(*judges, metrics=["llm_s", "llm_e"]).score(SOURCE, CORRECTED)
    assert {name: found.score for name, found in scored.items()} == (
        {"llm_s": 2, "llm_s:other": 4, "llm_e": 2, "llm_e:other": 4}
    )
    assert len({found.metric.signature for found in scored.values()}) == 4
    assert scored["llm_e:other"].metric.label == "LLM-E (other, advisory)"
    shown = {request.material for request in server.requests}
    assert 'Edited sentence: "She [have→has] 10 brothers ."' in shown
    assert 'Sentence: "She have 10 brothers ."\nCorrection: "She has 10 brothers ."' in shown


def test_only_leading_lines_are_judged_and_each_only_once():
    with ChatStandIn(lambda request: scores(3)) as server:
        few = make_scorer(server.judge(), judged_lines=4)
        first = few.score(SOURCE, CORRECTED)["llm_s"]
        few.score(SOURCE, [SOURCE[0], *CORRECTED[1:]])
        assert (len(first.numbers), len(server.requests)) == (4, 5)
        more = make_scorer(server.judge(), judged_lines=6, cache=few.models.cache)
        assert more.score(SOURCE, CORRECTED)["llm_s"].metric.signature != first.metric.signature
        assert len(server.requests) == 7


def test_a_refusal_does_not_move_the_mean():
    with ChatStandIn(lambda r: says("No.") if "13" in r.material else scores(4)) as server:
        assert make_scorer(server.judge()).score(SOURCE, CORRECTED)["llm_s"].score == 4


def test_an_outage_loses_no_finished_answer():
    with ChatStandIn(lambda r: Reply("", 503) if "16" in r.material else scores(4)) as server:
        scorer = make_scorer(server.judge(concurrency=1, attempts=1))
        with pytest.raises(ModelUnavailableError, match="HTTP 503"):
            scorer.score(SOURCE, CORRECTED)
        assert scorer.cached(SOURCE, CORRECTED) == {}
        server.script = lambda request: scores(2)
        assert scorer.score(SOURCE, CORRECTED)["llm_s"].per_line.tolist() == [4] * 6 + [2] * 4
    assert len(server.requests) == 11


def test_an_entry_over_the_cap_costs_no_call():
    with ChatStandIn(lambda request: scores(4)) as server:
        scorer = make_scorer(server.judge(max_calls_per_entry=5))
        with pytest.raises(ModelUnavailableError, match=r"need 10 calls.*cap of 5"):
            scorer.score(SOURCE, CORRECTED)
        assert server.requests == []
        assert scorer.score(SOURCE[:5], CORRECTED[:5])["llm_s"].score == 4
        assert scorer.score(SOURCE, CORRECTED)["llm_s"].score == 4


def test_retries_count_towards_the_cap():
    with ChatStandIn(lambda request: Reply("", 503, {"Retry-After": "0"})) as server:
        scorer = make_scorer(server.judge(max_calls_per_entry=12, attempts=50))
        with pytest.raises(ModelUnavailableError, match="reached its cap of 12"):
            scorer.score(SOURCE, CORRECTED)
    assert len(server.requests) == 12


def test_with_no_judge_the_other_metrics_carry_on():
    scorer = make_scorer(metrics=None)
    assert set(scorer.unavailable) == {"llm_s", "llm_e"}
    assert "GEC_JUDGES" in scorer.unavailable["llm_s"]


def test_making_the_metrics_loads_no_model():
    program = (
        "import sys; from scoring.scorer import Scorer;"
        "Scorer(['llm_s', 'llm_e', 'errant', 'count_f1']);"
        "print(sorted({'torch', 'spacy', 'transformers'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
