"""Long texts are tokenized only in part, which must not change a single id."""

from dataclasses import replace
from unittest.mock import patch

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import models, pre_tokenizers, trainers

from models.encoding.tokens import OPENING, Tokenizer
from tests.fixtures.topics import rows

PIECES = ["refund", " refund", " my", " ", "   ", "\n", "!", "'s", "[SEP]", "e\u0301", "我的卡", "𐀀", "12", "a" * 60]
KINDS = {
    "WordPiece": (models.WordPiece, pre_tokenizers.BertPreTokenizer(), trainers.WordPieceTrainer),
    "byte-level BPE": (models.BPE, pre_tokenizers.ByteLevel(), trainers.BpeTrainer),
    "BPE within spaces": (models.BPE, pre_tokenizers.Metaspace(), trainers.BpeTrainer),
    "BPE across spaces": (models.BPE, pre_tokenizers.Metaspace(split=False), trainers.BpeTrainer),
}


@pytest.fixture(scope="module", params=KINDS)
def tokenizer(request):
    model, pre_tokenizer, trainer = KINDS[request.param]
    backend = tokenizers.Tokenizer(model())
    backend.pre_tokenizer = pre_tokenizer
    texts = [*PIECES, *(text for text, _ in rows())]
    backend.train_from_iterator(texts, trainer(vocab_size=300, special_tokens=["[UNK]", "[SEP]"], show_progress=False))
    backend.enable_truncation(8)
    return Tokenizer(backend, "query: ", 0)


@given(st.lists(st.sampled_from(PIECES), min_size=10, max_size=80).map("".join))
def test_a_text_gives_the_ids_of_the_whole_wherever_it_is_cut(tokenizer, text):
    whole = tokenizer.backend.encode("query: " + text)

    for cut in range(1, min(len(text), 200), 3):
        with patch("models.encoding.tokens.OPENING", cut):
            assert tokenizer.encode([text]) == [whole.ids]
            assert tokenizer.count_truncated([text]) == bool(whole.overflowing)


@pytest.mark.parametrize("phrase", ["please refund my money. ", "我的卡还没有到"])
def test_only_the_opening_of_a_long_text_is_read(tiny_encoder, phrase):
    backend, lengths = tiny_encoder.tokenizer.backend, []

    class Watched:
        def encode_batch(self, texts):
            lengths.extend(map(len, texts))
            return backend.encode_batch(texts)

        encode_batch_fast = encode_batch

    watched, text = replace(tiny_encoder.tokenizer, backend=Watched()), phrase * 4000

    assert watched.encode([text]) == [backend.encode(text).ids]
    assert watched.count_truncated([text]) == 1
    assert lengths == [OPENING, OPENING]
