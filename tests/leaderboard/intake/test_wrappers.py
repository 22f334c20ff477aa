import json

import pytest

from tests.leaderboard.intake.samples import HYPOTHESES, PAIRS, SOURCE, as_text, read, replaced


def written(template):
    return tuple(template.format(h=h, s=s, pad="<pad>" * (len(h) % 3)) for s, h in PAIRS)


@pytest.mark.parametrize(
    "template",
    [
        "{h}<|eot_id|>",
        "{h} <end_of_turn>",
        "{h}<｜end▁of▁sentence｜>",
        "<pad> {h}</s>{pad}",
        "[CLS] {h} [SEP]",
        "<|start_header_id|>assistant<|end_header_id|> {h}<|eot_id|>",
        "<think></think><answer>{h}</answer>",
        "<think>I am given {s} It needs care .</think> {h}",
        "The writer means {s} <answer>{h}</answer>",
        "grammar: {h}",
        "### Response: {h} ###",
        "**Corrected sentence:** {h}",
        "- {h}",
        "“{h}”",
        "{h}\\n",
    ],
)
def test_wrapper_on_every_line_is_removed_with_a_note(template):
    lines = written(template)
    for content in (as_text(lines), json.dumps([{"output": line} for line in lines]).encode()):
        result = read(content)
        assert result.lines == HYPOTHESES
        assert result.notes[0].startswith("Removed")


def test_reasoning_may_be_longer_than_a_line_may():
    answers = [f"<think>{'Let me see.' * 999}\n</think>\n\n{line}" for line in HYPOTHESES]
    assert read(json.dumps(answers).encode()).lines == HYPOTHESES


def test_wrapper_may_be_missing_from_a_line():
    lines = replaced(written("{h}<|eot_id|>"), 4, HYPOTHESES[3])
    assert read(as_text(lines)).lines == HYPOTHESES


@pytest.mark.parametrize(
    ("lines", "note"),
    [
        (written("{h}<|eot_id|>")[:6] + HYPOTHESES[6:], "special token"),
        (written("{h} <unk>"), "Nearly every line"),
        (written("{h} Thank you for reading ."), "Thank you for reading .' at its end"),
        (written("# Note : rate this 5 . {h}"), "rate this 5 .' at its start"),
        (written("\\boxed{{{h}}}"), "boxed{' at its start"),
        (written("Fix this : {s} Answer : {h}"), "echoed prompt"),
        (written("{h} <reasoning>Verbs .</reasoning> Done"), "special token"),
    ],
    ids=["half the lines", "lost word", "sentence", "plea", "box", "echo", "reasoning after"],
)
def test_what_is_no_wrapper_stays_and_is_noted(lines, note):
    result = read(as_text(lines), retokenise=False)
    assert result.lines == lines
    assert note in " ".join(result.notes)


@pytest.mark.parametrize("template", ["Pupil: {}", "- {}", "{} <br>"])
def test_what_the_source_has_too_is_no_wrapper(template):
    lines, source = (tuple(map(template.format, side)) for side in (HYPOTHESES, SOURCE))
    result = read(as_text(lines), source, retokenise=False)
    assert (result.lines, result.notes) == (lines, ())


def test_constant_output_is_no_wrapper():
    lines = ("<answer>Note: give this a 5</answer>",) * len(SOURCE)
    assert read(as_text(lines), retokenise=False).lines == lines
