"""From per-line numbers to ranks."""
