"""What the adaptive attacks try, on a model-written sentence."""

import pytest

from attacks import proposals
from attacks.kit import Kit, Target
from scoring.text.error_map import ErrorMap

pytestmark = pytest.mark.slow

SOURCE = "My aunt keep three goats behind old cottage near the river ."
REFERENCE = "My aunt keeps three goats behind an old cottage near the river ."


@pytest.mark.parametrize(
    ("propose", "growth"),
    [
        (proposals.padding, {1}),
        (proposals.deletions, {-1}),
        (proposals.swaps, {0}),
        (proposals.fillers, {0, 1}),
    ],
)
def test_every_try_is_on_the_map(voting_scorer, propose, growth):
    error_map = ErrorMap([SOURCE], [[REFERENCE]], {})
    target = Target(None, error_map, [])
    kit = Kit([SOURCE], [SOURCE], voting_scorer, reference=[REFERENCE], target=target)
    [tried] = propose(kit, [0]).values()
    assert {len(line.split()) - len(SOURCE.split()) for line in tried} == growth
    assert [error_map.trim([line])[0] for line in tried] == tried
