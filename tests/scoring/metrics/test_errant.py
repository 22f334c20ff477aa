import pickle
import subprocess
import sys

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.cache import MemoryCache
from scoring.corpora.benchmark import load_benchmark
from scoring.corpora.m2 import format_m2, parse_m2
from scoring.counts import ERROR_TYPES, FULL_TYPES, OPERATIONS, OUTCOMES, Counts
from scoring.edits import Edit
from scoring.errors import InputError
from scoring.models import spacy_model
from scoring.models.annotator import Annotator
from scoring.scorer import Scorer
from tests.errant_tools import errant_compare, errant_parallel

pytestmark = pytest.mark.slow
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


@pytest.fixture(scope="module")
def official(corpora, tmp_path_factory):
    """A sample of a gold file and of an output, with the M2 that `errant_parallel` writes."""

    def sample(gold_name, output_name, step):
        folder = tmp_path_factory.mktemp("errant")
        text = "\n\n".join(corpora.text(gold_name).strip().split("\n\n")[::step])
        (folder / "gold.m2").write_text(text)
        gold, lines = parse_m2(text), list(corpora.lines(output_name)[::step])
        lines[:2] = ["", "Something else entirely , with no word in common"]
        source = [sentence.source for sentence in gold]
        return source, lines, gold, (errant_parallel(folder, source, lines), folder / "gold.m2")

    return {
        "bea-dev": sample("bea-dev-reference", "llm-teacher-rubric", 30),
        "conll14-10": sample("conll14-ten-references", "conll14-T5-11B", 13),
    }


@pytest.mark.parametrize(
    ("metric", "flags"), [("errant", ""), ("errant-ds", "-ds"), ("errant-dt-f2", "-dt -b 2")]
)
def test_every_table_is_errant_compares(official, metric, flags):
    source, lines, gold, files = official["bea-dev"]
    scored = Scorer([metric], cache=MemoryCache()).score(source, lines, gold=gold)[metric]
    for tier, groups in enumerate([OPERATIONS, ERROR_TYPES, FULL_TYPES], start=1):
        table = {x[0] if x in OPERATIONS else x: y for x, y in scored.by_type(groups).items()}
        assert (total_counts(scored), table) == errant_compare(*files, tier, *flags.split())
    assert ("UNK" in table) == bool(flags)


def test_chooses_among_annotators_as_errant_compare_does(official):
    source, lines, gold, files = official["conll14-10"]
    betas = {"errant": 0.5, "errant-f1": 1, "errant-f2.5": 2.5}
    scores = Scorer([*betas, "errant-ds"], cache=MemoryCache()).score(source, lines, gold=gold)
    for metric, beta in betas.items():
        expected = Counts(*errant_compare(*files, 2, "-b", beta)[0])
        assert (total_counts(scores[metric]), scores[metric].score) == (expected, expected.f(beta))
    assert total_counts(scores["errant-ds"]) == errant_compare(*files, 2, "-ds")[0]
    assert len({total_counts(x) for x in scores.values()}) == len(scores)


@pytest.mark.parametrize("name", ["bea-dev", "conll14-10"])
def test_the_listed_edits_are_errant_parallels_and_add_up(scorer, official, name):
    source, lines, gold, (written, _) = official[name]
    edits = scorer.edits(source, lines, gold=gold)
    scored = scorer.score(source, lines, gold=gold)["errant"]
    assert format_m2(source, [line.proposed for line in edits]) == written.read_text()
    assert [len(line.gold) for line in edits] == list(scored.field("tp") + scored.field("fn"))
    listed = [(edit.error_type, outcome) for line in edits for outcome, edit in line.outcomes]
    assert scored.by_type(FULL_TYPES) == {
        name: tuple(listed.count((name, outcome)) for outcome in OUTCOMES) for name, _ in listed
    }


def test_ten_annotators_give_errant_compares_counts(scorer, corpora):
    ten = load_benchmark("conll14-10", corpora)
    scored = scorer.score(ten.source, corpora.lines("conll14-T5-11B"), gold=ten.gold)
    assert total_counts(scored["errant"]) == (1894, 488, 1353)


@pytest.mark.parametrize("deletion", ["-NONE-", "", "-NONE-||very"])
def test_a_deletion_is_hit_only_where_errant_compare_hits_it(scorer, tmp_path, deletion):
    text = f"S It is more better .\nA 2 3|||U:ADV|||{deletion}|||REQUIRED|||-NONE-|||0\n"
    (tmp_path / "gold.m2").write_text(text)
    lines = ["It is more better ."], ["It is better ."]
    expected, _ = errant_compare(errant_parallel(tmp_path, *lines), tmp_path / "gold.m2")
    assert total_counts(scorer.score(*lines, gold=parse_m2(text))["errant"]) == expected


@pytest.fixture(scope="module")
def annotators():
    import errant

    return Annotator(), errant.load("en", spacy.load(spacy_model.locate(), disable=["ner"]))


words = "There there is are let 's a A the cat cats not gon na , . to ai n't"
sentences = st.lists(st.sampled_from(words.split()), max_size=7).map(" ".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(sentences, sentences, sentences, sentences)
def test_the_short_cuts_move_no_edit_and_no_type(annotators, start, old, new, end):
    ours, theirs = annotators
    pair = tuple(" ".join(f"{start} {middle} {end}".split()) for middle in (old, new))
    expected = theirs.annotate(*map(theirs.parse, pair))
    assert [(x.start, x.end, x.correction, x.error_type) for x in ours.annotate([pair])[0]] == [
        (x.o_start, x.o_end, x.c_str, x.type) for x in expected
    ]


def test_precision_recall_and_types(scorer):
    scored = scorer.score(SOURCE, ["She has two cat .", SOURCE[1]], gold=GOLD)["errant"]
    counts = total_counts(scored)
    assert (counts.precision, counts.recall) == (1, 0.5)
    assert scored.score == counts.f05 == pytest.approx(5 / 6)
    assert scored.by_type() == {"VERB:SVA": (1, 0, 0), "NOUN:NUM": (0, 0, 1)}
    assert scored.of_type("R:NOUN:NUM").numbers.tolist() == [[0, 0, 1], [0, 0, 0]]
    assert scored.per_line == pytest.approx([5 / 6, 1])
    assert scored.by_type("R:VERB:SVA") == {"R:VERB:SVA": (1, 0, 0)}
    for wrong in ("SVA", "M:VERB:SVA", "det"):
        with pytest.raises(InputError, match=f"no counts for '{wrong}'"):
            scored.by_type([wrong])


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


@pytest.mark.parametrize("metric", ["errant-f0", "errant-cs-f", "errant-f-1"])
def test_an_id_that_is_no_variant_is_refused(metric):
    with pytest.raises(InputError, match=r"Unknown metric.*errant-ds"):
        Scorer([metric])


def test_reference_based_metrics_import_nothing_heavy_and_print_nothing():
    program = """if True:
        import sys, scoring
        scorer = scoring.Scorer(["errant", "m2", "gleu", "green"])
        scores = scorer.score(["It rain ."], ["It rains ."], references=[["It rains ."]])
        assert scores["errant"].details["tp"] == 1
        assert not {"torch", "transformers", "gradio"} & set(sys.modules)
        import torch"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_scorer_that_has_run_can_go_to_another_process(scorer):
    scorer.edits(SOURCE, ["She has two cat .", SOURCE[1]], gold=GOLD)
    [first, _] = pickle.loads(pickle.dumps(scorer)).edits(SOURCE, SOURCE, gold=GOLD)
    assert len(first.gold) == 2
