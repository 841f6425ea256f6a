"""From a file without labels to its intents, as whole processes: `intentscope discover` beside BERTopic.

python -m benchmarks.speed.discovery banking clinc --data DIR --data-dir DIR --encoder fast
"""

import csv
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import datasets
from benchmarks.service import COMMAND, parser, show
from models.encoding.source import BUILT_IN

BERTOPIC = """
import csv, sys
from bertopic import BERTopic
topics = BERTopic(embedding_model=sys.argv[2])
topics.fit([row["text"] for row in csv.DictReader(open(sys.argv[1], newline=""))])
print(topics.get_topic_info())
"""


def seconds_of(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    options = parser(__doc__, encoder="fast")
    options.add_argument("datasets", nargs="+")
    options.add_argument("--peer-python", default=sys.executable, help="a Python that has BERTopic")
    args = options.parse_args()
    seconds_of(COMMAND, "download", args.encoder, "--data-dir", args.data_dir)
    for dataset in args.datasets:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "log.csv"
            with path.open("w", newline="") as file:
                csv.writer(file).writerows([text] for text in ["text", *datasets.load(args.data, dataset).texts])
            # Each run makes a corpus of its own, so no embedding is cached.
            ours = seconds_of(COMMAND, "discover", path, "--encoder", args.encoder, "--data-dir", args.data_dir)
            theirs = seconds_of(args.peer_python, "-c", BERTOPIC, path, BUILT_IN[args.encoder].location)
        show(dataset, {"intentscope s": ours, "BERTopic s": theirs, "times as fast": theirs / ours})


if __name__ == "__main__":
    main()
