"""NMI between the groups of the training rows' nearest intents and the first words of their labels, in percent.

python -m benchmarks.groups massive --data DIR --data-dir DIR
"""

from functools import partial

from sklearn.metrics import normalized_mutual_info_score

from benchmarks import datasets, reporting
from benchmarks.service import Uploaded, parser, serving
from models.evaluation import KNOWN_SHARE, hide_labels


def measure(corpus: Uploaded, gold: list[str], known: float, seed: int) -> reporting.Figures:
    with corpus.fitted(hide_labels(gold, seed, known), seed) as model:
        groups = {intent.id: str(intent.group) for intent in model.intents}
        found = [groups[row.nearest_intent_id] for row in model.assignments]
    nmi = normalized_mutual_info_score([label.partition("_")[0] for label in gold], found)
    return reporting.percents({"nmi": nmi}) | {"groups": len(set(groups.values())), "intents": len(groups)}


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("datasets", nargs="+")
    options.add_argument("--known", type=float, default=KNOWN_SHARE, help="the share of known intents")
    args = options.parse_args()
    with serving(args.data_dir) as service:
        for dataset in args.datasets:
            train = datasets.load(args.data, dataset)
            setting = {"groups": dataset, "encoder": args.encoder, "known": args.known}
            corpus = Uploaded(service, train.texts, args.encoder)
            reporting.report(setting, args.seeds, partial(measure, corpus, train.labels, args.known), args.results)


if __name__ == "__main__":
    main()
