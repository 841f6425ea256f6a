"""The only code that knows SQL, or where files live.

Each module holds one resource's queries, as functions that take a `Store` and commit before they return.
"""

from dataclasses import dataclass

from app.settings import Settings
from app.store.artifacts import Artifacts
from app.store.database import Database


@dataclass(frozen=True)
class Store:
    database: Database
    artifacts: Artifacts

    @classmethod
    def open(cls, settings: Settings) -> "Store":
        # Users' words are in here, so no other account may read them.
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        settings.scratch_dir.mkdir(exist_ok=True)
        return cls(
            Database.at(settings.database_url or f"sqlite:///{settings.data_dir / 'intentscope.db'}"),
            Artifacts(settings.artifacts_url or str(settings.data_dir / "artifacts")),
        )
