"""Generators of outputs that game GEC metrics, for testing the screening."""
