"""Saves an alias's "none of these" traffic to a corpus, off the request's path."""

import logging
import threading
from collections import defaultdict, deque
from collections.abc import Iterable

from app.errors import NotFoundError
from app.formats.records import Utterance
from app.store import Store, traffic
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
        self._full: set[str] = set()

    def keep(self, corpus_id: str, texts: Iterable[str]) -> None:
        trimmed = (text.strip()[:MAX_SAVED_LENGTH] for text in texts)
        self._unsaved[corpus_id].extend(Utterance(text, timestamp=now()) for text in trimmed if text)

    def save(self) -> None:
        with self._saving:
            for corpus_id, unsaved in list(self._unsaved.items()):
                if batch := [unsaved.popleft() for _ in range(len(unsaved))]:
                    try:
                        self._append(corpus_id, batch)
                    except NotFoundError:
                        del self._unsaved[corpus_id]
                    except Exception:
                        unsaved.extend(batch)
                        raise

    def _append(self, corpus_id: str, batch: list[Utterance]) -> None:
        if traffic.save(self._store, corpus_id, batch, self._max_saved) == len(batch):
            self._full.discard(corpus_id)
        elif corpus_id not in self._full:
            self._full.add(corpus_id)
            log.warning("The corpus holds all the live traffic that it may", extra={"corpus_id": corpus_id})
