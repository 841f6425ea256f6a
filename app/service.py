"""What one API process holds, and the work that it does in the background."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy.exc import OperationalError

from app.queueing import Broker
from app.serving.catalog import Catalog
from app.serving.traffic import TrafficSaver
from app.settings import Settings
from app.store import Store

REFRESH_SECONDS, SAVE_SECONDS = 1, 5

log = logging.getLogger(__name__)


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.store = settings, Store.open(settings)
        self.catalog = Catalog(self.store, settings)
        self.traffic = TrafficSaver(self.store, settings.max_saved_utterances)
        self.broker = Broker(settings.broker_url) if settings.broker_url else None

    @contextmanager
    def running(self) -> Iterator[None]:
        stopping = threading.Event()
        chores = [(self.catalog.refresh, REFRESH_SECONDS), (self.traffic.save, SAVE_SECONDS)]
        threads = [threading.Thread(target=_repeat, args=(*chore, stopping), daemon=True) for chore in chores]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stopping.set()
            for thread in threads:
                thread.join()
            with suppress(OperationalError):
                self.traffic.save()
            self.store.database.engine.dispose()


def _repeat(chore: Callable[[], None], seconds: float, stopping: threading.Event) -> None:
    failing = False
    while not stopping.is_set():
        try:
            chore()
            failing = False
        except Exception:
            if not failing:
                log.exception("A background task failed, and will be tried again", extra={"task": chore.__qualname__})
            failing = True
        stopping.wait(seconds)
