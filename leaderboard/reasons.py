"""Wording an error for its reader. An error's notes are for the operator alone."""

import re

from scoring.errors import GecError

_URL_OR_PATH = re.compile(r"""(?:\b\w+://|(?<![\w/])[~.]{0,2}/)[^\s'"]*[^\s'".,:;)]""")


def public_reason(error: Exception) -> str:
    """Without what may name a path or a host, or quote a line: any library's own words."""
    if not isinstance(error, GecError):
        return f"an internal error ({type(error).__name__}); the scorer's log has the details"
    message = str(error).replace(f": {error.__cause__}", ".") if error.__cause__ else str(error)
    return without_addresses(message)


def without_addresses(message: str) -> str:
    """Its first line, with no URL or path."""
    return _URL_OR_PATH.sub("…", message.partition("\n")[0])


def full_reason(error: Exception) -> str:
    return "\n".join([str(error), *getattr(error, "__notes__", ())])
