"""What one API process holds, and the work that it does in the background."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from threadpoolctl import threadpool_limits

from app.errors import UnavailableError
from app.runtime.chores import repeating
from app.runtime.queueing import Broker
from app.serving.catalog import Catalog
from app.serving.traffic import TrafficSaver
from app.settings import Settings
from app.store import Store

REFRESH_SECONDS, SAVE_SECONDS = 1, 5


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.store = settings, Store.open(settings)
        self.catalog = Catalog(self.store, settings)
        self.traffic = TrafficSaver(self.store, settings.max_saved_utterances)
        self.broker = Broker(settings.broker_url) if settings.broker_url else None

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with (
                threadpool_limits(1, "blas"),  # Idle BLAS threads spin, on the cores that the encoder needs next.
                repeating((self.catalog.refresh, REFRESH_SECONDS), (self.traffic.save, SAVE_SECONDS)),
            ):
                yield
        finally:
            with suppress(UnavailableError):
                self.traffic.save()
            self.store.database.engine.dispose()
