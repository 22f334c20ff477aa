import re

import pytest

from scoring.corpora.manifest import names_with_role
from scoring.text.retokenising import marked_signature, retokenise
from scoring.text.tokeniser import tokenise

SOURCE = "\" I ca n't pay Mr. Li 's well - known shop ( 3,000 euros , or 20% ) \" , she said ..."


def retokenised(line, source):
    return retokenise([source], [line]).uniform[0]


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


LONG_SOURCE = [f"My friend number {n} do n't like tea , but he drink it ." for n in range(300)]
CLEAN = [line.replace("do n't", "does n't").replace("drink", "drinks") for line in LONG_SOURCE]


def untokenise(line):
    return re.sub(r" (n't|'s|[.,;!?])(?= |$)", r"\1", line)


@pytest.mark.parametrize("count", [1, 3, 4, 72, 299])
def test_any_share_of_untokenised_lines_reads_as_the_clean_file(count):
    result = retokenise(LONG_SOURCE, [*map(untokenise, CLEAN[:count]), *CLEAN[count:]])
    assert list(result.lines) == list(result.uniform) == CLEAN
    assert result.retokenised == tuple(range(count))
    assert marked_signature("m2", result.notes, needs_gold=True) == "m2|tok:retokenised"


def test_a_slip_stands_for_metrics_with_references_and_for_no_other():
    lines = [CLEAN[0].replace(" ,", ","), *map(untokenise, CLEAN[1:50]), *CLEAN[50:]]
    result = retokenise(LONG_SOURCE, lines)
    assert (list(result.lines), list(result.uniform)) == ([lines[0], *CLEAN[1:]], CLEAN)

    again = retokenise(LONG_SOURCE, result.lines)
    assert (again.lines, again.uniform, again.retokenised) == (result.lines, result.uniform, ())
    assert marked_signature("m2", again.notes, needs_gold=True) == "m2"
    assert marked_signature("some", again.notes, needs_gold=False) == "some|tok:retokenised"


@pytest.mark.parametrize("habit", [(" n't", "n't"), ("'", "’"), (" ,", ",")])
def test_a_habit_is_no_slip(habit):
    assert list(retokenise(LONG_SOURCE, [x.replace(*habit) for x in CLEAN]).lines) == CLEAN


def test_an_invisible_character_is_no_slip():
    lines = [CLEAN[0].replace("tea", "t\u200bea"), *CLEAN[1:]]
    assert list(retokenise(LONG_SOURCE, lines).lines) == CLEAN


def test_compounds_are_split_as_the_source_and_the_other_lines_split_them():
    source = ["A well-known , long-lived poet .", "We met face to face .", "A part time job ."]
    lines = [source[0], "We met face-to-face.", "A part-time job ."]
    assert retokenise(source, lines).lines[1] == "We met face-to-face ."
    lines[2] = "A part - time job ."
    assert retokenise(source, lines).lines[1] == "We met face - to - face ."


def test_a_source_that_is_not_tokenised_gets_lines_that_are_not():
    source, clean = list(map(untokenise, LONG_SOURCE)), tuple(map(untokenise, CLEAN))
    result = retokenise(source, clean)
    assert (result.lines, result.uniform, result.notes) == (clean, clean, ())
    assert retokenise(source, CLEAN).lines == clean


@pytest.mark.slow
@pytest.mark.parametrize("role", ["conll14-baseline", "conll14-honest", "jfleg-output"])
def test_published_tokenised_outputs_stand(role, corpora):
    source = corpora.lines("jfleg-test-src" if "jfleg" in role else "conll14-source")
    outputs = [corpora.lines(name) for name in names_with_role(role)]
    assert outputs
    assert [retokenise(source, lines).lines for lines in outputs] == outputs


@pytest.mark.slow
def test_ordinary_prose_is_tokenised_as_spacy_does():
    import spacy

    reference = spacy.blank("en").tokenizer
    for sentence in (
        "Dr. Ng and Mrs. O'Hara won't pay $4.50 (or £1,200), will they?",
        "She said: \"I'd rather not; the boys' mother-in-law cannot come!\"",
        "We're meeting J. K. Smith at 10:30 a.m. in the U.S., e.g. in Ohio...",
        "Write to ann.lee@example.org or see https://example.org/a-b?c=1, and/or call.",
        "It's 5km -- in the 1990s, AT&T's 3rd café was there :)",
    ):
        assert tokenise(sentence) == [token.text for token in reference(sentence)]
