"""False flags, caught attacks and the evasion curve, written into docs/screening.md."""
