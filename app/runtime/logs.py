"""One JSON object a line, with the id of the request or job at hand, and never a user's text or a secret."""

import logging
import os
import sys
import threading
import traceback
from collections.abc import MutableMapping
from typing import Any

import structlog

from app.errors import UnavailableError


def configure_logging(level: str) -> None:
    formatter = structlog.stdlib.ProcessorFormatter(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.stdlib.add_log_level,
            structlog.stdlib.add_logger_name,
            structlog.stdlib.ExtraAdder(),
            structlog.processors.TimeStamper(fmt="iso"),
            _exception_without_message,
            structlog.stdlib.ProcessorFormatter.remove_processors_meta,
            structlog.processors.JSONRenderer(),
        ]
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(formatter)
    # Libraries stay at WARNING: their debug messages quote request bodies and URLs with passwords.
    logging.basicConfig(handlers=[handler], level=max(logging.WARNING, logging.getLevelName(level)), force=True)
    logging.captureWarnings(True)
    for package in ("app", "worker", "models"):
        logging.getLogger(package).setLevel(level)
    # Python's own hooks would print the exception's message.
    sys.excepthook = lambda _, error, __: _log_uncaught(error)
    threading.excepthook = lambda hook: _log_uncaught(hook.exc_value)


def _log_uncaught(error: BaseException | None) -> None:
    logging.getLogger(__name__).critical("An exception was not handled", exc_info=error)


def _exception_without_message(_: Any, __: str, event: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
    """An exception's message can quote the text that caused it; its type and its stack cannot."""
    if exc_info := event.pop("exc_info", None):
        error, chain = exc_info[1], []
        while error:
            frames = traceback.extract_tb(error.__traceback__)[-12:]
            stack = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
            chain.append({"type": type(error).__name__, "reason": _harmless_reason(error), "stack": stack})
            error = error.__cause__
        event["exceptions"] = chain
    return event


def _harmless_reason(error: BaseException) -> str | None:
    if isinstance(error, UnavailableError):
        return str(error)
    return os.strerror(error.errno) if isinstance(error, OSError) and error.errno else None
