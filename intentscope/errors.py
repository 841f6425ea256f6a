"""What the client raises. A message from the service names the cause and the remedy."""


class IntentscopeError(Exception):
    pass


class InvalidError(IntentscopeError, ValueError):
    """The data or an option was refused."""


class NotFoundError(IntentscopeError, LookupError):
    pass


class ConflictError(IntentscopeError):
    """The request is sound, but not while things are as they are."""


class StaleError(ConflictError):
    """Someone else has edited the model, or labeled the row, since it was read."""


class AccessError(IntentscopeError):
    """The API key is missing, wrong, or may only classify."""


class UnavailableError(IntentscopeError):
    """The service did not start, did not answer, or failed."""


class JobError(IntentscopeError):
    """A job failed, or was cancelled."""
