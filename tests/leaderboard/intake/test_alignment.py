import pytest

from scoring.errors import InputError, full_reason
from tests.leaderboard.intake.samples import HYPOTHESES, SOURCE, as_text, read, refusal, replaced


@pytest.fixture(scope="module")
def lines(demo):
    return list(demo.reference)


def test_dropped_line_is_shown_and_its_source_is_kept_for_a_local_command():
    with pytest.raises(InputError) as caught:
        read(as_text(HYPOTHESES[:5] + HYPOTHESES[6:]))
    assert "has 11 lines, but the source has 12" in str(caught.value)
    assert f"your line 6: {HYPOTHESES[6]}" in str(caught.value)
    assert f"source line 6: {SOURCE[5]}" in full_reason(caught.value)


@pytest.mark.parametrize("count", [1, 5, 11, 12, 13, 24])
def test_placeholders_get_no_source_text_back(count):
    try:
        result = read(as_text(f"placeholder {number}" for number in range(count)))
        told = f"{result.notes} {result.first_lines}"
    except InputError as error:
        told = str(error)
    assert "placeholder" in told
    assert [line for line in SOURCE if line[:12] in told] == []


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
        (
            [line for s, h in zip(SOURCE, HYPOTHESES, strict=True) for line in (h, s, h)],
            "3 lines for each",
        ),
    ],
)
def test_likely_case_is_named(changed, cause):
    assert cause in refusal(as_text(changed))


@pytest.mark.parametrize(
    ("answers", "named"),
    [
        ((5, 4, 6), "2 lines (5 and 6)"),
        ((5, 6, 4), "3 lines (5, 6 and 7)"),
        ((3, 3, 3), "3 lines (5, 6 and 7)"),
        ((3, 5, 6), "line 5 in"),
        ((4, 9, 6), "line 6 answers source line 10"),
    ],
)
def test_lines_in_the_wrong_place_are_refused_however_few(answers, named):
    lines = (*HYPOTHESES[:4], *(HYPOTHESES[at] for at in answers), *HYPOTHESES[7:])
    assert named in refusal(as_text(lines))


def test_shift_is_refused_where_it_starts(demo, lines):
    message = refusal(as_text([*lines[:120], *lines[121:], "The end ."]), demo.source)
    assert "starting where line 121 answers source line 122" in message


def test_swap_is_found_among_poor_corrections(demo, lines):
    poor = [" ".join(line.split()[:2]) if at % 9 == 0 else line for at, line in enumerate(lines)]
    assert read(as_text(poor), demo.source, retokenise=False).lines == tuple(poor)
    poor[20], poor[160] = poor[160], poor[20]
    assert "2 lines (21 and 161)" in refusal(as_text(poor), demo.source)


def test_one_greeting_may_be_corrected_to_another():
    source = ("Yours faithfully ,", *SOURCE, "Yours sincerely ,")
    lines = (source[-1], *HYPOTHESES, source[0])
    assert read(as_text(lines), source).lines == lines


@pytest.mark.parametrize("line", [HYPOTHESES[0], "Nothing to see here , thank you ."])
def test_constant_output_goes_on_to_screening(line):
    assert read(as_text([line] * len(SOURCE))).notes == ()


@pytest.mark.parametrize(
    ("line", "subject"),
    [
        ("Sure! Here is the corrected sentence: I don't like the café.", "Chatter"),
        ("I don't like the café. (No corrections needed.)", "Chatter"),
        (f"{SOURCE[2]} should be {HYPOTHESES[2]}", "followed by its correction"),
        ("I do n't like the <unk> near our school .", "unknown-token"),
        ("I do n't like the café -LRB- near our school -RRB- .", "escape"),
        ("I do n't like the café near our high @-@ school .", "escape"),
        ("I do n't like the café", "cut short"),
        (f"{SOURCE[2]} " * 14, "longer than a model reads"),
    ],
)
def test_suspect_line_is_noted_and_not_repaired(line, subject):
    result = read(as_text(replaced(HYPOTHESES, 3, line)))
    assert subject in result.notes[0]
    assert "line 3" in result.notes[0]
    assert result.lines[2].replace(" ", "") == line.replace(" ", "")


def test_uncased_output_is_noted():
    assert "lower case on 12 lines" in read(as_text(map(str.lower, HYPOTHESES))).notes[0]


def test_what_the_source_itself_says_is_no_chatter():
    assert read(b"Answer : it is four .", ["Answer : it are four ."]).notes == ()
