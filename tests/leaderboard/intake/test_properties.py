import contextlib
import gzip
import json
import re
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaderboard.intake import read_source
from scoring.errors import InputError
from scoring.text import respacing
from scoring.text.respacing import respace
from scoring.text.typography import clean
from tests.leaderboard.intake.samples import (
    HYPOTHESES,
    NUMBERED,
    PAIRS,
    SOURCE,
    as_csv,
    as_text,
    as_xlsx,
    as_zip,
    read,
)

pytestmark = pytest.mark.slow
seeded = settings(max_examples=150, derandomize=True, database=None, deadline=None)

FILES = [
    as_text(HYPOTHESES),
    as_text(HYPOTHESES).decode().encode("utf-16"),
    as_csv([("id", "source", "output"), *NUMBERED]),
    as_csv(PAIRS, delimiter="\t"),
    json.dumps({"data": [{"src": s, "pred": h} for s, h in PAIRS]}).encode(),
    as_text(f"S {line}\nA 0 1|||R|||It|||REQUIRED|||-NONE-|||0\n" for line in SOURCE),
    gzip.compress(as_text(HYPOTHESES), mtime=0),
    as_zip({"out.txt": as_text(HYPOTHESES)}),
    as_xlsx(Results=PAIRS),
]
WORDS = ["I", "do", "n't", "can", "not", "s", "t", "e", "g", "Mr", "B", "3", "km", "é", "com"]
MARKS = [*"    .,;:'\"-()%/’“…—`\u200b\u0301"]
sentences = st.lists(st.sampled_from(WORDS + MARKS), max_size=14).map("".join)
tokenised = st.lists(
    st.sampled_from(
        [*WORDS, *'.,:)-"', *["dont", "nt", "cannot", "'s", "n", "D", "ca", "is", "i"]]
    ),
    max_size=6,
).map(" ".join)
syntax = st.lists(st.sampled_from([*'\n\n\r,,;\t""[]{}: 01', "output", "source", "S ", "a b"]))
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "a", *SOURCE[:2]]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["0", "1", "data", "columns", "index", "output", ""]), inner
        )
    ),
    max_leaves=10,
)


@st.composite
def damaged_files(draw):
    content = draw(st.sampled_from(FILES))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(content)))
        content = (
            content[:at] + draw(st.binary(max_size=3)) + content[at + draw(st.integers(0, 3)) :]
        )
    return content


def assert_result_or_refusal(content, source):
    with contextlib.suppress(InputError):
        result = read(content, source)
        assert len(result.lines) == len(source)
        assert all(line == " ".join(line.split()) for line in result.lines)
    with contextlib.suppress(InputError):
        assert read_source(content)


@seeded
@given(damaged_files())
def test_damaged_file_gives_a_result_or_a_refusal(content):
    assert_result_or_refusal(content, SOURCE)


@seeded
@given(
    st.binary() | syntax.map("".join).map(str.encode) | json_values.map(json.dumps).map(str.encode),
    st.integers(1, 3),
)
def test_any_input_gives_a_result_or_a_refusal(content, count):
    assert_result_or_refusal(content, SOURCE[:count])


@seeded
@given(sentences, sentences.map(clean))
def test_retokenising_twice_changes_nothing(line, source):
    once = respace(clean(line), source)
    assert respace(once, source) == once


@seeded
@given(tokenised, tokenised)
def test_the_shortcut_for_simple_tokens_changes_no_line(line, source):
    with mock.patch.object(respacing, "_has_one_spacing", return_value=False):
        the_long_way = respace.__wrapped__(line, source)
    assert respace(line, source) == the_long_way


@seeded
@given(st.dictionaries(st.integers(0, len(SOURCE) - 1), sentences, max_size=2))
def test_intake_of_its_own_output_changes_nothing(endings):
    lines = [line + endings.get(at, "") for at, line in enumerate(HYPOTHESES)]
    first = read(json.dumps(lines).encode())
    again = read(as_text(first.lines))
    assert (again.lines, again.digest) == (first.lines, first.digest)


@seeded
@given(st.sampled_from(PAIRS), st.randoms(use_true_random=False))
def test_spacing_around_punctuation_buys_nothing(pair, rng):
    source, hypothesis = pair
    for line in (source, hypothesis):
        respaced = re.sub(
            r" ?([^\w\s]) ?",
            lambda match: rng.choice(["", " "]) + match[1] + rng.choice(["", " "]),
            line,
        )
        assert respace(respaced, source) == line
