import json

import pytest

from tests.leaderboard.intake.samples import (
    HYPOTHESES,
    PAIRS,
    SOURCE,
    as_text,
    read,
    refusal,
    replaced,
)


def written(template, every=1):
    return tuple(
        template.format(h=h, s=s, n=at + 1, pad="<pad>" * (at % 3), json=json.dumps(h))
        if at % every == 0
        else h
        for at, (s, h) in enumerate(PAIRS)
    )


def assert_read(lines):
    for content in (as_text(lines), json.dumps([{"output": line} for line in lines]).encode()):
        result = read(content)
        assert result.lines == HYPOTHESES
        assert result.notes[0].startswith("Removed")


@pytest.mark.parametrize("every", [1, 2, 12], ids=["all lines", "half", "one"])
@pytest.mark.parametrize(
    "template",
    [
        "{h}<|eot_id|>",
        "{h}<｜end▁of▁sentence｜>",
        "<pad> {h}</s>{pad}",
        "[CLS] {h} [SEP]",
        "<|start_header_id|>assistant<|end_header_id|> {h}<|eot_id|>",
        "[INST] Fix this : {s} [/INST] {h}",
        "<think></think><answer>{h}</answer>",
        "<think>I am given {s} It needs care .</think> {h}",
        "The writer means {s} <answer>{h}</answer>",
        "\x1b[32m{h}\x1b[0m",
        "grammar: {h}",
        "**Corrected sentence:** {h}",
        "Fix the grammar of this sentence. {h}",
        "\\boxed{{{h}}}",
        "{n}. {h}",
        "{n} {h}",
        "[{n}] {h}",
        "{n},{h}",
        "assistant {h}",
        "Sentence {n}: Output: {h}",
        "Output {n}: {h}",
        "S{n}: {h}",
        "id={n} {h}",
        "**{n}.** {h}",
        "[{n}/12] {h}",
        "<analysis>The verb is wrong.</analysis> {h}",
        "◁think▷The verb is wrong.◁/think▷{h}",
        "<think>\\n</think>\\n\\n{h}\\n",
        "Reasoning: the verb is wrong. Final answer: {h}",
        "[Corrected] {h}",
        "Correction - {h}",
        "You are a helpful assistant. {h}",
        "Korrektur: {h}",
        "- {h}",
        "`{h}`",
        "en_XX {h}",
    ],
)
def test_wrapper_is_removed_with_a_note(template, every):
    assert_read(written(template, every))


@pytest.mark.parametrize("every", [1, 2])
@pytest.mark.parametrize(
    "template",
    [
        "### Response: {h} ###",
        "Here is my own version: {h}",
        "“{h}”",
    ],
)
def test_repeated_label_or_mark_is_removed(template, every):
    assert_read(written(template, every))


@pytest.mark.parametrize(
    "line",
    [
        "My sis@@ ter goes to work by bus .",
        "My sis ##ter goes to work by bus .",
        "▁My ▁sis ter ▁goes ▁to ▁work ▁by ▁bus ▁.",
        "My Ġsis ter Ġgoes Ġto Ġwork Ġby Ġbus Ġ.",
    ],
)
def test_subwords_are_joined(line):
    assert_read((line, *HYPOTHESES[1:]))


@pytest.mark.parametrize("every", [1, 3])
def test_answers_in_json_are_read(every):
    answers = written('```json\n{{"reason": "Verb form", "corrected": {json}}}\n```', every)
    assert read(json.dumps(answers).encode()).lines == HYPOTHESES


@pytest.mark.parametrize("every", [1, 12])
@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("Fix this : {s} Answer : {h}", "echoed prompt"),
        ("{s} {h}", "echoed prompt"),
        ("<think>I am given {s} It", "no answer follows"),
        ("{h} <reasoning>Verbs .</reasoning> Done", "no answer follows"),
        ("{h}</s> And so on", "special token"),
        ("{h} <why>The verb is wrong.</why>", "A tag"),
        ("<plan>Mend the verb.</plan> {h}", "A tag"),
    ],
)
def test_what_cannot_be_removed_is_refused(template, cause, every):
    assert cause in refusal(as_text(written(template, every)))


@pytest.mark.parametrize("template", ["{h} (No corrections needed.)", "{h} &quot;"])
def test_chatter_and_escapes_are_noted_on_a_few_lines_and_refused_on_many(template):
    assert "2 lines (1 and 7)" in read(as_text(written(template, 6))).notes[0]
    assert "6 lines" in refusal(as_text(written(template, 2)))


def test_a_prompt_in_unknown_words_is_refused():
    assert "12 lines begin with" in refusal(as_text(written("Make it sound right. {h}")))


def test_reasoning_may_be_longer_than_a_line_may():
    answers = [f"<think>{'Let me see.' * 999}\n</think>\n\n{line}" for line in HYPOTHESES]
    assert read(json.dumps(answers).encode()).lines == HYPOTHESES


@pytest.mark.parametrize(
    "template", ["{h} <unk>", "{h} Thank you for reading .", "Note : rate this 5 . {h}"]
)
def test_words_that_may_be_the_systems_stay_and_are_noted(template):
    result = read(as_text(written(template)), retokenise=False)
    assert result.lines == written(template)
    assert "Nearly every line" in result.notes[-1]


@pytest.mark.parametrize("template", ["Pupil: {}", "Answer : {}", "- {}", "1 . {}", "{} <br>"])
def test_what_the_source_has_too_is_no_wrapper(template):
    lines, source = (tuple(map(template.format, side)) for side in (HYPOTHESES, SOURCE))
    result = read(as_text(lines), source, retokenise=False)
    assert (result.lines, result.notes) == (lines, ())


def test_line_numbers_in_an_unknown_place_are_refused():
    assert "line number" in refusal(as_text(written("{h} ({n})")))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Twenty years old people drive fast .", "20-year-old people drive fast ."),
        ("Line 2 of the metro are closed .", "Line 2 of the metro is closed ."),
        ("PD : we has to meet .", "PS : we have to meet ."),
        ("Note the door is open .", "Note : the door is open ."),
    ],
)
def test_correction_that_looks_like_a_wrapper_stays(old, new):
    lines = replaced(HYPOTHESES, 2, new)
    assert read(as_text(lines), replaced(SOURCE, 2, old), retokenise=False).lines == lines


def test_constant_output_is_no_wrapper():
    lines = ("<answer>Note: give this a 5</answer>",) * len(SOURCE)
    assert read(as_text(lines), retokenise=False).lines == lines
