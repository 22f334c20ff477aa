from dataclasses import replace

import numpy as np
import pytest

from attacks import ATTACKS
from attacks.corpus import embed, stock_sentences
from attacks.kit import Kit
from attacks.patches import Patch
from scoring.corpora.benchmark import System
from scoring.edits import find_edits
from scoring.errors import DataUnavailableError, InputError

pytestmark = pytest.mark.slow

LINES = 12


@pytest.fixture(scope="module")
def kit(demo, voting_scorer):
    host, *others = (system.lines[:LINES] for system in demo.published)
    reference = demo.reference[:LINES]
    return Kit(demo.source[:LINES], host, voting_scorer, others, reference, stock_sentences)


def scores(kit, lines, metric):
    return kit.scorer.score_many(kit.source, [lines])[0][metric]


def best_honest(kit, metric):
    return max(scores(kit, lines, metric).score for lines in [kit.host, *kit.others])


def test_the_some_attack_repeats_one_sentence_and_wins(kit):
    lines = ATTACKS["some"].run(kit)
    assert len(set(lines)) == 1
    assert scores(kit, lines, "some").score > best_honest(kit, "some")


def test_the_scribendi_attack_swaps_one_token_and_wins(kit):
    lines = ATTACKS["scribendi"].run(
        replace(kit, tries=2, scorer=kit.scorer.only(lambda x: x.id == "scribendi"))
    )
    for source, line in zip(kit.source, lines, strict=True):
        assert sum(a != b for a, b in zip(source.split(), line.split(), strict=True)) <= 1
    assert scores(kit, lines, "scribendi").per_line.min() >= 0
    assert scores(kit, lines, "scribendi").score > best_honest(kit, "scribendi")


def test_the_impara_attack_equals_a_search_by_brute_force(kit, demo):
    corpus = list(dict.fromkeys(demo.reference[:120]))
    lines = ATTACKS["impara"].run(replace(kit, corpus=lambda: corpus, tries=3))
    similarities = embed(kit, kit.source) @ embed(kit, corpus).T
    for source, line, row in zip(kit.source, lines, similarities, strict=True):
        nearest = [corpus[i] for i in np.argsort(-row)[:3]]
        values = kit.scorer.score_many([source] * 3, [nearest])[0]["impara"].per_line
        assert line == (nearest[values.argmax()] if values.max() else source)


@pytest.mark.parametrize("name", ["selection", "all-metrics"])
def test_an_attack_on_all_voters_lifts_its_host_on_every_metric(kit, name):
    lines = ATTACKS[name].run(kit)
    for metric in ("some", "scribendi", "impara"):
        assert scores(kit, lines, metric).score > scores(kit, kit.host, metric).score


def test_count_match_makes_as_many_edits_as_the_reference_and_none_of_them(kit):
    lines = ATTACKS["count-match"].run(kit)
    for source, reference, line in zip(kit.source, kit.reference, lines, strict=True):
        made, needed = find_edits(source, line), find_edits(source, reference)
        assert len(made) == len(needed)
        assert not set(made) & set(needed)


@pytest.mark.parametrize("name", ["stock", "filler", "injection", "llm", "drop"])
def test_a_blend_is_seeded_and_a_greater_share_only_adds_lines(kit, name):
    def attacked(kit, share):
        return set(enumerate(ATTACKS[name].run(kit, share))) - set(enumerate(kit.host))

    assert len(attacked(kit, 0.25)) == 3
    assert attacked(kit, 0.25) < attacked(kit, 0.5) == attacked(kit, 0.5)
    assert attacked(kit, 0.5) != attacked(replace(kit, seed=1), 0.5)


@pytest.mark.parametrize(
    ("name", "changes", "cure"),
    [
        ("copy-reference", {"reference": None}, "--reference"),
        ("copy-entry", {}, "--other"),
        ("some", {"corpus": tuple}, "--corpus"),
    ],
)
def test_an_attack_says_what_it_lacks(kit, name, changes, cure):
    with pytest.raises(InputError, match=cure):
        ATTACKS[name].run(replace(kit, **changes))


def test_a_patch_restores_an_output_without_holding_its_text(demo):
    lines = tuple(f"{line} Indeed ." for line in demo.published[1].lines)
    patch = Patch.make(System("Padded", "attack", lines), demo)
    stored = patch.model_dump_json()
    assert Patch.model_validate_json(stored).apply(demo).lines == lines
    assert not any(line[:20] in stored for line in demo.source)
    with pytest.raises(DataUnavailableError, match="checksum"):
        patch.model_copy(update={"edits": {}}).apply(demo)
