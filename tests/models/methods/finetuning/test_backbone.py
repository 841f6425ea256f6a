import numpy as np
import pytest
import torch
import torch.nn.functional as F
from transformers import AutoConfig, AutoModel

from models.arrays import unit
from models.clustering.sampling import fair_order
from models.methods.cocoid import Parameters
from models.methods.finetuning import backbone as backbones
from models.methods.finetuning.backbone import CachedBackbone
from models.methods.finetuning.heads import linear_head
from models.methods.finetuning.packed import ARCHITECTURES, PackedLayer, Packing
from models.progress import SILENT

TOKEN_IDS = [list(range(5 + row, 5 + row + length)) for row, length in enumerate([7, 3, 12, 3, 1, 7, 20])]
ROWS = torch.arange(len(TOKEN_IDS))


@pytest.fixture
def full_precision(monkeypatch):
    monkeypatch.setattr(backbones, "mixed_precision", lambda device: torch.autocast("cpu", enabled=False))
    monkeypatch.setattr(backbones, "CACHE_TYPE", torch.float32)


def transformer(architecture="bert"):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 48}
    config = AutoConfig.for_model(architecture, vocab_size=50, initializer_range=0.3, **sizes)
    return AutoModel.from_config(config).eval()


def backbone_of(model, **settings):
    return CachedBackbone(model, TOKEN_IDS, Parameters(**{"dropout": 0, "batch_size": 8} | settings), SILENT)


def one_at_a_time(model):
    return 10 * F.normalize(torch.cat([model(torch.tensor([ids])).last_hidden_state.mean(1) for ids in TOKEN_IDS]))


def gradient(vectors, weights):
    target = torch.randn(vectors.shape, generator=torch.Generator().manual_seed(1))
    return torch.cat([part.flatten() for part in torch.autograd.grad((vectors * target).sum(), list(weights))])


@pytest.mark.usefixtures("full_precision")
@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("layers", [1, 3])
def test_packed_and_cached_layers_give_the_vectors_and_gradients_of_transformers(architecture, layers):
    model = transformer(architecture)
    backbone = backbone_of(model, trainable_layers=layers, gradient_stride=1)

    found, expected = backbone(ROWS)[0], one_at_a_time(model)

    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)
    torch.testing.assert_close(backbone.refresh_all(), expected, atol=1e-4, rtol=0)
    assert set(backbone.parameters()) == set(model.encoder.layer[-layers:].parameters())
    torch.testing.assert_close(*(gradient(v, backbone.parameters()) for v in (found, expected)), atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("architecture", ["bert", "mpnet"])
def test_mixed_precision_stays_close_and_trains_every_weight(architecture):
    model = transformer(architecture)
    backbone = backbone_of(model)

    vectors = backbone(ROWS)[0]
    vectors[:, 0].sum().backward()

    assert F.cosine_similarity(vectors, one_at_a_time(model)).min() > 0.999
    assert all(weight.grad is not None for weight in backbone.parameters())


def test_strided_gradients_average_to_the_exact_one(monkeypatch):
    layer, packing, tokens = PackedLayer(transformer(), 0), Packing(torch.tensor([3, 3, 5])), torch.randn(11, 32)
    exact = layer(tokens, packing, None)

    estimates = []
    for offset in range(4):
        monkeypatch.setattr(torch, "randint", lambda *_, offset=offset: offset)
        strided = layer(tokens, packing, None, stride=4)
        torch.testing.assert_close(strided, exact)
        estimates.append(gradient(strided, layer.parameters()))

    assert not torch.allclose(estimates[0], estimates[1])
    torch.testing.assert_close(sum(estimates) / 4, gradient(exact, layer.parameters()), atol=1e-4, rtol=1e-4)


def test_two_views_differ_and_the_vector_kept_for_clustering_has_no_noise():
    model = transformer()
    backbone = backbone_of(model, dropout=0.3)

    first, second = backbone(ROWS[:4], views=2)

    assert F.cosine_similarity(first, second).max() < 0.99
    assert F.cosine_similarity(backbone.recent(), one_at_a_time(model)).min() > 0.999


def test_a_linear_head_is_the_linear_map():
    weight, points = torch.randn(3, 8), torch.randn(5, 8)

    np.testing.assert_allclose(linear_head(weight)(points.numpy()), unit(F.linear(points, weight).numpy()), atol=1e-5)


def test_a_sample_holds_every_label_and_as_many_unlabeled_rows():
    labels = np.array([-1] * 500 + [0] * 300 + [1] * 5 + [2])

    order = fair_order(labels, seed=0)

    assert sorted(order) == list(range(len(labels)))
    assert np.bincount(labels[order[:16]] + 1).tolist() == [9, 3, 3, 1]
