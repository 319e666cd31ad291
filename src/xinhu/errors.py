"""Failures that a user can act on. Each message says what to do."""

CHECK = "Check its permissions and the free space."


class XinhuError(Exception):
    """The base of every error that a surface shows without a traceback."""


class InputError(XinhuError, ValueError):
    """An argument, file or setting that cannot be accepted. Nothing was changed."""


class NotFoundError(XinhuError, KeyError):
    """No memory, workspace or operation has the given id or name."""

    def __str__(self) -> str:
        # KeyError would wrap the sentence in quotes.
        return str(self.args[0])


class StoreError(XinhuError):
    """The database could not be read or written."""


class EncoderError(XinhuError):
    """Text could not be turned into vectors. Recall goes on by words."""


class ServiceError(XinhuError):
    """The service could not be started, stopped or reached."""


class TooOftenError(XinhuError):
    """Asked more often than the stated rate. Nothing was changed."""


def explained(error: XinhuError | OSError) -> str:
    """The system's own errors say what happened, but not what to do."""
    if isinstance(error, XinhuError):
        return str(error)
    return f"{error.filename or 'A file'} cannot be used ({error.strerror or error}). {CHECK}"
