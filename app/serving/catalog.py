"""The models that this process has loaded. It follows edits and aliases, so that no request asks the database."""

import asyncio
import logging
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from weakref import WeakValueDictionary

from app.errors import RefusalError
from app.serving.batching import Batcher
from app.settings import Settings
from app.store import Store, aliases, encoders, models, tables
from models.errors import ModelError
from models.inference.model import IntentModel

log = logging.getLogger(__name__)


@dataclass
class Loaded:
    version: int
    model: IntentModel
    batcher: Batcher
    used_at: float


class Catalog:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self.aliases: Mapping[str, tables.Alias] = {}
        self._loaded: dict[str, Loaded] = {}
        self._batchers = WeakValueDictionary[str, Batcher]()  # An encoder goes with its last model.
        self._changing = threading.RLock()

    async def get(self, id_or_alias: str) -> Loaded:
        alias = self.aliases.get(id_or_alias)
        loaded = self._loaded.get(alias.model_id if alias else id_or_alias)
        loaded = loaded or await asyncio.to_thread(lambda: self.load(models.get(self._store, id_or_alias)))
        loaded.used_at = time.monotonic()
        return loaded

    def load(self, row: tables.Model) -> Loaded:
        """The model at the row's version or a later one."""
        with self._changing:
            loaded = self._loaded.get(row.id)
            if loaded and loaded.version >= row.version:
                return loaded
            model = models.load(self._store, row, loaded.model if loaded else None)
            loaded = self._loaded[row.id] = Loaded(row.version, model, self._batcher(row.encoder_key), time.monotonic())
            if len(self._loaded) > self._settings.max_loaded_models:
                aliased = {alias.model_id for alias in self.aliases.values()}
                others = self._loaded.keys() - {row.id}
                del self._loaded[min(others, key=lambda other: (other in aliased, self._loaded[other].used_at))]
            return loaded

    def refresh(self) -> None:
        """Catch up with the database. An alias switches only once its new model is ready."""
        with self._changing:
            versions = models.versions(self._store, list(self._loaded))
            for model_id, version in versions.items():
                if version != self._loaded[model_id].version:
                    self.load(models.get(self._store, model_id))
            gone = self._loaded.keys() - versions.keys()
            current = {alias.name: alias for alias in aliases.every(self._store)}
            for name, alias in current.items():
                self._prepare(alias, self.aliases.get(name))
            self.aliases = current
            for model_id in gone:
                self._loaded.pop(model_id, None)

    def _prepare(self, alias: tables.Alias, before: tables.Alias | None) -> None:
        if before and before.model_id == alias.model_id:
            return
        if (before and before.model_id in self._loaded) or len(self._loaded) < self._settings.max_loaded_models:
            try:
                self.load(models.get(self._store, alias.model_id))
            except (RefusalError, ModelError):  # Requests for it will get the reason.
                log.exception("An aliased model cannot be loaded", extra={"model_id": alias.model_id})

    def _batcher(self, encoder_key: str) -> Batcher:
        if not (batcher := self._batchers.get(encoder_key)):
            encoder = encoders.load(self._store, encoder_key, fp32=self._settings.fp32)
            batcher = self._batchers[encoder_key] = Batcher(encoder, self._settings.max_waiting_texts)
        return batcher
