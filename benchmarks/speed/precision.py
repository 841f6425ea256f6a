"""What reduced precision costs: one model classifies the test rows as this host serves them, and in fp32.

python -m benchmarks.speed.precision banking --data DIR --cache DIR --encoder accurate
"""

from functools import partial

from benchmarks import datasets, harness, reporting
from benchmarks.cache import CachedEncoder
from models.arrays import Floats
from models.cleaning import clean
from models.encoding.runtime import Encoder
from models.evaluation import hide_labels, score


def measure(
    train: datasets.Split, test: datasets.Split, encoder: CachedEncoder, exact: Floats, seed: int
) -> reporting.Figures:
    model, texts = harness.Trainer(encoder).fit(train.texts, hide_labels(train.labels, seed), seed), test.texts
    served, in_fp32 = (
        model.discovery.classifier.score(texts, embeddings).confidences.argmax(axis=1)
        for embeddings in (encoder.embed(texts), exact)
    )
    acc, acc_in_fp32 = (score(test.labels, intents.tolist(), ()).acc for intents in (served, in_fp32))
    return reporting.percents({"acc": acc, "acc_in_fp32": acc_in_fp32, "same_intent": (served == in_fp32).mean()})


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("dataset")
    args = options.parse_args()
    train, test = (datasets.load(args.data, args.dataset, split) for split in ("train", "test"))
    test, encoder = datasets.Split(list(map(clean, test.texts)), test.labels), CachedEncoder(args.encoder, args.cache)
    setting = {"precision": encoder.encoder.precision, "dataset": args.dataset, "encoder": args.encoder}
    exact = Encoder(encoder.exported, bulk=True, precision="f32").embed(test.texts)
    reporting.report(setting, args.seeds, partial(measure, train, test, encoder, exact), args.results)


if __name__ == "__main__":
    main()
