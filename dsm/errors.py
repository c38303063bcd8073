"""Errors that a user can mend. Each message gives the failure, its cause and the remedy."""


class DsmError(ValueError):
    """Bad input or an impossible request. The command line prints it without a traceback."""


class UnknownWordError(DsmError, KeyError):
    """A word that a space has no row for."""

    # KeyError would put the whole message in quotes.
    __str__ = DsmError.__str__
