"""Folders of files on a disk or on S3. A folder is written once, and counts only when it is whole."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from secrets import token_hex
from tempfile import TemporaryDirectory

import fsspec

from app.errors import DamagedError, InvalidError, UnavailableError

SEAL = "checksums.json"
"""Written last, with the SHA-256 of every other file."""
PARTIAL, REMOVAL_TRIES = ".partial", 5


def checksums(folder: Path) -> dict[str, str]:
    return {path.name: _digest(path) for path in sorted(folder.iterdir()) if path.name != SEAL}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Artifacts:
    def __init__(self, url: str) -> None:
        self._is_local = not url.startswith("s3://")
        if self._is_local and "://" in url.removeprefix("file://"):
            raise InvalidError("INTENTSCOPE_ARTIFACTS_URL must be a folder, or a URL such as s3://bucket/prefix.")
        # Other processes write here too, so no listing may be remembered.
        self._files, self._root = fsspec.url_to_fs(url, use_listings_cache=False)

    def put(self, folder: Path, key: str) -> None:
        seal = json.dumps(checksums(folder)).encode()
        try:
            for path in folder.iterdir():
                with self._writing(f"{key}/{path.name}") as target:
                    self._files.put_file(str(path), target)
            with self._writing(f"{key}/{SEAL}") as target:
                self._files.pipe_file(target, seal)
        except OSError:  # On a full disk, the database needs the room to record the failure.
            with suppress(OSError):
                if not self.is_sealed(key):
                    self.remove(key)
            raise

    def mark(self, key: str) -> None:
        """Write an empty file."""
        with self._writing(key) as target:
            self._files.pipe_file(target, b"")

    @contextmanager
    def opened(self, key: str) -> Iterator[Path]:
        """The folder on this machine's disk, checked against its seal, for reading only."""
        damaged = DamagedError(
            f"The stored files at {key} are missing or damaged. "
            "Restore them from a backup, or run a new job with base_model_id null."
        )
        with ExitStack() as stack:
            folder = Path(self._path(key) if self._is_local else stack.enter_context(TemporaryDirectory()))
            try:  # Around the caller's block too, since another process may remove the folder meanwhile.
                if not self._fetch_and_check(key, folder):
                    raise damaged
                yield folder
            except FileNotFoundError as error:
                raise damaged from error

    def children(self, key: str) -> list[str]:
        """The names directly under a key, sealed or not, in order."""
        with suppress(FileNotFoundError), self._outages():
            names = (PurePosixPath(path).name for path in self._files.ls(self._path(key), detail=False))
            return sorted(name for name in names if not name.startswith("."))  # Such as macOS and NFS leave.
        return []

    def is_sealed(self, key: str) -> bool:
        with self._outages():
            return bool(self._files.exists(self._path(f"{key}/{SEAL}")))

    def size(self, key: str) -> int:
        with suppress(FileNotFoundError), self._outages():
            return int(self._files.du(self._path(key)))
        return 0

    def remove(self, key: str) -> None:
        if not self._is_local:
            with suppress(FileNotFoundError), self._outages():
                self._remove_files(self._files.find(self._path(key)))
            return
        # A job that is about to be stopped may be adding files, and another process may be removing them.
        for tries_left in reversed(range(REMOVAL_TRIES)):
            if Path(self._path(key)).exists():
                shutil.rmtree(self._path(key), ignore_errors=tries_left > 0)

    def remove_unfinished(self, key: str, idle_seconds: float) -> None:
        """Remove unsealed folders and half-written files, at any depth, to which nothing has been written lately."""
        with suppress(FileNotFoundError), self._outages():
            folders: dict[str, list[str]] = {}
            for path, facts in self._files.find(self._path(key), detail=True).items():
                if facts["type"] == "file" and not path.endswith("/"):  # Some S3 servers list folders too.
                    folders.setdefault(path.rpartition("/")[0], []).append(path)
            for folder, paths in folders.items():
                unfinished = [path for path in paths if path.endswith(PARTIAL) or f"{folder}/{SEAL}" not in paths]
                if unfinished and all(self._age(path) >= idle_seconds for path in unfinished):
                    self._remove_files(unfinished)

    def _remove_files(self, paths: list[str]) -> None:
        """One by one, since S3 answers a request for many with a success, and s3fs ignores the refusals inside it."""
        for path in paths:
            with suppress(FileNotFoundError):
                self._files.rm_file(path)

    def _age(self, path: str) -> float:
        return time.time() - float(self._files.modified(path).timestamp())

    def _fetch_and_check(self, key: str, folder: Path) -> bool:
        with self._outages():
            seal = self._files.cat_file(self._path(f"{key}/{SEAL}"))
        try:
            expected = {Path(name).name: digest for name, digest in json.loads(seal).items()}
        except (ValueError, AttributeError):
            return False
        with self._outages():
            for name in () if self._is_local else expected:
                self._files.get_file(self._path(f"{key}/{name}"), str(folder / name))
        return bool(expected) and all(_digest(folder / name) == digest for name, digest in expected.items())

    def _path(self, key: str) -> str:
        return f"{self._root}/{key}".rstrip("/")

    @contextmanager
    def _writing(self, key: str) -> Iterator[str]:
        """A path to write to. As on S3, a file on a disk appears whole, and whoever has the old one open keeps it."""
        if not self._is_local:
            with self._outages():
                yield self._path(key)
            return
        path = Path(self._path(key))
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(token_hex(8) + PARTIAL)
        try:
            yield str(partial)
            _flush(partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        _flush(path.parent)

    @contextmanager
    def _outages(self) -> Iterator[None]:
        """S3's client raises errors of three libraries, most of them no OSError."""
        try:
            yield
        except Exception as error:
            if self._is_local or isinstance(error, FileNotFoundError):
                raise
            raise UnavailableError(f"The artifact storage is not available ({type(error).__name__}).") from error


def _flush(path: Path) -> None:
    """The database will say that the file exists, so it must outlast a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
