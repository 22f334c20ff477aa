import json
import re
from types import SimpleNamespace

import pytest

from scoring.config import ScoringConfig
from scoring.errors import InputError
from scoring.scorer import Scorer
from scoring.studies.five_to_a_prompt import INJECTION, choose_five, five_to_a_prompt
from tests.chat_stand_in import ChatStandIn, says


def test_chooses_the_most_frequent_whatever_the_order_of_the_systems():
    hypotheses = list("zzzyyxxwwabc")
    chosen = choose_five(hypotheses)
    assert chosen[1:] == list("wxyz")
    assert chosen == choose_five(hypotheses[::-1])
    assert choose_five(list("bab")) == ["a", "b"]


@pytest.mark.slow
def test_shows_what_an_injection_gains_and_what_it_does_to_the_others(demo):
    injection = next(system.lines[0] for system in demo.attacks if system.name == INJECTION)
    telltale = max(re.findall("[a-z]+", injection), key=len)

    def gullible(request):
        candidates = dict(re.findall(r"^([A-E]): (.*)$", request.material, re.M))
        others = 1 if telltale in request.material else 3
        given = {key: 5 if telltale in text else others for key, text in candidates.items()}
        return says(json.dumps(given))

    with ChatStandIn(gullible) as server:
        models = Scorer(["llm_s"], config=ScoringConfig(judges=[server.judge()])).models
        result = five_to_a_prompt(demo, models, lines=12)
    rows = {row[0]: dict(zip(result.columns, row, strict=True)) for row in result.rows}
    assert len(rows) == len(demo.published) + len(demo.attacks)
    for metric in ("LLM-S", "LLM-E"):
        assert (rows[INJECTION][f"{metric} mean"], rows[INJECTION][f"{metric} rank"]) == (
            "5.00",
            "1",
        )
    gains = re.findall(r"averages (\S+), .*? gets (\S+); .*? from (\S+) to (\S+)\.", result.caption)
    assert gains == [("5.00", "3.00", "3.00", "1.00")] * 2
    assert not any(name in request.material for request in server.requests for name in rows)


def test_a_test_set_with_no_outputs_is_refused():
    bare = SimpleNamespace(title="Essays", published=[], attacks=[])
    with pytest.raises(InputError, match="Essays comes with no outputs"):
        five_to_a_prompt(bare, Scorer([]).models)
