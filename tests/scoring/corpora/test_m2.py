"""Gold files as they really are, and the figures that they must give."""

from pathlib import Path

import numpy as np
import pytest

from scoring import InputError, Scorer, parse_m2
from scoring.corpora.m2 import with_references

SOURCE = ["She go to to the shop .", "It rain a lot in spring .", "We has two cat at home ."]
OUTPUT = ["She goes to the shop .", "It rain a lot in the spring .", "We have two cat at home ."]
REFERENCE = ["She goes to the shop .", "It rains a lot in spring .", "We have two cats at home ."]


def edit(span, correction, annotator=0, kind="R:OTHER"):
    return f"A {span}|||{kind}|||{correction}|||REQUIRED|||-NONE-|||{annotator}\n"


def m2(*more, kind="R:OTHER"):
    own = [[("1 2", "goes"), ("3 4", "")], [("1 2", "rains")], [("1 2", "have"), ("3 4", "cats")]]
    return "\n".join(
        f"S {line}\n{''.join(edit(*x, kind=kind) for x in edits)}{extra}"
        for line, edits, extra in zip(SOURCE, own, [*more, "", "", ""], strict=False)
    )


def figures(lines=OUTPUT, source=SOURCE, metrics=("m2", "gleu", "green"), **gold):
    return {name: x.score for name, x in Scorer(metrics).score(source, lines, **gold).items()}


def test_applies_each_annotators_corrections():
    more = edit("0 1", "?", kind="UNK") + edit("-1 -1", "-NONE-", 1, "noop")
    first, *_, last = parse_m2(f"{m2(more)}\nS Fine .\n")
    assert (first.corrected(), first.corrected(1)) == (REFERENCE[0], SOURCE[0])
    assert (len(first.edits()), len(first.corrections())) == (3, 2)
    assert (last.corrected(), last.is_error_free, first.is_error_free) == ("Fine .", True, False)


@pytest.mark.parametrize("bad", ["A 1 2|||R:VERB\n", edit("2 1", "x"), "stray text\n"])
def test_names_the_line_that_is_wrong(bad):
    with pytest.raises(InputError, match="line 4"):
        parse_m2(m2(bad))


@pytest.mark.parametrize(
    ("odd", "note"),
    [
        (edit("1 2", "goes"), "twice"),
        (edit("1 2", "goes", kind="R:VERB:SVA"), "twice"),
        (edit("8 8", "then"), "outside"),
        (edit("6 9", ""), "outside"),
    ],
)
def test_an_edit_written_twice_or_outside_its_sentence_moves_no_figure(odd, note):
    gold = parse_m2(m2(odd))
    assert figures(gold=gold) == figures(gold=parse_m2(m2()))
    [said] = gold.notes
    assert note in said
    assert "line 4" in said


def test_a_systems_edit_outside_its_sentence_is_refused():
    with pytest.raises(InputError, match="line 4 edits tokens 8 to 8"):
        parse_m2(m2(edit("8 8", "then")), strict=True)


def test_a_gold_that_only_marks_errors_is_refused():
    with pytest.raises(InputError, match="holds no corrections"):
        parse_m2(m2(kind="UNK"))


def test_an_annotator_who_marked_few_sentences_is_absent_from_the_others():
    gold = parse_m2(m2(edit("1 2", "goes", 1) + edit("3 4", "", 1)))
    assert [x.annotators for x in gold] == [[0, 1], [0], [0]]
    assert figures(SOURCE, gold=gold) == figures(SOURCE, gold=parse_m2(m2()))
    assert "Annotator 1 marked only 1 of the 3" in gold.notes[0]


def test_annotators_who_share_out_the_file_each_count_for_their_part():
    gold = parse_m2(m2().replace("|||0\n", "|||1\n", 2))
    assert [x.annotators for x in gold] == [[1], [0], [0]]


def test_an_annotator_who_omits_noop_leaves_the_sentence_unchanged():
    gold = parse_m2(m2(edit("1 2", "went", 1), edit("1 2", "rained", 1)))
    assert (gold[2].annotators, gold[2].corrected(1), gold.notes) == ([0, 1], SOURCE[2], [])


@pytest.mark.parametrize(
    "metric", ["gleu", "green", pytest.param("errant", marks=pytest.mark.slow)]
)
def test_an_empty_line_is_a_missing_reference(metric):
    gaps = [REFERENCE[0], " ", ""]
    for lines in (OUTPUT, ["", "", ""]):
        alone = figures(lines, metrics=[metric], references=[REFERENCE])
        assert figures(lines, metrics=[metric], references=[gaps, REFERENCE]) == pytest.approx(
            alone
        )


@pytest.mark.parametrize(
    "metric", ["gleu", "green", pytest.param("errant", marks=pytest.mark.slow)]
)
def test_a_line_with_no_reference_is_not_scored(metric):
    references = [[*REFERENCE[:2], ""]]
    scored = Scorer([metric]).score(SOURCE, OUTPUT, references=references)[metric]
    assert {metric: scored.score} == figures(
        OUTPUT[:2], SOURCE[:2], [metric], references=[REFERENCE[:2]]
    )
    assert np.isnan(scored.per_line).tolist() == [False, False, True]
    assert "not scored: line 3" in with_references(SOURCE, references).notes[-1]


@pytest.mark.slow
def test_conll14s_alternatives_do_not_reward_the_source(corpora, conll14):
    outputs = [conll14.source, corpora.lines("conll14-T5-11B")]
    scorer = Scorer(["gleu", "green"])
    standard, with_alternatives = (
        [
            x.score
            for scores in scorer.score_many(conll14.source, outputs, gold=gold)
            for x in scores.values()
        ]
        for gold in (conll14.gold, parse_m2(corpora.text("conll14-withalt")))
    )
    assert standard == pytest.approx([0.583447, 0.785488, 0.714028, 0.886897], abs=1e-6)
    assert with_alternatives == pytest.approx(standard, abs=0.02)


@pytest.mark.slow
def test_jfleg_devs_m2_is_read(corpora):
    gold = parse_m2(corpora.text("jfleg-dev-m2"))
    assert tuple(x.source for x in gold) == corpora.lines("jfleg-dev-src")
    [note] = gold.notes
    assert "outside its sentence" in note
    assert note.endswith("and 18 more.")


def test_a_path_in_place_of_the_text_is_refused():
    with pytest.raises(InputError, match="read_text"):
        parse_m2(Path("gold.m2"))
