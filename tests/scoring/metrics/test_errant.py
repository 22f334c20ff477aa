from importlib.metadata import version

import pytest

from scoring.cache import MemoryCache
from scoring.corpora.m2 import parse_m2
from scoring.counts import OPERATIONS, Counts
from scoring.edits import Edit
from scoring.errors import ModelUnavailableError
from scoring.metrics.errant import by_error_type
from scoring.models import spacy_model
from scoring.scorer import Scorer
from tests.errant_tools import errant_compare, errant_parallel

GOLD = parse_m2(
    "S She have two cat .\n"
    "A 1 2|||R:VERB:SVA|||has|||REQUIRED|||-NONE-|||0\n"
    "A 3 4|||R:NOUN:NUM|||cats|||REQUIRED|||-NONE-|||0\n\n"
    "S The blorp is here .\n"
    "A 1 2|||UNK|||blorp|||REQUIRED|||-NONE-|||0\n"
)
SOURCE = [sentence.source for sentence in GOLD]


@pytest.fixture(scope="module")
def scorer():
    return Scorer(["errant", "count_f1"])


def total_counts(scored):
    return Counts(*(scored.details[outcome] for outcome in Counts._fields))


def lines_of(benchmark, name):
    return next(system.lines for system in benchmark.published if system.name == name)


@pytest.mark.parametrize(("name", "published"), [("T5-11B", 58.6), ("GECToR-2024", 56.3)])
def test_gives_the_published_figure(scorer, bea_dev, name, published):
    scored = scorer.score(bea_dev.source, lines_of(bea_dev, name), gold=bea_dev.gold)
    assert 100 * scored["errant"].score == pytest.approx(published, abs=0.3)


def test_counts_what_errant_compare_counts(corpora, bea_dev, tmp_path):
    sample = slice(None, None, 30)
    source, hypotheses = bea_dev.source[sample], list(lines_of(bea_dev, "T5-11B")[sample])
    hypotheses[:2] = ["", "Something else entirely , with no word in common"]
    gold_m2 = tmp_path / "gold.m2"
    gold_m2.write_text("\n\n".join(corpora.text("bea-dev-reference").strip().split("\n\n")[sample]))
    hypothesis_m2 = errant_parallel(tmp_path, source, hypotheses)

    afresh = Scorer(["errant"], cache=MemoryCache())
    scored = afresh.score(source, hypotheses, gold=bea_dev.gold[sample])["errant"]

    assert (total_counts(scored), scored.by_type()) == errant_compare(hypothesis_m2, gold_m2)
    by_initial = {name[0]: counts for name, counts in scored.by_type(OPERATIONS).items()}
    assert by_initial == errant_compare(hypothesis_m2, gold_m2, tier=1)[1]


def test_precision_recall_and_types(scorer):
    scored = scorer.score(SOURCE, ["She has two cat .", SOURCE[1]], gold=GOLD)["errant"]
    counts = total_counts(scored)
    assert (counts.precision, counts.recall) == (1, 0.5)
    assert scored.score == counts.f05 == pytest.approx(5 / 6)
    assert scored.by_type() == {"VERB:SVA": (1, 0, 0), "NOUN:NUM": (0, 0, 1)}
    assert by_error_type(scored)["NOUN:NUM"].numbers.tolist() == [[0, 0, 1], [0, 0, 0]]
    assert scored.per_line == pytest.approx([5 / 6, 1])
    assert scored.metric.format(scored.score) == "83.3"


def test_chooses_among_annotators_as_errant_compare_does(corpora, tmp_path):
    sample = slice(None, None, 10)
    text = "\n\n".join(corpora.text("conll14-reference").strip().split("\n\n")[sample])
    (tmp_path / "gold.m2").write_text(text)
    gold, hypotheses = parse_m2(text), corpora.lines("conll14-T5-11B")[sample]
    source = [sentence.source for sentence in gold]
    afresh = Scorer(["errant"], cache=MemoryCache())

    scored = afresh.score(source, hypotheses, gold=gold)["errant"]
    edits = afresh.edits(source, hypotheses, gold=gold)

    expected, _ = errant_compare(
        errant_parallel(tmp_path, source, hypotheses), tmp_path / "gold.m2"
    )
    assert total_counts(scored) == expected
    assert {line.annotator for line in edits} == {0, 1}
    assert [len(line.gold) for line in edits] == list(scored.field("tp") + scored.field("fn"))


def test_another_corpus_types_give_way_to_errants(scorer):
    tail = "|||REQUIRED|||-NONE-|||0"
    gold = parse_m2(f"S She have cat .\nA 1 2|||SVA|||has{tail}\nA 2 2|||ArtOrDet|||a{tail}")
    scored = scorer.score(["She have cat ."], ["She has cat ."], gold=gold)["errant"]
    assert scored.by_type() == {"VERB:SVA": (1, 0, 0), "DET": (0, 0, 1)}


def test_plain_references_give_the_edits_that_errant_finds():
    scorer = Scorer(["errant", "m2"])
    given = ["She have two cat ."], ["She had two cat ."]
    references = [["She has two cats ."], ["She had two cats ."]]
    for scored in scorer.score(*given, references=references).values():
        assert total_counts(scored) == (1, 0, 1)
    had, cats = Edit(1, 2, "had"), Edit(3, 4, "cats")
    assert scorer.edits(*given, references=references) == [((had,), (had, cats), 1)]
    beside_gold = scorer.score(*given, gold=GOLD[:1], references=references)
    assert total_counts(beside_gold["errant"]) == (0, 1, 2)


def test_count_f1_is_perfect_for_the_right_number_of_wrong_edits(scorer):
    scored = scorer.score(SOURCE, ["He have two dog .", SOURCE[1]], gold=GOLD)
    assert (scored["count_f1"].score, scored["errant"].score) == (1, 0)
    assert not scored["count_f1"].metric.ranked
    assert not any(found.metric.votes for found in scored.values())


def test_count_f1_adds_up_by_line(scorer):
    scored = scorer.score(SOURCE, ["She has two cat .", "A blorp is here ."], gold=GOLD)
    assert scored["count_f1"].numbers.tolist() == [[1, 0, 1], [0, 1, 0]]
    assert scored["count_f1"].score == 0.5


def test_a_runaway_line_is_one_wrong_edit(scorer):
    scored = scorer.score(SOURCE, [SOURCE[0], " ".join("abcdefghij" * 100)], gold=GOLD)
    assert scored["errant"].by_type()["OTHER"] == (0, 1, 0)


def test_without_spacys_model_the_rest_runs_and_the_cure_is_named(monkeypatch):
    monkeypatch.setattr(spacy_model, "NAME", "a_model_that_is_not_installed")
    scorer = Scorer()
    assert set(scorer.unavailable) == {"errant", "count_f1", "llm_e"}
    assert "llm_s" in [metric.info.id for metric in scorer.metrics]
    with pytest.raises(ModelUnavailableError, match=r"python -m scoring\.install_spacy_model"):
        Scorer(["errant"])


def test_the_signature_names_spacys_version(scorer):
    assert all(f"|spacy:{version('spacy')}" in x.info.signature for x in scorer.metrics)
