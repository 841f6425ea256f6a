import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.encoding.runtime import PROBES, Encoder
from models.encoding.source import BUILT_IN, EncoderSource
from models.encoding.tokens import batches_by_length
from models.errors import ModelError
from tests.fixtures.topics import rows


@given(st.lists(st.integers(1, 300)))
def test_batches_hold_every_row_once_and_keep_their_limits(lengths):
    batches = list(batches_by_length(lengths, max_tokens=256, max_padding=16))

    assert sorted(row for batch in batches for row in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = [lengths[row] for row in batch]
        assert len(batch) == 1 or len(sizes) * max(sizes) <= min(256, sum(sizes) + 16)


def test_a_text_has_one_vector_alone_or_in_a_batch(tiny_encoder):
    texts = ["refund", "please help my parcel arrive", "i forgot my password"]
    alone = np.concatenate([tiny_encoder.embed([text]) for text in texts])

    np.testing.assert_allclose(tiny_encoder.embed(texts), alone, atol=2e-3)


def test_texts_past_the_models_own_limit_are_counted(tiny_encoder):
    assert tiny_encoder.tokenizer.count_truncated(["refund " * 30, "refund " * 31, "refund " * 500]) == 2


def test_the_exported_encoder_agrees_with_sentence_transformers(fast_encoder):
    from sentence_transformers import SentenceTransformer

    texts = ["Where is my card?", "I was charged twice, and nobody answers the phone. " * 40, "中文"]
    source = BUILT_IN["fast"]
    expected = SentenceTransformer(source.location, revision=source.revision, device="cpu").encode(texts)

    assert (fast_encoder.embed(texts) * expected).sum(axis=1).min() > 0.995


def test_a_folder_without_a_model_is_refused_in_plain_words(tmp_path):
    from models.encoding.network import Network

    with pytest.raises(ModelError, match="could not be loaded"):
        Network(EncoderSource(str(tmp_path)))


def test_the_runtime_loads_neither_torch_nor_telemetry():
    code = "import sys, models.encoding.runtime; print({'torch', 'openvino_telemetry'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_export_that_does_not_give_torchs_vectors_is_refused(tiny_folder, tmp_path):
    folder = shutil.copytree(tiny_folder, tmp_path / "copy")
    probes = json.loads((folder / PROBES).read_text())
    (folder / PROBES).write_text(json.dumps({text: vector[::-1] for text, vector in probes.items()}))

    with pytest.raises(ModelError, match="cannot be served"):
        Encoder(folder)


def test_bulk_and_live_encoding_agree(tiny_folder, tiny_encoder):
    texts = [text for text, _ in rows(size=200)]

    np.testing.assert_allclose(Encoder(tiny_folder, bulk=True).embed(texts), tiny_encoder.embed(texts), atol=2e-3)


def test_int8_rounds_the_vectors_but_keeps_their_direction(fast_folder, monkeypatch):
    monkeypatch.setattr("models.encoding.runtime.precisions", lambda _: ["int8", "f32"])
    texts = [text for text, _ in rows(size=50)]
    rounded, exact = (Encoder(fast_folder, fp32=fp32).embed(texts) for fp32 in (False, True))

    assert 0.997 < (rounded * exact).sum(axis=1).mean() < 0.99999


def test_a_branch_is_pinned_to_its_commit(monkeypatch):
    def download(location, filename, revision):
        return f"/cache/snapshots/commit-of-{revision}/{filename}"

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)

    assert EncoderSource.parse("org/model@v1").pinned().revision == "commit-of-v1"
    assert BUILT_IN["fast"].pinned() == BUILT_IN["fast"]


def test_texts_that_the_encoder_cannot_read_are_not_alike(fast_encoder):
    vectors = fast_encoder.embed(["สวัสดีครับ", "ขอเงินคืน", "ሰላም", "ሰላም"])

    assert np.abs(np.triu(vectors[:3] @ vectors[:3].T, 1)).max() < 0.2
    np.testing.assert_allclose(vectors[2], vectors[3], atol=1e-6)


def test_an_emoji_is_read_by_its_name_whatever_its_tone_and_however_often(fast_encoder):
    name, *others = fast_encoder.tokenizer.encode(["thumbs up sign", "👍", "👍🏽", "👍👍 👍", "👍🏿👍🏿"])

    assert others == [name] * 4
