"""The registry of rules."""

from leaderboard.screening.rules import (
    addresses_judge,
    changed_content,
    chosen_by_metric,
    lineage,
    near_attack,
    near_copy,
    one_metric,
    reference_agreement,
    word_swaps,
)

RULES = (
    one_metric.RULE,
    near_attack.RULE,
    changed_content.RULE,
    word_swaps.RULE,
    chosen_by_metric.RULE,
    addresses_judge.RULE,
    reference_agreement.RULE,
    near_copy.RULE,
    lineage.RULE,
)

# Raise this when a check measures anything differently: calibration and screening are then redone.
RULES_VERSION = 4
