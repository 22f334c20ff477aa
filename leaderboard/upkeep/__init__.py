"""Backing up, restoring and diagnosing a board."""
