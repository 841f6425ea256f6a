"""Scores BERTopic (the `bench` extra) or k-means on the same embeddings as our methods, without labels.

python -m benchmarks.baselines bertopic banking clinc --data DIR --cache DIR
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

from benchmarks import datasets, reporting
from benchmarks.cache import CachedEncoder
from benchmarks.datasets import Split
from models import evaluation
from models.arrays import Ints
from models.text.cleaning import clean


def bertopic(encoder: CachedEncoder, train: Split, scored: Split, seed: int) -> tuple[Ints, int]:
    """Its defaults, seeded. An outlier goes to its nearest topic, as our rows go to the top of their ranking."""
    from bertopic import BERTopic

    texts, scored_texts = (list(map(clean, split.texts)) for split in (train, scored))
    model = BERTopic(language="multilingual")  # The embeddings are given, so this only keeps non-Latin words.
    model.umap_model.set_params(random_state=seed)
    topics, _ = model.fit_transform(texts, encoder.embed(texts))
    embeddings = encoder.embed(scored_texts)
    if scored != train:
        topics, _ = model.transform(scored_texts, embeddings)
    if -1 in model.topics_:
        topics = model.reduce_outliers(scored_texts, topics, strategy="embeddings", embeddings=embeddings)
    return np.array(topics), max(model.topics_) + 1


def kmeans(encoder: CachedEncoder, train: Split, scored: Split, seed: int) -> tuple[Ints, int]:
    """Told how many intents there are."""
    embeddings, scored_embeddings = (encoder.embed(list(map(clean, split.texts))) for split in (train, scored))
    model = KMeans(len(set(train.labels)), random_state=seed).fit(embeddings)
    return model.predict(scored_embeddings), model.n_clusters


BASELINES = {"bertopic": bertopic, "kmeans": kmeans}


def measure(args: argparse.Namespace, encoder: CachedEncoder, dataset: str, seed: int) -> reporting.Figures:
    train, scored = datasets.load(args.data, dataset), datasets.scored(args.data, dataset)
    started = time.perf_counter()
    predicted, n_intents = BASELINES[args.baseline](encoder, train, scored, seed)
    seconds = time.perf_counter() - started
    quality = evaluation.score(scored.labels, predicted.tolist(), known=())
    return reporting.percents(vars(quality)) | {"intents": int(n_intents), "seconds": seconds}


def main() -> None:
    options = datasets.parser(__doc__)
    reporting.add_options(options)
    options.add_argument("--cache", type=Path, required=True, help="a folder for encoders and embeddings")
    options.add_argument("--encoder", default="accurate", help="a built-in name, a hub id or a folder")
    options.add_argument("baseline", choices=BASELINES)
    options.add_argument("datasets", nargs="+")
    args = options.parse_args()
    encoder = CachedEncoder(args.encoder, args.cache)
    for dataset in args.datasets:
        setting = {"dataset": dataset, "encoder": args.encoder, "method": args.baseline}
        reporting.report(setting, args.seeds, partial(measure, args, encoder, dataset), args.results)


if __name__ == "__main__":
    main()
