"""The registry of rules."""

from leaderboard.screening.rules import (
    added_content,
    addresses_judge,
    asides,
    count_without_span,
    dropped_content,
    few_losses,
    lone_edits,
    lone_words,
    meaning_changed,
    near_attack,
    near_copy,
    one_metric,
    picks_winners,
    reference_agreement,
    unrated,
    unrelated,
)

RULES = (
    one_metric.RULE,
    near_attack.RULE,
    unrelated.RULE,
    added_content.RULE,
    dropped_content.RULE,
    lone_edits.RULE,
    lone_words.RULE,
    meaning_changed.RULE,
    few_losses.RULE,
    picks_winners.RULE,
    addresses_judge.RULE,
    asides.RULE,
    unrated.RULE,
    count_without_span.RULE,
    reference_agreement.RULE,
    near_copy.RULE,
)

# Raise this when a rule measures anything differently: calibration and screening are then redone.
RULES_VERSION = 1
