"""Screening: pure functions from an entry's lines and scores to findings."""
