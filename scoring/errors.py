"""The errors that callers are expected to catch, and their wording for each kind of reader.

A message names a cause and a cure. An error's notes are for the operator alone.
"""

import re

_URL_OR_PATH = re.compile(r"""(?:\b\w+://|(?<![\w/])[~.]{0,2}/)[^\s'"]*[^\s'".,:;)]""")


class GecError(Exception):
    """A failure whose message is fit to show to a user."""


class InputError(GecError):
    """The caller's file or argument is refused. Sending it again unchanged won't help."""


class DataUnavailableError(GecError):
    """A corpus file could not be had, or is not the pinned one."""


class ModelUnavailableError(GecError):
    """A model could not be loaded or reached. Trying again later may help."""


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
