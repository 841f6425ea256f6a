"""Saves an alias's "none of these" traffic to a corpus, off the request's path."""

import logging
import threading
from collections import defaultdict, deque
from collections.abc import Iterable
from uuid import uuid4

from app.errors import NotFoundError
from app.formats.reading import accept
from app.formats.records import Utterance
from app.store import Store, imports
from app.store.tables import now

MAX_UNSAVED = 10_000
MAX_SAVED_LENGTH = 5000

log = logging.getLogger(__name__)


class TrafficSaver:
    def __init__(self, store: Store, max_saved: int) -> None:
        self._store, self._max_saved = store, max_saved
        # While the database is down, the oldest give way.
        self._unsaved: defaultdict[str, deque[Utterance]] = defaultdict(lambda: deque(maxlen=MAX_UNSAVED))
        self._saving = threading.Lock()

    def keep(self, corpus_id: str, texts: Iterable[str]) -> None:
        self._unsaved[corpus_id].extend(
            Utterance(text[:MAX_SAVED_LENGTH], external_id=uuid4().hex, timestamp=now())
            for text in texts
            if text.strip()
        )

    def save(self) -> None:
        with self._saving:
            for corpus_id, unsaved in list(self._unsaved.items()):
                if batch := [unsaved.popleft() for _ in range(len(unsaved))]:
                    try:
                        self._append(corpus_id, batch)
                    except NotFoundError:
                        del self._unsaved[corpus_id]
                    except Exception:
                        unsaved.extend(batch)  # Their ids keep them from counting twice.
                        raise

    def _append(self, corpus_id: str, batch: list[Utterance]) -> None:
        room = max(self._max_saved - imports.count_saved_traffic(self._store, corpus_id), 0)
        if room < len(batch):
            log.warning("The corpus holds all the live traffic that it may", extra={"corpus_id": corpus_id})
        if room:
            report = imports.ImportReport()
            imports.append(self._store, corpus_id, imports.Upload("traffic", accept(batch[:room], report), report))
