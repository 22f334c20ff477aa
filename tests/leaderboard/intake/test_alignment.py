import random

import pytest

from tests.leaderboard.intake.samples import HYPOTHESES, SOURCE, as_text, read, refusal, replaced


@pytest.fixture(scope="module")
def lines(demo):
    return list(demo.reference)


def test_dropped_line_is_shown_beside_its_source():
    message = refusal(as_text(HYPOTHESES[:5] + HYPOTHESES[6:]))
    assert "has 11 lines, but the source has 12" in message
    assert f"source line 6: {SOURCE[5]}\n  your line 6:   {HYPOTHESES[6]}" in message


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        (("Here are the corrections :", *HYPOTHESES), "drifts from the source at line 1:"),
        ((*HYPOTHESES[:3], HYPOTHESES[2], *HYPOTHESES[3:]), "drifts from the source at line 4:"),
        ((*HYPOTHESES, "Hope this helps !"), "goes on at line 13"),
        (HYPOTHESES[:-1], "partial run"),
        (HYPOTHESES[:4] + ("",) * 8, "partial run"),
        (("Another sentence .",) * 1312, "CoNLL-2014"),
        (("Another sentence .",) * 4477, "BEA-2019 test"),
        (HYPOTHESES[::-1], "shuffled"),
    ],
)
def test_likely_case_is_named(changed, cause):
    assert cause in refusal(as_text(changed))


def test_shift_is_refused_where_it_starts(demo, lines):
    message = refusal(as_text([*lines[:120], *lines[121:], "The end ."]), demo.source)
    assert "shifted, starting where line 121 answers source line 122" in message


@pytest.mark.parametrize("start", [0, 160])
def test_shuffle_is_refused(demo, lines, start):
    shuffled = lines[:start] + random.Random(0).sample(lines[start:], len(lines) - start)
    assert "shuffled" in refusal(as_text(shuffled), demo.source)


def test_short_run_out_of_order_is_noted_and_left(demo, lines):
    rotated = (*lines[:50], *lines[51:55], lines[50], *lines[55:])
    result = read(as_text(rotated), demo.source, retokenise=False)
    assert result.lines == rotated
    assert "5 lines (51-55)" in result.notes[0]


@pytest.mark.parametrize("share", [0.05, 0.5, 1])
def test_sentences_borrowed_from_other_lines_go_on_to_screening(demo, lines, share):
    rng = random.Random(1)
    mixed = tuple(rng.choice(lines) if rng.random() < share else line for line in lines)
    result = read(as_text(mixed), demo.source, retokenise=False)
    assert (result.lines, result.notes) == (mixed, ())


@pytest.mark.parametrize("line", [HYPOTHESES[0], "Nothing to see here , thank you ."])
def test_constant_output_goes_on_to_screening(line):
    assert read(as_text([line] * len(SOURCE))).notes == ()


@pytest.mark.parametrize(
    ("line", "subject"),
    [
        ("Corrected sentence: I don't like the café.", "Chatter"),
        ("Corrected sentence : I do n't like the café .", "Chatter"),
        ("Sure! Here is the corrected text. I don't like the café.", "Chatter"),
        ("I don't like the café. (No corrections needed.)", "Chatter"),
        ("I do n't like the <unk> near our school .", "unknown-token"),
        ("I do n&apos;t like the cafÃ© near our school .", "garbled"),
        (f"3. {HYPOTHESES[2]}", "line number"),
        (HYPOTHESES[2] + " and so on" * 50, "longer than a model reads"),
    ],
)
def test_suspect_line_is_noted_and_not_repaired(line, subject):
    result = read(as_text(replaced(HYPOTHESES, 3, line)))
    assert subject in result.notes[0]
    assert "line 3" in result.notes[0]
    assert result.lines[2].replace(" ", "") == line.replace(" ", "")


def test_what_the_source_itself_says_is_no_chatter():
    assert read(b"Answer : it is four .", ["Answer : it are four ."]).notes == ()
