import re

import pytest

from scoring.corpora.m2 import M2Sentence
from scoring.edits import Edit
from scoring.models.judges.prompts import quote
from scoring.studies.errorbench.answers import Answer, ListedError, read_answer
from scoring.studies.errorbench.locating import locate, split_sentences
from scoring.studies.errorbench.passages import Condition, Passage

SOURCES = [
    "My Summer Job",
    "I did n't likes the well - known café on St. Mary 's road .",
    'The owner said , " the tea is free " ( it was not ) .',
    "I sold the cakes and the breads .",
]
PASSAGE = Passage(1, tuple(M2Sentence(source, {}) for source in SOURCES))


@pytest.mark.parametrize(
    "text",
    [
        'Errors:\n- Sentence 2: "likes" -> "like"\nTotal: 3\nCorrected: One. Two.',
        '**Errors:**\n1. Sentence 2: “likes” → “like” (not "liked")\n\n**Total errors:** three\n\n'
        '### Corrected passage:\n\n"One. Two."\n\nI hope that this helps!',
        "2: likes => like\r\nCorrected:\r\n"
        'Sentence 1: "One."\r\n\r\nSentence 2: "Two."\r\nTotal: 3',
    ],
)
def test_reads_an_answer_however_it_is_dressed(text):
    assert read_answer(text) == Answer((ListedError(2, "likes", "like"),), 3, "One. Two.")


def test_what_is_not_stated_is_missing():
    assert read_answer("") == read_answer("I found 4 errors.") == Answer(None, None, None)
    assert read_answer("Total: 1\nCorrected: A\nTotal: 2\nCorrected: B") == read_answer("")
    assert read_answer("Total: 0") == Answer((), 0, None)
    assert read_answer(Condition.BLIND.prompt(PASSAGE).instructions) == Answer(None, None, None)


def test_an_answer_of_the_pattern_can_be_read_and_the_cue_does_not_shape_it():
    [pattern] = {condition.prompt(PASSAGE).pattern for condition in Condition}
    error = '- Sentence 2: "likes" -> "like"\n'
    corrected = "".join(f"\nSentence {i}: {quote(x)}" for i, x in enumerate(SOURCES, 1))
    text = f"Errors:\n{error}Total: 7\nCorrected:{corrected}"
    assert re.fullmatch(pattern, text)
    assert read_answer(text) == Answer((ListedError(2, "likes", "like"),), 7, " ".join(SOURCES))
    assert not re.fullmatch(pattern, text.replace(error, error * 13))
    assert not re.fullmatch(pattern, text.rpartition("\n")[0])


def test_escapes_are_undone():
    assert read_answer(r'Corrected: "He said \" \u003c3 \""').corrected == 'He said " <3 "'


def test_undoing_the_tokenisation_is_no_edit():
    as_written = (
        "My Summer Job I didn’t likes the well-known café on St. Mary's road. "
        "The owner said, “the tea is free” (it was not). I sold the cakes and the breads."
    )
    assert split_sentences(as_written, PASSAGE) == SOURCES
    assert split_sentences(" ".join(SOURCES), PASSAGE) == SOURCES


def test_edits_at_a_boundary_go_to_the_right_sentence():
    corrected = f"My Summer Job. Sadly, {SOURCES[1]} {SOURCES[3]}"
    first, second, *rest = split_sentences(corrected, PASSAGE)
    assert first == "My Summer Job ."
    assert second.startswith("Sadly , I did")
    assert " ".join([second, *rest]).endswith(f"road . {SOURCES[3]}")


def test_locates_by_sentence_then_by_the_first_free_place():
    listed = [
        ListedError(4, "the", ""),
        ListedError(4, "the", ""),
        ListedError(None, "didn't likes the", "didn't like the"),
        ListedError(1, "Was not", "Was not free"),
        ListedError(2, "not in the text", "anything"),
        ListedError(2, "", "a"),
    ]
    assert locate(listed, PASSAGE) == [
        (3, Edit(2, 3, "")),
        (3, Edit(5, 6, "")),
        (1, Edit(3, 4, "like")),
        (2, Edit(14, 14, "free")),
        None,
        None,
    ]
