"""Pinned downloads, benchmarks and the M2 format."""
