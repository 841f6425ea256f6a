"""Scores the reasons for contact that the service finds in whole conversations, in percent.

python -m benchmarks.reasons star multidogo_finance multidogo_airline de zh --data DIR --data-dir DIR
"""

import json
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks import chats, reporting
from benchmarks.chats import Chat
from benchmarks.conversations import Found, figures, turn_labels
from benchmarks.service import Service, parser, serving
from intentscope import Corpus, Model

LIVE_CHATS = 50


def upload(service: Service, name: str, log: Sequence[Chat]) -> Corpus:
    """As chat JSONL. It stays in the data directory, and so do its cached embeddings."""
    if stored := [each for each in service.corpora() if each.name == name]:
        return service.corpus(stored[0])
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "chats.jsonl"
        file.write_text("".join(json.dumps({"id": chat.id, "messages": chat.messages}) + "\n" for chat in log))
        return service.upload(file, name=name)


def found_in(model: Model, log: Sequence[Chat]) -> list[Found]:
    turns = defaultdict(list)
    for row in model.assignments:
        turns[row.conversation_id].append(row)
    reasons = {each.conversation_id: each.nearest_intent_id for each in model.conversations()}
    return [
        Found(reasons[chat.id], [row.is_request for row in turns[chat.id]], [row.intent_id for row in turns[chat.id]])
        for chat in log
    ]


def agreement(model: Model, log: Sequence[Chat]) -> dict[str, float | None]:
    """How often `classify` gives a stored chat its reasons, and its request alone its main one."""
    stored = model.conversations(limit=LIVE_CHATS)
    live = model.classify_conversations(chat.messages for chat in log[:LIVE_CHATS])
    as_chats = [
        each.intent_ids == [match.id for match in result.intents] for each, result in zip(stored, live, strict=True)
    ]
    with_reason = [each for each in stored if each.intent_id]
    alone = model.classify(each.text for each in with_reason)
    as_texts = [each.intent_name == result.intent_name for each, result in zip(with_reason, alone, strict=True)]
    return {"live_agrees": mean(as_chats), "request_alone_agrees": mean(as_texts)}


def measure(corpus: Corpus, log: Sequence[Chat], encoder: str, labeled: float, seed: int) -> reporting.Figures:
    labels = [label for own in turn_labels(log, labeled, seed) for label in own]
    corpus.label({row.id: label for row, label in zip(corpus.utterances(), labels, strict=True) if label != row.label})
    model = corpus.discover(encoder=encoder, seed=seed, progress=False)
    info = model.info
    shares = agreement(model, log) | {"no_main_reason": mean(not each.intent_id for each in model.conversations())}
    counts = {"intents": info.n_intents, "unassigned": info.n_unassigned}
    result = {**figures(log, found_in(model, log)), **reporting.percents(shares), **counts}
    model.delete()
    return result


def main() -> None:
    options = parser(__doc__, encoder="auto")
    reporting.add_options(options)
    options.add_argument("datasets", nargs="+", help="folders, or the languages of chats.toml")
    options.add_argument("--split", default="test")
    options.add_argument("--labeled", type=float, default=0, help="the share of chats whose requests keep a label")
    args = options.parse_args()
    with serving(args.data_dir) as service:
        for dataset in args.datasets:
            log = chats.load(args.data, dataset, args.split)
            run = partial(measure, upload(service, f"{dataset} {args.split}", log), log, args.encoder, args.labeled)
            setting = {"reasons": dataset} | {name: getattr(args, name) for name in ("split", "encoder", "labeled")}
            reporting.report(setting, args.seeds, run, args.results)


if __name__ == "__main__":
    main()
