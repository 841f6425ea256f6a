"""Time and memory of uploads, of a job and of every other route, at several sizes of corpus.

python -m benchmarks.speed.scale 1000 100000 1000000 --data DIR --data-dir DIR

Set INTENTSCOPE_DATABASE_URL to run it on PostgreSQL.
"""

import csv
import json
import os
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2

from benchmarks.service import COMMAND, Service, parser, serving
from benchmarks.speed.browser import time_map
from benchmarks.speed.memory import measured
from benchmarks.speed.traffic import distinct_texts
from intentscope import Corpus

START = datetime(2026, 1, 1, tzinfo=UTC)


def write_log(path: Path, data: Path, size: int) -> None:
    rows = (
        {
            "external_id": f"m{number}",
            "text": text,
            "timestamp": (START + timedelta(days=90 * number / size)).isoformat(),
        }
        for number, text in enumerate(islice(distinct_texts(data), size))
    )
    with path.open("w", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            writer = csv.DictWriter(file, ["external_id", "text", "timestamp"])
            writer.writeheader()
            writer.writerows(rows)


def time_routes(service: Service, corpus_id: str, model_id: str) -> None:
    def timed(name: str, method: str, path: str, **arguments: Any) -> Any:
        with measured(f"  {name}", service.pid):
            return service.call(method, path, **arguments)

    model, corpus = f"/models/{model_id}", f"/corpora/{corpus_id}"
    largest, second, *_ = (intent["id"] for intent in timed("intents", "GET", f"{model}/intents")["items"])
    members, cursor = f"{model}/intents/{largest}/utterances", ""
    member = timed("first page of members", "GET", members)["items"][0]["id"]
    while after := service.call("GET", members, params={"cursor": cursor})["next_cursor"]:
        cursor = after
    timed("last page of members", "GET", members, params={"cursor": cursor})
    timed("search that finds nothing", "GET", f"{model}/utterances", params={"q": "zzqq"})
    for path in ("", "/unassigned", "/unassigned/repeated", "/map", "/trends", "/review"):
        timed(f"model{path}", "GET", model + path)
    timed("first classification", "POST", f"{model}/classify", json={"texts": ["hello"]})
    edits = {
        "rename": {"intent_id": largest, "name": "renamed"},
        "move": {"utterance_ids": [member], "intent_id": second},
        "merge": {"intent_ids": [second], "into": largest},
        "split": {"intent_id": largest},
        "undo": {"revision": 4},
    }
    for kind, change in edits.items():
        timed(kind, "POST", f"{model}/edits", json={"kind": kind, **change}, headers={"If-Match": "*"})
    for kind in ("jsonl", "csv", "rasa"):
        url = f"{service.url}/v1{model}/export?format={kind}"
        with (
            measured(f"  export {kind}", service.pid),
            httpx2.stream("GET", url, timeout=None, trust_env=False) as export,
        ):
            sum(map(len, export.raise_for_status().iter_raw()))
    for listing in ("corpora", "jobs", "models"):
        timed(f"list of {listing}", "GET", f"/{listing}")
    timed("page of the corpus", "GET", f"{corpus}/utterances")
    timed(
        "append a row", "POST", f"{corpus}/utterances", json={"utterances": [{"text": "hello", "external_id": "new"}]}
    )
    timed("set a label", "PUT", f"{corpus}/labels", json={"labels": [{"utterance_id": member, "label": "a"}]})
    timed("erase a row", "POST", f"{corpus}/erase", json={"utterance_ids": [member]})
    first, other = ({"file": ("a.csv", f"text\n{text}\n")} for text in ("good morning", "good night"))
    added = timed("append a file", "POST", f"{corpus}/files", files=first)["import_id"]
    added = timed("replace that import", "PUT", f"{corpus}/imports/{added}", files=other)["import_id"]
    timed("delete that import", "DELETE", f"{corpus}/imports/{added}")
    timed("delete the model", "DELETE", model)


def time_rerun(service: Service, corpus: Corpus, encoder: str, data: Path, size: int) -> None:
    added = corpus.append(islice(distinct_texts(data), size, size + size // 20))
    with measured("  job after 5% more rows", service.pid, with_children=True):
        model = corpus.discover(encoder=encoder, progress=False)
    print(f"  {added.n_utterances:,} rows added, {model.info.n_encoded:,} texts encoded")


def main() -> None:
    options = parser(__doc__, encoder="fast")
    options.add_argument("sizes", type=int, nargs="+")
    options.add_argument("--formats", nargs="+", default=["csv", "jsonl"])
    options.add_argument("--uploads-only", action="store_true")
    options.add_argument("--rerun", action="store_true", help="also run a second job, after adding 5%% more rows")
    options.add_argument("--browser", action="store_true", help="also time the console's map in Chromium")
    args = options.parse_args()
    subprocess.run([COMMAND, "download", args.encoder, "--data-dir", args.data_dir], check=True)
    with measured("intentscope --help", os.getpid()):
        subprocess.run([COMMAND, "--help"], check=True, capture_output=True)
    for size in args.sizes:
        for suffix in args.formats:
            with TemporaryDirectory() as folder, serving(args.data_dir) as service:
                write_log(path := Path(folder) / f"log.{suffix}", args.data, size)
                with measured(f"{size:,} rows: upload {suffix}", service.pid):
                    corpus = service.upload(path)
                if suffix == args.formats[0] and not args.uploads_only:
                    with measured("  job, all processes", service.pid, with_children=True):
                        model = corpus.discover(encoder=args.encoder, progress=False).info
                    print(f"  {model.n_texts:,} distinct texts, {model.n_intents} intents")
                    if args.rerun:
                        time_rerun(service, corpus, args.encoder, args.data, size)
                    if args.browser:
                        time_map(service, model.id)
                    time_routes(service, corpus.id, model.id)
                with measured("  delete the corpus", service.pid):
                    corpus.delete(cascade=True)


if __name__ == "__main__":
    main()
