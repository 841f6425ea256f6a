"""Does a corpus in English, German and Chinese, with English labels only, group by intent or by language?

python -m benchmarks.languages --data DIR --data-dir DIR
"""

import argparse
from functools import partial

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from benchmarks import datasets, reporting
from benchmarks.service import Service, Uploaded, parser, ranked_first, serving
from models import evaluation

SNIPS_NAMES = {"weather/find": "GetWeather"}  # xSID holds SNIPS's intents, and eight more.


def measure(args: argparse.Namespace, service: Service, seed: int) -> reporting.Figures:
    english = datasets.load(args.data, "snips", args.split)
    rows = [(text, label, 0) for text, label in zip(english.texts, english.labels, strict=True)]
    for language, name in enumerate(("xsid_de", "xsid_zh"), start=1):
        split = datasets.load(args.data, name, "test" if args.split == "test" else "train")
        translated = zip(split.texts, split.labels, strict=True)
        # The two are translations of each other, so each gives every other row.
        rows += [(text, SNIPS_NAMES.get(label, label), language) for text, label in translated][language - 1 :: 2]
    texts, gold, languages = (np.array(column) for column in zip(*rows, strict=True))
    labels = evaluation.hide_labels(english.labels, seed) + [None] * (len(rows) - len(english.labels))
    with Uploaded(service, texts.tolist(), args.encoder).fitted(labels, seed) as model:
        found = np.array(ranked_first(model, texts.tolist()))

    right = evaluation.matched_rows(gold, found)
    shares = {f"acc_{name}": right[languages == language].mean() for language, name in enumerate(("en", "de", "zh"))}
    shares["nmi_intent"] = normalized_mutual_info_score(gold, found)
    shares["nmi_language"] = normalized_mutual_info_score(languages, found)
    shares["nmi_language_of_gold"] = normalized_mutual_info_score(languages, gold)
    return reporting.percents({"acc": right.mean()} | shares) | {"intents": len(set(found))}


def main() -> None:
    options = parser(__doc__, encoder="multilingual")
    reporting.add_options(options)
    options.add_argument("--split", choices=("dev", "test"), default="test", help="dev takes xSID's training rows")
    args = options.parse_args()
    setting = {"languages": args.split, "encoder": args.encoder}
    with serving(args.data_dir) as service:
        reporting.report(setting, args.seeds, partial(measure, args, service), args.results)


if __name__ == "__main__":
    main()
