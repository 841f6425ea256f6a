"""An upload's digest, which is the same however the file that held its rows was saved."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

from app.formats.records import CUSTOMER, public_values_of
from app.formats.rows import Row

PIECE_ROWS, PIECE_CHARACTERS = 30_000, 2**24
"""Stored digests were made in pieces of this size, so these cannot change."""


class Digest:
    """Of the utterances, and after a colon of their context: agents' turns, and conversations that have no id.

    After a plus sign comes that of their metadata.
    """

    def __init__(self) -> None:
        self.value = ""
        """Set once the rows are used up."""

    def watch(self, rows: Iterable[Row]) -> Iterator[Row]:
        utterances, context, has_context = hashlib.sha256(), hashlib.sha256(), False
        metadata, has_metadata = hashlib.sha256(), False
        piece: list[Any] = []
        characters = 0
        for number, row in enumerate(rows):
            if row.role == CUSTOMER:
                piece.append(public_values_of(row))
                characters += len(row.text)
                if len(piece) == PIECE_ROWS or characters >= PIECE_CHARACTERS:
                    utterances.update(repr(piece).encode())
                    piece, characters = [], 0
            if row.role != CUSTOMER or (row.dialogue and not row.conversation_id):
                context.update(repr((number, row.conversation_id or row.dialogue, public_values_of(row))).encode())
                has_context = True
            if row.metadata:
                metadata.update(repr((number, sorted(row.metadata.items()))).encode())
                has_metadata = True
            yield row
        if piece:
            utterances.update(repr(piece).encode())
        self.value = f"{utterances.hexdigest()}:{context.hexdigest()}" if has_context else utterances.hexdigest()
        self.value += f"+{metadata.hexdigest()}" if has_metadata else ""


def without_metadata(digest: str) -> str:
    return digest.partition("+")[0]


def without_context(digest: str) -> str:
    return without_metadata(digest).partition(":")[0]
