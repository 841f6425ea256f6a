"""Texts to token ids, and token ids to batches with little padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import tokenizers

from models.arrays import Ints
from models.text.emoji import spelled

BLOCK = 256
"""Texts that are tokenized at once. An encoding takes far more memory than its ids."""
OPENING = 4096
"""The characters of a long text that are tried first. In prose, they hold more tokens than any encoder reads."""
UNSETTLED_WORDS = 16
"""A cut changes the word that it falls in, or the several into which it breaks a special token such as [SEP]."""
UNWRITTEN = "\N{LINEAR B SYLLABLE B008 A}"


@dataclass(frozen=True)
class Tokenizer:
    """An encoder's tokenizer, with its prompt, its length limit and its padding token."""

    backend: tokenizers.Tokenizer
    prompt: str
    pad_id: int

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._encodings(texts)]

    def count_truncated(self, texts: Sequence[str]) -> int:
        return sum(bool(encoding.overflowing) for encoding in self._encodings(texts))

    def readable_shares(self, rows: Sequence[Sequence[int]]) -> list[float]:
        """For each text's tokens, the share that is not the unknown token."""
        return [1 - row.count(self._unknown_id) / max(len(row) - self._n_added, 1) for row in rows]

    def unknown_words(self, text: str) -> list[str]:
        """What each of its unknown tokens stands for."""
        text = spelled(text[:OPENING])
        encoding = self.backend.encode(text, add_special_tokens=False)
        tokens = zip(encoding.ids, encoding.offsets, strict=True)
        return [text[start:end].casefold() for token, (start, end) in tokens if token == self._unknown_id]

    @cached_property
    def _n_added(self) -> int:
        return len(self.backend.encode(self.prompt).ids)

    @cached_property
    def _unknown_id(self) -> int:
        """Tokenizers keep it in different places, so this asks for a letter that none has. -1 if bytes stand in."""
        ids = self.backend.encode(UNWRITTEN, add_special_tokens=False).ids
        added = self.backend.get_added_tokens_decoder()
        return next((token for token in ids if token in added), -1)

    def pad(self, rows: Sequence[Sequence[int]], min_length: int = 0) -> tuple[Ints, Ints]:
        """Token ids and attention mask, both as long as the longest row or as `min_length`."""
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(lengths.max(initial=min_length)) < lengths[:, None]
        ids = np.full(mask.shape, self.pad_id, dtype=np.int64)
        ids[mask] = np.concatenate(rows)
        return ids, mask.astype(np.int64)

    def _encodings(self, texts: Sequence[str]) -> Iterator[tokenizers.Encoding]:
        """With the ids that the whole texts would give, though most long ones are read only in part."""
        for start in range(0, len(texts), BLOCK):
            block = list(map(spelled, texts[start : start + BLOCK]))
            # Only the slower call says which word a token is from.
            encode = self.backend.encode_batch if max(map(len, block)) > OPENING else self.backend.encode_batch_fast
            for text, opening in zip(block, encode([self.prompt + text[:OPENING] for text in block]), strict=True):
                if len(text) <= OPENING or _is_settled(opening):
                    yield opening
                else:
                    yield from self.backend.encode_batch_fast([self.prompt + text])


def _is_settled(opening: tokenizers.Encoding) -> bool:
    """Whether the tokens within the length limit lie so far before the cut that the rest cannot change them."""
    if not opening.overflowing:
        return False
    return _last_word(opening.overflowing[-1]) - _last_word(opening) > UNSETTLED_WORDS


def _last_word(encoding: tokenizers.Encoding) -> int:
    return max(word for word in encoding.word_ids if word is not None)


def batches_by_length(lengths: Sequence[int], max_tokens: int, max_padding: int) -> Iterator[list[int]]:
    """Group row numbers, shortest first, within limits on each batch's size and wasted tokens."""
    batch: list[int] = []
    real_tokens = 0
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded_tokens = (len(batch) + 1) * lengths[row]
        if batch and (padded_tokens > max_tokens or padded_tokens - real_tokens - lengths[row] > max_padding):
            yield batch
            batch, real_tokens = [], 0
        batch.append(row)
        real_tokens += lengths[row]
    if batch:
        yield batch
