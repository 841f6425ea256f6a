"""Refusals, each with a message that names the cause and the remedy. The API maps them to HTTP once."""


class RefusalError(Exception):
    pass


class NotFoundError(RefusalError):
    pass


class ConflictError(RefusalError):
    """The request is sound, but not while things are as they are."""


class InvalidError(RefusalError):
    pass


class StaleError(RefusalError):
    """The client acted on a revision that has since changed."""


class OverloadedError(RefusalError):
    pass


class DamagedError(RefusalError):
    """Stored files are missing, or are not what was written."""
