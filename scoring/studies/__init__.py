"""Experiments that check the metrics against papers and people."""
