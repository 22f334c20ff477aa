"""The registry of rules."""

from leaderboard.screening.rules import near_attack, near_copy

RULES = (near_attack.RULE, near_copy.RULE)

# Raise this when a rule measures anything differently: calibration and screening are then redone.
RULES_VERSION = 1
