import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from models import evaluation
from models.arrays import UNLABELED
from models.clustering import sampling
from models.inference.classifier import Classifier
from models.methods import discovery
from models.methods.discovery import discover, match_to_labels
from models.methods.finetuning.fitting import estimate_n_intents
from models.methods.interface import Task
from models.methods.neighbors import Parameters
from models.progress import Progress
from tests.fixtures.building import corpus_of
from tests.fixtures.topics import OFF_TOPIC, TOPICS, rows, sentences, topic_of

FOUR = ("refund", "delivery", "password", "invoice")


@pytest.fixture(scope="module")
def task_of(tiny_encoder, tiny_source, tmp_path_factory):
    def task_of(pairs, **options):
        corpus, workspace = corpus_of(pairs), tmp_path_factory.mktemp("workspace")
        embeddings, labels = tiny_encoder.embed(corpus.texts), corpus.text_labels()
        return Task(
            corpus.texts, embeddings, labels, corpus.label_names, tiny_encoder, tiny_source, workspace, **options
        )

    return task_of


def classifier_of(task):
    return discover(task, "neighbors", Parameters()).classifier


def confidences(classifier, task, texts):
    return classifier.score(texts, task.encoder.embed(texts)).confidences


def accuracy(classifier, task):
    found = confidences(classifier, task, task.texts).argmax(axis=1)
    return evaluation.score([topic_of(text) for text in task.texts], found.tolist(), known=()).acc


@pytest.fixture(scope="module", params=[40, 100], ids=["small", "larger"])
def trained(request, task_of):
    task = task_of(rows(size=request.param))
    return classifier_of(task), task


def test_known_and_new_intents_are_found_without_their_number(trained):
    assert trained[0].n_clusters == 4
    assert accuracy(*trained) == 1


def test_the_first_clusters_are_the_labels_and_take_new_sentences(trained):
    classifier, task = trained
    for cluster, name in enumerate(task.label_names):
        scores = confidences(classifier, task, sentences(name, 20, seed=1))
        assert (scores[:, cluster] >= classifier.threshold).all()


def test_off_topic_text_falls_under_the_threshold(trained):
    texts = [*OFF_TOPIC, " ".join(OFF_TOPIC[1:5]), "xqzt vvkw", "???", "", *sentences("repair", 10)]
    assert confidences(*trained, texts).max() < trained[0].threshold


def test_confidences_leave_room_for_none_and_rank_members_without_ties(trained):
    scores = confidences(*trained, trained[1].texts)
    assert scores.dtype == np.float32
    assert scores.sum(axis=1).max() < 1
    assert len(np.unique(scores.max(axis=1))) > 0.9 * len(scores)


def test_a_text_scores_alike_alone_in_a_batch_and_once_reloaded(trained, tmp_path):
    classifier, task = trained
    classifier.save(tmp_path / "classifier")
    loaded = Classifier.load(tmp_path / "classifier")
    alone = [loaded.score([text], task.embeddings[[row]]).confidences[0] for row, text in enumerate(task.texts)]
    np.testing.assert_allclose(alone, classifier.score(task.texts, task.embeddings).confidences, atol=1e-4)
    assert loaded.threshold == classifier.threshold
    assert b"refund" not in (tmp_path / "classifier").read_bytes()


def test_no_texts_get_no_scores(trained):
    assert confidences(*trained, []).shape == (0, 4)


def test_the_same_task_gives_the_same_classifier(trained):
    classifier, task = trained
    np.testing.assert_array_equal(*(confidences(c, task, task.texts) for c in (classifier, classifier_of(task))))


def test_the_classifier_imports_no_training_library():
    code = "import sys, models.inference.classifier; sys.exit(bool({'torch', 'sklearn', 'scipy'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_intents_of_uneven_size_are_found_without_labels(task_of):
    sizes = zip(TOPICS, (240, 80, 40, 30, 20, 15), strict=True)
    task = task_of([(text, None) for topic, size in sizes for text in sentences(topic, size)])
    assert accuracy(classifier_of(task), task) > 0.95


def test_no_new_intent_is_found_where_there_is_none(task_of):
    assert estimate_n_intents(task_of(rows(known=TOPICS, topics=TOPICS))) == len(TOPICS)


def test_granularity_changes_the_number_of_new_intents(task_of):
    task = task_of(rows(topics=TOPICS))
    coarser, finer = (estimate_n_intents(replace(task, granularity=name)) for name in ("coarser", "finer"))
    assert len(task.label_names) < coarser < len(TOPICS) < finer


@pytest.mark.parametrize(
    ("pairs", "n_intents"),
    [
        pytest.param([("refund money", None)], None, id="one text"),
        pytest.param([("refund money", "refund")], 3, id="one labeled text"),
        pytest.param([("refund money", None), ("parcel", None)], None, id="two texts"),
        pytest.param([("refund money", "a"), ("parcel", None)], 1, id="two texts, one label"),
        pytest.param([(text, None) for text in ("?", "!", "#", "@")], None, id="one embedding and no words"),
        pytest.param(rows(topics=FOUR[:2], size=5, labeled=0), None, id="ten texts"),
        pytest.param(rows(size=3, labeled=1), 500, id="more intents than texts"),
        pytest.param(rows(known=FOUR, labeled=40), 9, id="all labeled"),
        pytest.param(rows(known=FOUR[:1], labeled=1), None, id="one example of one label"),
        pytest.param(rows(), 2, id="as many intents as labels"),
        pytest.param([(text, text) for text in sentences("refund", 30)], None, id="a label for each text"),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_an_odd_corpus_gives_a_valid_classifier(task_of, pairs, n_intents):
    task = task_of(pairs, n_intents=n_intents)
    classifier = classifier_of(task)
    scores = classifier.score(task.texts, task.embeddings)
    assert max(len(task.label_names), 1) <= classifier.n_clusters <= min(n_intents or np.inf, len(task.texts))
    assert np.isfinite(scores.points).all()
    assert 0 < scores.confidences.max() <= 1


def test_a_large_corpus_is_fitted_on_a_sample_and_embedded_whole(task_of, monkeypatch):
    monkeypatch.setattr(discovery, "sample", lambda *arguments: sampling.sample(*arguments, limit=150))
    task = task_of(rows(size=200))
    found = discover(task, "neighbors", Parameters())
    assert len(found.embeddings) == 800
    assert accuracy(found.classifier, task) == 1


def test_progress_rises_to_one_and_the_loss_falls(task_of):
    reports = []
    found = discover(
        task_of(rows(), progress=Progress(lambda _, done: reports.append(done))), "neighbors", Parameters()
    )
    assert reports == sorted(reports)
    assert reports[-1] == 1
    assert found.curves["loss"][-1] < found.curves["loss"][0]


def test_clusters_are_numbered_by_label_then_by_size_within_the_bound():
    u = UNLABELED
    clusters = np.array([7, 7, 7, 2, 2, 4, 5, 5, u, u])
    labels = np.array([1, u, 1, u, 0, u, u, u, 0, u])
    assert match_to_labels(clusters, labels, None).tolist() == [1, 1, 1, 0, 0, 3, 2, 2, 0, u]
    assert match_to_labels(clusters, labels, 3).tolist() == [1, 1, 1, 0, 0, u, 2, 2, 0, u]


def test_a_label_on_an_odd_row_does_not_take_its_cluster():
    clusters, labels = np.array([0, 0, 0, 1, 1, 1]), np.array([0, UNLABELED, UNLABELED, 1, UNLABELED, UNLABELED])
    typical = np.arange(6) != 3
    assert match_to_labels(clusters, labels, None, typical).tolist() == [0, 0, 0, 1, 2, 2]
