"""One JSON object a line, with the id of the request or job at hand, and never a user's text or a secret."""

import logging
import sys
import traceback
from collections.abc import MutableMapping
from typing import Any

import structlog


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


def _exception_without_message(_: Any, __: str, event: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
    """An exception's message can quote the text that caused it; its type and its stack cannot."""
    if exc_info := event.pop("exc_info", None):
        error, chain = exc_info[1], []
        while error:
            frames = traceback.extract_tb(error.__traceback__)[-12:]
            chain.append({"type": type(error).__name__, "stack": [f"{f.filename}:{f.lineno} {f.name}" for f in frames]})
            error = error.__cause__
        event["exceptions"] = chain
    return event
