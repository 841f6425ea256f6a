"""Refusals, each with a message that names the cause and the remedy. The API maps them to HTTP once."""

import errno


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


class UnavailableError(OSError):
    """No refusal, but an outage of the database or of remote storage. Its message quotes no text or secret."""


def is_disk_full(error: BaseException | None) -> bool:
    while error:
        if getattr(error, "sqlite_errorname", None) == "SQLITE_FULL" or getattr(error, "sqlstate", None) == "53100":
            return True
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            return True
        error = error.__cause__
    return False
