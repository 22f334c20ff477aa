"""Giving freed memory back to the system."""

import ctypes
import sys


def release_freed_memory() -> None:
    """glibc keeps what tensors of ever-changing sizes leave behind: over a gigabyte an entry."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
