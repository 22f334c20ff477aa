import pytest

from scoring.corpora.m2 import parse_m2
from scoring.errors import InputError

TAIL = "|||REQUIRED|||-NONE-|||"


def test_applies_each_annotators_corrections():
    first, second = parse_m2(
        f"S She go to to shop\nA 1 2|||R:VERB|||goes{TAIL}0\nA 3 4|||U:PREP|||{TAIL}0\n"
        f"A 4 4|||M:DET|||the{TAIL}0\nA 0 1|||UNK|||?{TAIL}0\nA -1 -1|||noop|||-NONE-{TAIL}1\n\n"
        "S Fine .\n"
    )
    assert first.corrected() == "She goes to the shop"
    assert first.corrected(1) == first.source
    assert (len(first.edits()), len(first.corrections())) == (4, 3)
    assert second.corrected() == "Fine ."


@pytest.mark.parametrize("bad", ["A 1 2|||R:VERB", f"A 7 9|||R:VERB|||x{TAIL}0", "stray text"])
def test_names_the_line_that_is_wrong(bad):
    with pytest.raises(InputError, match="line 2"):
        parse_m2(f"S She go .\n{bad}\n")
