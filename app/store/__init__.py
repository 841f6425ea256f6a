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
        # Users' words are in here, so no other account may read them, even in a data directory that is open to all.
        sqlite, artifacts = settings.data_dir / "intentscope.db", settings.data_dir / "artifacts"
        for folder in (settings.data_dir, settings.scratch_dir, *([] if settings.artifacts_url else [artifacts])):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not settings.database_url and not sqlite.exists():
            sqlite.touch(mode=0o600)
        return cls(
            Database.at(settings.database_url or f"sqlite:///{sqlite}"),
            Artifacts(settings.artifacts_url or str(artifacts)),
        )
