"""How often a new intent's name points at its members' majority label, beside BERTopic's keywords (`bench` extra).

A name points at the gold label nearest to it, by an encoder that had no part in making it.

python -m benchmarks.names banking clinc --data DIR --cache DIR
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from benchmarks import datasets, harness, reporting
from benchmarks.cache import CachedEncoder
from models import evaluation
from models.arrays import Floats, Ints, evenly
from models.cleaning import clean
from models.describing import SAMPLE_SIZE, Group, describe


def our_names(
    texts: Sequence[str], points: Floats, clusters: Ints, known: Sequence[str], encoder: CachedEncoder
) -> dict[int, str]:
    groups = {}
    for cluster in np.unique(clusters).tolist():
        rows = np.flatnonzero(clusters == cluster)
        rows = rows[np.argsort(-points[rows] @ points[rows].mean(axis=0), kind="stable")]
        sample = [texts[row] for row in evenly(rows, SAMPLE_SIZE)]
        groups[cluster] = Group(sample, encoder.embed(sample), known[cluster] if cluster < len(known) else None)
    descriptions = describe(list(groups.values()), encoder.encoder)
    return {cluster: description.name for cluster, description in zip(groups, descriptions, strict=True)}


def bertopic_keywords(texts: Sequence[str], embeddings: Floats, clusters: Ints) -> dict[int, list[str]]:
    """Its default keywords, for clusters that it is given."""
    from bertopic import BERTopic
    from bertopic.cluster import BaseCluster
    from bertopic.dimensionality import BaseDimensionalityReduction

    model = BERTopic(umap_model=BaseDimensionalityReduction(), hdbscan_model=BaseCluster())
    topics, _ = model.fit_transform(list(texts), embeddings, y=clusters)
    topic_of = dict(zip(clusters.tolist(), topics, strict=True))
    return {cluster: [word for word, _ in model.get_topic(topic)] for cluster, topic in topic_of.items()}


def nearest_labels(names: Sequence[str], labels: Sequence[str], judge: CachedEncoder) -> list[str]:
    vectors, targets = (judge.embed([name.replace("_", " ") for name in side]) for side in (names, labels))
    return [labels[index] for index in (vectors @ targets.T).argmax(axis=1)]


def measure(args: argparse.Namespace, encoder: CachedEncoder, dataset: str, seed: int) -> reporting.Figures:
    train = datasets.load(args.data, dataset)
    model = harness.Trainer(encoder).fit(train.texts, evaluation.hide_labels(train.labels, seed), seed)
    gold = dict(zip(map(clean, train.texts), train.labels, strict=True))
    texts = sorted(gold)
    embeddings = encoder.embed(texts)
    scores = model.discovery.classifier.score(texts, embeddings)
    clusters = scores.confidences.argmax(axis=1)
    new = [cluster for cluster in np.unique(clusters).tolist() if cluster >= len(model.label_names)]
    majority = [Counter(gold[texts[row]] for row in np.flatnonzero(clusters == c)).most_common(1)[0][0] for c in new]

    ours = our_names(texts, scores.points, clusters, model.label_names, encoder)
    keywords = bertopic_keywords(texts, embeddings, clusters)
    namings = {
        "ours": [ours[cluster] for cluster in new],
        "bertopic_4_words": [" ".join(keywords[cluster][:4]) for cluster in new],  # Its own name for a topic.
        "bertopic_10_words": [" ".join(keywords[cluster]) for cluster in new],
    }
    judge, labels = CachedEncoder(args.judge, args.cache), sorted(set(train.labels))
    shares = {
        naming: float(np.mean(np.array(nearest_labels(names, labels, judge)) == majority))
        for naming, names in namings.items()
    }
    return reporting.percents(shares) | {"new_intents": len(new)}


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--judge", default="fast", help="the encoder that matches names to gold labels")
    args = options.parse_args()
    if args.judge == args.encoder:
        options.error("the judge must not be the encoder that makes the names")
    encoder = CachedEncoder(args.encoder, args.cache)
    for dataset in args.datasets:
        setting = {"benchmark": "names", "dataset": dataset, "encoder": args.encoder, "judge": args.judge}
        reporting.report(setting, args.seeds, partial(measure, args, encoder, dataset), args.results)


if __name__ == "__main__":
    main()
