"""Folders of files on a disk or on S3. A folder is written once, and counts only when it is whole."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import fsspec
from fsspec.implementations.local import LocalFileSystem

from app.errors import DamagedError

SEAL = "checksums.json"
"""Written last, with the SHA-256 of every other file."""


def checksums(folder: Path) -> dict[str, str]:
    digests = {}
    for path in sorted(folder.iterdir()):
        if path.name != SEAL:
            with path.open("rb") as file:
                digests[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


class Artifacts:
    def __init__(self, url: str) -> None:
        # Other processes write here too, so no listing may be remembered.
        self._files, self._root = fsspec.url_to_fs(url, use_listings_cache=False)
        self._is_local = isinstance(self._files, LocalFileSystem)

    def put(self, folder: Path, key: str) -> None:
        seal, target = json.dumps(checksums(folder)).encode(), self._path(key)
        if self._is_local:
            Path(target).mkdir(parents=True, exist_ok=True)
        for path in folder.iterdir():
            self._files.put_file(str(path), f"{target}/{path.name}")
            self._flush(f"{target}/{path.name}")
        self._files.pipe_file(f"{target}/{SEAL}", seal)
        self._flush(f"{target}/{SEAL}")
        self._flush(target)

    @contextmanager
    def opened(self, key: str) -> Iterator[Path]:
        """The folder on this machine's disk, checked against its seal, for reading only."""
        with TemporaryDirectory(prefix="intentscope-") as download:
            folder = Path(self._path(key) if self._is_local else download)
            try:
                expected = json.loads(self._files.cat_file(f"{self._path(key)}/{SEAL}"))
                for name in () if self._is_local else expected:
                    self._files.get_file(f"{self._path(key)}/{name}", str(folder / Path(name).name))
                found = checksums(folder)
                whole = all(found.get(name) == digest for name, digest in expected.items())
            except (FileNotFoundError, ValueError):
                whole = False
            if not whole:
                raise DamagedError(
                    f"The stored files at {key} are missing or damaged. Restore them from a backup, or run a new job."
                )
            yield folder

    def children(self, key: str) -> list[str]:
        """The names directly under a key, sealed or not, in order."""
        try:
            return sorted(path.rstrip("/").rpartition("/")[2] for path in self._files.ls(self._path(key), detail=False))
        except FileNotFoundError:
            return []

    def is_sealed(self, key: str) -> bool:
        return bool(self._files.exists(f"{self._path(key)}/{SEAL}"))

    def size(self, key: str) -> int:
        try:
            return int(self._files.du(self._path(key)))
        except FileNotFoundError:
            return 0

    def remove(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._files.rm(self._path(key), recursive=True)

    def _path(self, key: str) -> str:
        return f"{self._root}/{key}"

    def _flush(self, path: str) -> None:
        """The database will say that the file exists, so it must outlast a power cut."""
        if self._is_local:
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
