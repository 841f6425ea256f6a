"""How often a new intent's name points at its members' majority label, beside BERTopic's keywords (`bench` extra).

A name points at the gold label nearest to it, by an encoder that had no part in making it.

python -m benchmarks.names banking clinc --data DIR --data-dir DIR --cache DIR
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import datasets, reporting
from benchmarks.cache import CachedEncoder
from benchmarks.service import Uploaded, parser, serving
from models.evaluation import hide_labels


def bertopic_keywords(texts: list[str], intents: list[str]) -> dict[str, list[str]]:
    """Its default keywords, for clusters that it is given. They come from word counts, so it needs no embeddings."""
    from bertopic import BERTopic
    from bertopic.cluster import BaseCluster
    from bertopic.dimensionality import BaseDimensionalityReduction

    model = BERTopic(umap_model=BaseDimensionalityReduction(), hdbscan_model=BaseCluster())
    topics, _ = model.fit_transform(texts, np.zeros((len(texts), 1)), y=np.unique(intents, return_inverse=True)[1])
    topic_of = dict(zip(intents, topics, strict=True))
    return {intent: [word for word, _ in model.get_topic(topic)] for intent, topic in topic_of.items()}


def nearest_labels(names: Sequence[str], labels: Sequence[str], judge: CachedEncoder) -> list[str]:
    vectors, targets = (judge.embed([name.replace("_", " ") for name in side]) for side in (names, labels))
    return [labels[index] for index in (vectors @ targets.T).argmax(axis=1)]


def measure(corpus: Uploaded, gold: list[str], judge: CachedEncoder, seed: int) -> reporting.Figures:
    with corpus.fitted(hide_labels(gold, seed), seed) as model:
        new = [intent for intent in model.intents if not intent.known]
        members = [row for row in model.assignments if row.intent_id]
    votes = (Counter(gold[corpus.rows[row["id"]]] for row in members if row["intent_id"] == each["id"]) for each in new)
    majority = [vote.most_common(1)[0][0] for vote in votes]

    keywords = bertopic_keywords([row["text"] for row in members], [row["intent_id"] for row in members])
    namings = {
        "ours": [intent["name"] for intent in new],
        "bertopic_4_words": [" ".join(keywords[intent["id"]][:4]) for intent in new],  # Its own name for a topic.
        "bertopic_10_words": [" ".join(keywords[intent["id"]]) for intent in new],
    }
    shares = {
        naming: float(np.mean(np.array(nearest_labels(names, sorted(set(gold)), judge)) == majority))
        for naming, names in namings.items()
    }
    return reporting.percents(shares) | {"new_intents": len(new)}


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--judge", default="fast", help="the encoder that matches names to gold labels")
    options.add_argument("--cache", type=Path, required=True, help="a folder for the judge")
    args = options.parse_args()
    if args.judge == args.encoder:
        options.error("the judge must not be the encoder that makes the names")
    judge = CachedEncoder(args.judge, args.cache)
    with serving(args.data_dir) as service:
        for dataset in args.datasets:
            train = datasets.load(args.data, dataset)
            setting = {"names": dataset, "encoder": args.encoder, "judge": args.judge}
            corpus = Uploaded(service, train.texts, args.encoder)
            reporting.report(setting, args.seeds, partial(measure, corpus, train.labels, judge), args.results)


if __name__ == "__main__":
    main()
