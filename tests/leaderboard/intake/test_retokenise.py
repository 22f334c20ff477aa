import re

import pytest
import spacy

from leaderboard.intake.tokeniser import tokenise
from tests.leaderboard.intake.samples import HYPOTHESES, as_text, read

SOURCE = "\" I ca n't pay Mr. Li 's well - known shop ( 3,000 euros , or 20% ) \" , she said ..."


def retokenised(line, source):
    return read(line.encode(), [source]).lines[0]


@pytest.mark.parametrize(
    "line",
    [
        "\"I can't pay Mr. Li's well-known shop (3,000 euros, or 20%)\", she said...",
        "“I can’t pay Mr. Li’s well‑known shop (3,000 euros, or 20%)”, she said…",
        "`` I ca n't pay Mr . Li 's well – known shop "
        "( 3 , 000 euros , or 20 % ) '' , she said . . .",
        re.sub(r"[^\w\s]", r" \g<0> ", SOURCE),
        re.sub(r" ?([^\w\s]) ?", r"\1", SOURCE),
        SOURCE.replace("ca n't", "can ' t"),
        SOURCE.replace("'", "´").replace(",", "，").replace('"', "«"),
        SOURCE.replace("shop", "sh\u200bo\xadp\u2060").replace(" said", " \u3164 said\ufe0f"),
        SOURCE.replace("pay", "𝐩𝐚𝐲"),
    ],
)
def test_no_spacing_or_quoting_makes_a_line_differ_from_its_source(line):
    assert retokenised(line, SOURCE) == SOURCE
    assert retokenised(line.replace("she", "he"), SOURCE) == SOURCE.replace("she", "he")


@pytest.mark.parametrize(
    ("source", "line", "expected"),
    [
        ("It is an every day task .", "It is an everyday task.", "It is an everyday task ."),
        ("I run everyday .", "I run every day.", "I run every day ."),
        ("Thanks alot .", "Thanks a lot!", "Thanks a lot !"),
        ("It was late.We left .", "It was late. We left.", "It was late . We left ."),
        ("It was late.We leaved .", "It was late.We left.", "It was late.We left ."),
        ("It was late.we left .", "It was late.We left.", "It was late . We left ."),
        ("A well known man .", "A well-known man.", "A well - known man ."),
        ("I walked 5km .", "I walked 5 km.", "I walked 5 km ."),
        ("It s tail is long .", "Its tail is long.", "Its tail is long ."),
        ("Its late so I go", "It's late;so do I.", "It 's late ; so do I ."),
        ("Wait .", "Wait...", "Wait ..."),
        ("I can not swims .", "I cannot swim.", "I can not swim ."),
        ("I do nt knows .", "I dont know.", "I do nt know ."),
        ("We haven't eat .", "We have n't eaten .", "We haven't eaten ."),
        ("He say “ no ” .", 'He says "no".', "He says “ no ” ."),
        ("He say no .", "He says “no”.", 'He says " no " .'),
        ("It ’s mine .", "It's ours.", "It ’s ours ."),
        ("A long trip .", "A 10-day trip at 9 o'clock.", "A 10-day trip at 9 o'clock ."),
    ],
)
def test_corrections_survive(source, line, expected):
    assert retokenised(line, source) == expected


def test_changed_lines_are_counted_unless_the_file_is_taken_as_it_is():
    lines = (HYPOTHESES[0].replace(" .", "."), HYPOTHESES[1], HYPOTHESES[2].replace(" n't", "n’t"))
    content = as_text(lines + HYPOTHESES[3:])
    assert read(content).lines == HYPOTHESES
    assert read(content).notes[0].startswith("Re-tokenised 2 lines (1 and 3)")
    assert read(content, retokenise=False).lines[:3] == lines


def test_ordinary_prose_is_tokenised_as_spacy_does():
    reference = spacy.blank("en").tokenizer
    for sentence in (
        "Dr. Ng and Mrs. O'Hara won't pay $4.50 (or £1,200), will they?",
        "She said: \"I'd rather not; the boys' mother-in-law cannot come!\"",
        "We're meeting J. K. Smith at 10:30 a.m. in the U.S., e.g. in Ohio...",
        "Write to ann.lee@example.org or see https://example.org/a-b?c=1, and/or call.",
        "It's 5km -- in the 1990s, AT&T's 3rd café was there :)",
    ):
        assert tokenise(sentence) == [token.text for token in reference(sentence)]
