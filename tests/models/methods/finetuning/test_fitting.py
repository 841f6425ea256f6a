import shutil
from dataclasses import fields, replace

import numpy as np
import pytest
import torch

from models import evaluation, methods
from models.arrays import UNLABELED
from models.encoding.runtime import Encoder
from models.errors import ModelError
from models.methods.finetuning import checkpoints, fitting
from models.methods.finetuning.backbone import Backbone
from models.methods.finetuning.trainer import epochs_since_peak, rate_share
from models.methods.interface import Task
from models.progress import Progress
from tests.fixtures import topics

SHORT = {
    "cocoid": {"batch_size": 32, "pretraining_epochs": 2, "epochs": 3},
    "cdac_plus": {"batch_size": 32, "threshold_step": 0.15, "refinement_epochs": 2},
}
every_method = pytest.mark.parametrize("method", SHORT)
every_preset = pytest.mark.parametrize("preset", ["default", "paper"])


@pytest.fixture
def task_of(tiny_encoder, tiny_source, tmp_path):
    def make(rows=None, **options):
        texts, labels = zip(*sorted(rows or topics.rows(labeled=12)), strict=True)
        names = sorted(set(labels) - {None})
        numbers = np.array([UNLABELED if label is None else names.index(label) for label in labels])
        task = Task(texts, tiny_encoder.embed(texts), numbers, names, tiny_encoder, tiny_source, tmp_path / "job", 4)
        return replace(task, **options)

    return make


@pytest.fixture
def exports(monkeypatch):
    """Collects the weights that would have been exported, which takes longer than the training."""
    weights = []
    monkeypatch.setattr(fitting, "export", lambda module, tokenizer, folder: weights.append(module.state_dict()))
    return weights


def fit(method, task, **settings):
    return methods.fit(method, task, methods.METHODS[method](**SHORT[method] | settings))


def accuracy(task, clusters):
    gold = np.unique([topics.topic_of(text) for text in task.texts], return_inverse=True)[1]
    return evaluation.matched_rows(gold, clusters).mean()


@pytest.mark.parametrize(("method", "layers"), [("cocoid", 0), ("cdac_plus", 2)])
def test_the_exported_encoder_gives_the_vectors_that_were_clustered(method, layers, task_of, monkeypatch):
    task, trained, run = task_of(), [], fitting.Trainer.run
    monkeypatch.setattr(fitting.Trainer, "run", lambda self, *args: trained.append(self.learner) or run(self, *args))

    learned = fit(method, task, trainable_layers=layers, learning_rate=0.003)

    served = Encoder(learned.tuned_encoder).embed(task.texts)[fitting.fair_order(task.labels, task.seed)]
    clustered = trained[0].head(trained[0].backbone.latest)
    assert torch.cosine_similarity(torch.from_numpy(served), clustered).min() > 0.995
    assert accuracy(task, learned.clusters) == 1


@pytest.mark.usefixtures("exports")
@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("cocoid", {"preset": "paper"}),
        ("cocoid", {"preset": "paper", "contrastive_weight": 0, "distillation_weight": 0}),
        ("cdac_plus", {"preset": "paper"}),
        ("cdac_plus", {"preset": "paper", "refinement_epochs": 0}),
        ("cdac_plus", {"preset": "paper", "constraints": False}),
    ],
)
def test_the_published_methods_and_their_ablations_find_plain_topics(method, settings, task_of):
    task = task_of()

    assert accuracy(task, fit(method, task, **settings).clusters) > 0.95


@pytest.mark.usefixtures("exports")
def test_without_constraints_labels_change_nothing(task_of, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "fair_order", lambda labels, seed: np.arange(len(labels)))
    labeled, unlabeled = task_of(), task_of(topics.rows(known=()), workspace=tmp_path / "other")

    assert fit("cdac_plus", labeled, constraints=False).curves == fit("cdac_plus", unlabeled).curves


ODD_CORPORA = {
    "one text": [("refund money", None)],
    "one labeled text": [("refund money", "refund")],
    "ten texts": topics.rows(topics=("refund", "password"), size=5, labeled=0),
    "one label": topics.rows(known=("refund",), size=10, labeled=3),
    "one example of each label": topics.rows(size=10, labeled=1),
    "all labeled": topics.rows(topics=("refund", "delivery"), size=10, labeled=10),
    "texts that the encoder cannot tell apart": [(f"xq{number}", None) for number in range(6)],
}


@every_method
@every_preset
@pytest.mark.parametrize("n_intents", [None, 4])
@pytest.mark.parametrize("corpus", ODD_CORPORA)
def test_odd_corpora_are_ordinary(method, preset, n_intents, corpus, task_of, exports):
    task = task_of(ODD_CORPORA[corpus], n_intents=n_intents)

    learned = fit(method, task, preset=preset)

    assert len(learned.clusters) == len(task.texts)
    assert 0 <= learned.clusters.min() <= learned.clusters.max() < (n_intents or len(task.texts))
    assert all(np.isfinite(curve).all() for curve in learned.curves.values())
    assert all(weight.isfinite().all() for weight in exports[0].values())


@every_method
@every_preset
def test_a_job_resumed_from_any_checkpoint_ends_bit_for_bit_the_same(method, preset, task_of, exports, tmp_path):
    def copy_checkpoints(stage, done):
        for path in (tmp_path / "job" / "checkpoints").glob("*"):
            shutil.copytree(path.parent, tmp_path / "killed" / path.stem / "checkpoints", dirs_exist_ok=True)

    whole = fit(method, task_of(progress=Progress(copy_checkpoints)), preset=preset)

    killed = list((tmp_path / "killed").iterdir())
    assert len(killed) == sum(len(curve) for name, curve in whole.curves.items() if name.endswith("_loss")) >= 4
    for workspace in killed:
        assert [path.name for path in (workspace / "checkpoints").iterdir()] == [f"{workspace.name}.safetensors"]
        resumed = fit(method, task_of(workspace=workspace), preset=preset)
        assert (resumed.curves, resumed.clusters.tolist()) == (whole.curves, whole.clusters.tolist())
        torch.testing.assert_close(exports[-1], exports[0], rtol=0, atol=0)


@every_method
@pytest.mark.usefixtures("exports")
def test_a_resumed_job_repeats_no_epoch(method, task_of, monkeypatch):
    fit(method, task_of())
    monkeypatch.setattr(Backbone, "forward", lambda *_, **__: pytest.fail("trained again"))

    assert accuracy(task_of(), fit(method, task_of()).clusters) == 1


@pytest.mark.usefixtures("exports")
def test_a_job_resumed_after_its_last_epoch_draws_the_same_final_kmeans(task_of):
    task = task_of(n_intents=12)

    whole, resumed = (fit("cdac_plus", task, preset="paper", refinement_epochs=0) for _ in range(2))

    assert resumed.clusters.tolist() == whole.clusters.tolist()


@pytest.mark.usefixtures("exports")
def test_a_checkpoint_that_was_cut_short_is_passed_over(task_of):
    task = task_of()
    whole = fit("cocoid", task)
    (path,) = (task.workspace / "checkpoints").iterdir()
    path.write_bytes(path.read_bytes()[:-100])

    assert checkpoints.latest(path.parent) is None
    assert fit("cocoid", task).curves == whole.curves


@pytest.mark.usefixtures("exports")
def test_a_checkpoint_of_another_model_is_passed_over(task_of):
    fit("cocoid", task_of(topics.rows(size=20)))

    assert accuracy(task_of(), fit("cocoid", task_of()).clusters) == 1


def test_cocoid_stops_past_the_best_silhouette_and_goes_back_to_it(task_of, exports, monkeypatch):
    scores, task = iter([0.1, 0.5, 0.4, 0.3, 0.9]), task_of()
    monkeypatch.setattr("models.methods.cocoid.published.silhouette", lambda *_: next(scores))
    heads = {}

    def note_head(stage, done):
        if checkpoint := checkpoints.latest(task.workspace / "checkpoints"):
            heads[checkpoint.stage, checkpoint.epoch] = checkpoint.model["head.0.weight"]

    learned = fit("cocoid", replace(task, progress=Progress(note_head)), preset="paper", epochs=9, patience=2)

    assert learned.curves["silhouette"] == [0.1, 0.5, 0.4, 0.3]
    assert [key for key, head in heads.items() if head.equal(exports[0]["head.0.weight"])] == [("clustering", 2)]


@every_method
@pytest.mark.usefixtures("exports")
def test_progress_only_rises_and_has_no_long_gaps_in_training(method, task_of):
    reports = []

    fit(method, task_of(progress=Progress(lambda stage, done: reports.append(done))))

    assert (reports[0], reports[-1]) == (0, 1)
    assert np.diff(reports).min() > -1e-9
    assert len(set(reports)) > 15


def run_out_of_memory_above(n_rows, monkeypatch):
    forward = Backbone.forward

    def limited(self, rows, views=1):
        if len(rows) > n_rows:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(self, rows, views)

    monkeypatch.setattr(Backbone, "forward", limited)


@every_method
@pytest.mark.usefixtures("exports")
def test_running_out_of_memory_halves_the_batch_until_it_fits(method, task_of, monkeypatch):
    run_out_of_memory_above(24, monkeypatch)

    assert accuracy(task_of(), fit(method, task_of(), batch_size=128).clusters) == 1


def test_running_out_of_memory_at_the_smallest_batch_fails_with_advice(task_of, monkeypatch):
    run_out_of_memory_above(0, monkeypatch)

    with pytest.raises(ModelError, match=r"batches of 8 texts\. Lower trainable_layers"):
        fit("cocoid", task_of())


@pytest.mark.usefixtures("exports")
def test_a_corpus_past_the_caches_budget_is_fitted_on_a_sample(task_of):
    task = task_of(topics.rows(size=300))

    clusters = fit("cocoid", task, epochs=1, batch_size=256, cache_megabytes=1).clusters

    assert np.count_nonzero(clusters != UNLABELED) == 2**20 // (7 * 64 * 2)  # Tokens, width, bytes.
    assert np.array_equal(clusters[task.labels != UNLABELED], task.labels[task.labels != UNLABELED])


def test_training_that_diverges_fails_with_advice(task_of, monkeypatch):
    monkeypatch.setattr("models.methods.cocoid.published.distillation_loss", lambda *_: torch.nan)

    with pytest.raises(ModelError, match="diverged"):
        fit("cocoid", task_of())


def test_more_layers_than_the_encoder_has_are_refused_in_plain_words(task_of):
    with pytest.raises(ModelError, match="trainable_layers is 3, but this encoder has only 2 layers"):
        fit("cocoid", task_of(), trainable_layers=3)


def test_layers_of_an_unknown_architecture_are_refused_with_a_way_out(task_of, monkeypatch):
    monkeypatch.delitem(fitting.ARCHITECTURES, "bert")

    with pytest.raises(ModelError, match="Set trainable_layers to 0"):
        fit("cocoid", task_of())


@every_method
@every_preset
def test_a_preset_fills_in_whatever_is_not_given(method, preset):
    parameters = methods.METHODS[method](preset=preset, batch_size=17, trainable_layers=0)

    assert (parameters.batch_size, parameters.trainable_layers, parameters.guided) == (17, 0, preset == "default")
    assert None not in [getattr(parameters, field.name) for field in fields(parameters)]


def test_the_rate_warms_up_for_a_tenth_and_then_falls_to_zero():
    assert [rate_share(step, 100) for step in (0, 9, 10, 99)] == pytest.approx([0.05, 0.95, 89.5 / 90, 0.5 / 90])


def test_of_equal_scores_the_later_is_the_peak():
    assert epochs_since_peak([0.2, 0.7, 0.7, 0.1]) == 1
