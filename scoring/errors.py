"""The errors that callers are expected to catch. Each message names a cause and a cure."""


class GecError(Exception):
    """A failure whose message is fit to show to a user."""


class InputError(GecError):
    """The caller's file or argument is refused. Sending it again unchanged won't help."""


class DataUnavailableError(GecError):
    """A corpus file could not be had, or is not the pinned one."""


class ModelUnavailableError(GecError):
    """A model could not be loaded or reached. Trying again later may help."""
