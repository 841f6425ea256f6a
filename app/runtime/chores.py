"""Work that is repeated in the background, and outlasts its own failures."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Chore = tuple[Callable[[], object], float]
"""A function, and the seconds between its calls."""
RETRY_SECONDS = 1

log = logging.getLogger(__name__)


@contextmanager
def repeating(*chores: Chore, wait_seconds: float | None = None) -> Iterator[None]:
    """Each has a thread, so that a slow or failing one holds up no other. On the way out, calls under way may end."""
    stopping = threading.Event()
    threads = [threading.Thread(target=repeat, args=(*chore, stopping), daemon=True) for chore in chores]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join(wait_seconds)


def repeat(chore: Callable[[], object], seconds: float, stopping: threading.Event) -> None:
    failing = False
    while not stopping.is_set():
        try:
            chore()
            failing = False
        except Exception:
            if not failing:
                log.exception("A background task failed, and will be tried again", extra={"task": chore.__qualname__})
            failing = True
        stopping.wait(max(seconds, RETRY_SECONDS) if failing else seconds)
