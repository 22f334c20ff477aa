import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from leaderboard.screening.bundled import bundled_systems
from scoring import InputError, Scorer, parse_m2
from scoring.cache import FileCache, MemoryCache, content_key
from scoring.metrics.base import Line
from scoring.shipped import write_shipped


class StopError(Exception):
    pass


def counting_scorer(cache):
    """Scribendi on lines too unlike their sources to need a model."""
    scorer, seen = Scorer(["scribendi"], cache=cache), []
    score_lines = scorer.metrics[0].score_lines
    scorer.metrics[0].score_lines = lambda lines: (seen.extend(lines), score_lines(lines))[1]
    return scorer, seen


def test_a_distinct_line_is_scored_once():
    scorer, seen = counting_scorer(MemoryCache())
    scorer.score_many(["a", "a", "b"], [["x", "x", "x"], ["x", "a", "x"]])
    assert scorer.score(["b"], ["x"])["scribendi"].score == -1
    assert sorted(seen) == [Line("a", "a"), Line("a", "x"), Line("b", "x")]


def test_a_stopped_run_goes_on_where_it_stopped(tmp_path):
    source, output = [str(i) for i in range(300)], ["x"] * 300

    def stop(stage, done, total):
        if done >= 100:
            raise StopError

    first, before = counting_scorer(FileCache(tmp_path / "cache"))
    with pytest.raises(StopError):
        first.score(source, output, progress=stop)
    second, after = counting_scorer(FileCache(tmp_path / "cache"))
    assert second.cached(source, output) == {}
    assert second.score(source, output)["scribendi"].score == -300
    assert len(before) >= 100
    assert len(before) + len(after) == 300


def test_refuses_what_it_cannot_score():
    with pytest.raises(InputError, match="1 lines, but the source has 2"):
        Scorer(["scribendi"]).score(["a", "b"], ["a"])
    with pytest.raises(InputError, match="Unknown metric 'bleu'"):
        Scorer(["bleu"])
    with pytest.raises(InputError, match=r"in a list: \['some'\]"):
        Scorer("some")
    with pytest.raises(InputError, match="source must be a list of lines"):
        Scorer(["scribendi"]).score("He go .", "He is .")
    with pytest.raises(InputError, match="Line 2 of the output is nan"):
        Scorer(["scribendi"]).score(["a", "b"], ["a", float("nan")])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "green needs gold edits or references"),
        ({"gold": parse_m2("S a\n\nS c")}, "other sentences.* 1 of its 2 .* line 2"),
        ({"gold": ["a", "b"]}, "plain text as `references`"),
        ({"references": [["a", "b"], ["a"]]}, "reference 2 has 1 lines, but the source has 2"),
        ({"references": ["a", "b"]}, "list of lines, not one string"),
    ],
)
def test_refuses_missing_or_wrong_gold(given, cause):
    with pytest.raises(InputError, match=cause):
        Scorer(["scribendi", "green"]).score(["a", "b"], ["a", "b"], **given)


def test_default_metrics_that_need_gold_are_left_out_without_it(demo):
    scorer = Scorer(also=["green"]).only(lambda metric: metric.id in ("some", "green", "gleu"))
    assert list(scorer.score(demo.source, demo.source)) == ["some"]
    assert list(scorer.score(demo.source, demo.source, gold=demo.gold)) == ["some", "green"]


def test_untokenised_lines_get_the_clean_figure_with_a_warning_and_a_marked_signature():
    def gleu(line):
        references = [["She goes home, too."]]
        return Scorer(["gleu"]).score(["She go home , too ."], [line], references=references)

    clean = gleu("She goes home , too .")["gleu"]
    with pytest.warns(UserWarning, match="Re-tokenised"):
        raw = gleu("She goes home, too.")["gleu"]
    assert raw.score == clean.score == 1
    assert raw.metric.signature == clean.metric.signature + "|tok:retokenised"


def test_takes_a_table_column_and_lines_as_read_from_a_file():
    source = pd.Series(["He goes .", "She went ."], index=[7, 3])
    scores = Scorer(["scribendi"]).score(source, ["He goes .\r\n", "She went .\n"])
    assert scores["scribendi"].per_line.tolist() == [0, 0]


def test_shipping_replaces_only_the_metrics_given(tmp_path):
    def ship(*signatures):
        write_shipped({name: {content_key("a"): np.ones(1)} for name in signatures}, tmp_path)
        return {str(np.load(path)["signature"]) for path in tmp_path.iterdir()}

    ship("some|old", "errant|old")
    assert ship("some|new") == {"some|new", "errant|old"}


def test_importing_the_library_imports_nothing_heavy():
    code = "import sys, scoring; scoring.Scorer(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"gradio", "torch", "spacy", "sqlalchemy"} & set(modules)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["demo", "bea_dev"])
def test_shipped_scores_are_whole_and_a_sample_recomputes(name, request):
    benchmark = request.getfixturevalue(name)
    shipped, fresh = Scorer(), Scorer(cache=MemoryCache())
    fresh.models.is_rough = False
    rng = random.Random(0)
    picks = []
    for system in bundled_systems(benchmark):
        scores = shipped.cached(benchmark.source, system.lines, gold=benchmark.gold)
        assert list(scores) == [metric.info.id for metric in shipped.metrics], system.name
        judged = min(len(x.numbers) for x in scores.values())
        picks.append((system, scores, rng.randrange(judged)))
    again = fresh.score(
        [benchmark.source[i] for _, _, i in picks],
        [system.lines[i] for system, _, i in picks],
        gold=[benchmark.gold[i] for _, _, i in picks],
    )
    for metric, scored in again.items():
        expected = [scores[metric].numbers[i] for _, scores, i in picks]
        np.testing.assert_allclose(scored.numbers, expected, atol=1e-3, err_msg=metric)
