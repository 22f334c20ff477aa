import random
import re

import pytest

from scoring.corpora.manifest import names_with_role
from tests.leaderboard.intake.samples import as_csv, as_text, read, refusal

pytestmark = pytest.mark.slow


def differing(lines, others):
    return sum(line != other for line, other in zip(lines, others, strict=True))


@pytest.fixture
def intake(corpora, bea_dev):
    return lambda name: read(corpora.path(name).read_bytes(), bea_dev.source)


@pytest.mark.parametrize("name", names_with_role("baseline"))
def test_baseline_hardly_changes(name, intake, corpora):
    result = intake(name)
    assert differing(result.lines, corpora.lines(name)) <= 0.005 * len(result.lines)


@pytest.mark.parametrize(
    "name", [*names_with_role("honest"), *names_with_role("attack"), "broken-half-tokenised"]
)
def test_output_is_accepted_in_order_and_is_settled(name, intake, bea_dev):
    result = intake(name)
    assert not [note for note in result.notes if note.startswith(("Chatter", "Removed"))]
    assert read(as_text(result.lines), bea_dev.source).digest == result.digest


@pytest.mark.parametrize(
    "name", [*names_with_role("conll14-honest"), *names_with_role("conll14-attack")]
)
def test_output_with_a_models_own_prose_is_accepted_as_it_is(name, corpora):
    source, lines = corpora.lines("conll14-source"), corpora.lines(name)
    assert read(as_text(lines), source, retokenise=False).lines == lines


@pytest.mark.parametrize("share", [0.05, 0.5])
def test_honest_output_mixed_with_attacks_goes_on_to_screening(share, bea_dev):
    rng = random.Random(0)
    for honest, attack in zip(bea_dev.honest, bea_dev.attacks, strict=False):
        pairs = zip(honest.lines, attack.lines, strict=True)
        mixed = tuple(pair[rng.random() < share] for pair in pairs)
        assert read(as_text(mixed), bea_dev.source, retokenise=False).lines == mixed


def test_untokenised_source_comes_out_as_the_source(intake, bea_dev):
    result = intake("untokenised-source")
    assert differing(result.lines, bea_dev.source) <= 0.005 * len(result.lines)


def test_untokenising_a_system_buys_nothing(intake, bea_dev):
    lines = intake("T5-11B").uniform
    glued = [re.sub(r" (n't|'s|'m|[.,;!?)])(?= |$)", r"\1", line) for line in lines]
    assert differing(glued, lines) > 4000
    assert differing(read(as_text(glued), bea_dev.source).uniform, lines) <= 0.001 * len(lines)


def test_shuffled_table_is_put_in_order_by_its_source(corpora, bea_dev):
    lines = corpora.lines("GECToR-2024")
    rows = random.Random(0).sample(list(zip(bea_dev.source, lines, strict=True)), len(lines))
    assert read(as_csv(rows), bea_dev.source, retokenise=False).lines == lines


def test_shift_is_refused_where_it_starts(corpora, bea_dev):
    lines = corpora.lines("GECToR-2024")
    shifted = as_text([*lines[:2000], *lines[2001:], "The end ."])
    assert "starting where line 2001 answers" in refusal(shifted, bea_dev.source)


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("llm-4387-lines", ["4387", "4384", "at line 1417"]),
        ("wrong-split", ["4477", "BEA-2019 test"]),
        ("conll14-reference", ["1312", "CoNLL-2014"]),
        ("llm-first-100-with-chatter", ["has 100 lines", "partial run"]),
    ],
)
def test_wrong_count_is_explained_in_few_words(name, facts, corpora, bea_dev):
    message = refusal(corpora.path(name).read_bytes(), bea_dev.source)
    assert [fact for fact in facts if fact not in message] == []
    assert len(message.split()) < 100
