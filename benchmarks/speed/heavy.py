"""The heaviest requests of each kind that the default limits let in, valid or not."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

MB = 2**20
BODY = 32 * MB - 1024
LONGEST_TEXT = 100_000
MULTIPART = {"Content-Type": "multipart/form-data; boundary=boundary"}
URLENCODED = {"Content-Type": "application/x-www-form-urlencoded"}


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": "application/json"})

    def spelled(self) -> bytes:
        """As it goes over the wire."""
        length = {} if "Transfer-Encoding" in self.headers else {"Content-Length": len(self.body)}
        head = "".join(
            f"{name}: {value}\r\n" for name, value in {"Host": "localhost", **length, **self.headers}.items()
        )
        return f"{self.method} {self.path} HTTP/1.1\r\n{head}\r\n".encode() + self.body


@dataclass(frozen=True)
class Targets:
    model_id: str
    corpus_id: str
    """The model's."""
    utterance_ids: list[int]
    """10,000 of that corpus's."""
    long_corpus_id: str
    """Its rows are as long as they may be."""
    spare_corpus_id: str


def heavy_requests(targets: Targets, texts: Iterator[str]) -> dict[str, Callable[[], Request]]:
    """By name. Each is built only when it is wanted."""
    model, corpus = f"/v1/models/{targets.model_id}", f"/v1/corpora/{targets.corpus_id}"
    long_corpus = f"/v1/corpora/{targets.long_corpus_id}"
    append = f"/v1/corpora/{targets.spare_corpus_id}/utterances"
    lines = list(islice(texts, 100_000))
    prose = " ".join(lines[:4000])[:LONGEST_TEXT]

    def classify(texts: list[str], **options: Any) -> Request:
        return Request("POST", f"{model}/classify", _json({"texts": texts, **options}))

    def chats(conversations: list[list[str]]) -> Request:
        turns = [[{"role": "user", "content": text} for text in own] for own in conversations]
        return Request("POST", f"{model}/classify", _json({"conversations": turns}))

    def parse(text: str) -> Request:
        return Request("POST", f"{model}/model/parse", _json({"text": text}))

    def filled(path: str, opening: bytes, item: bytes, closing: bytes) -> Request:
        return Request("POST", path, opening + b",".join([item] * (BODY // (len(item) + 1))) + closing)

    def form(body: bytes, headers: dict[str, str] = MULTIPART) -> Request:
        return Request("POST", "/v1/corpora", body, headers)

    def utterances() -> bytes:
        fields = {"label": "some label", "conversation_id": "chat", "timestamp": "2026-01-02T03:04:05Z"}
        texts = (f"{line} {prose[:200]}"[:190] for line in lines)
        return _json({"utterances": [{"text": text, "external_id": id_, **fields} for id_, text in enumerate(texts)]})

    ignored = (f"{model}/model/parse", b'{"text":"hello","extra":[')
    labels = [{"utterance_id": id_, "label": "some label"} for id_ in targets.utterance_ids]
    chunked = {"Content-Type": "application/json", "Transfer-Encoding": "chunked"}
    return {
        "classify 256 tickets": lambda: classify([prose[start : start + 2000] for start in range(256)]),
        "classify 10,000 lines": lambda: classify(lines[:10_000]),
        "classify 10,000 tickets": lambda: classify([prose[start : start + 3200] for start in range(10_000)]),
        "classify the longest texts": lambda: classify([prose] * 320),
        "classify the longest texts, with an emoji": lambda: classify([prose[1:] + "🙂"] * 320),
        "classify the longest texts, in Chinese": lambda: classify(["我的卡还没有到请查询" * 10_000] * 110),
        "classify the longest texts, of digits": lambda: classify(["１２３４５" * 20_000] * 110),
        "classify the most matches": lambda: classify(["a"] * 10_000, top_k=100),
        "classify the longest conversations": lambda: chats([[prose[at : at + 200] for at in range(200)]] * 250),
        "classify 10,000 conversations": lambda: chats([lines[at : at + 5] for at in range(0, 50_000, 5)]),
        "parse a payload of many entities": lambda: parse("/buy" + json.dumps({"k" * 1000: [0] * 32_000})),
        "JSON of 3 MB of unknown keys": lambda: Request("POST", f"{model}/classify", _keys(250_000)),
        "JSON of unknown keys in params": lambda: Request("POST", "/v1/jobs", b'{"params":%b}' % _keys(2_000_000)),
        "JSON of invalid items": lambda: filled(append, b'{"utterances":[', _keys(20), b"]}"),
        "JSON of small objects": lambda: filled(*ignored, b'{"ab":"cd","ef":"gh","ij":"kl"}', b"]}"),
        "JSON of empty objects": lambda: filled(*ignored, b"{}", b"]}"),
        "JSON of numbers": lambda: filled(*ignored, b"0.5", b"]}"),
        "JSON of nested lists": lambda: filled(*ignored, b"[" * 50 + b"]" * 50, b"]}"),
        "JSON of a huge edit kind": lambda: Request("POST", f"{model}/edits", _json({"kind": [0.1] * 1_400_000})),
        "JSON of one string": lambda: Request("POST", append, b'{"utterances":"%b"}' % (b"\\n" * (BODY // 2))),
        "JSON in chunks of a byte": lambda: Request("POST", append, b"1\r\n \r\n" * MB + b"0\r\n\r\n", chunked),
        "a header of 32 MB": lambda: Request("GET", "/healthz", b"", {"Padding": "a" * BODY}),
        "a form of large fields": lambda: form(_multipart((f'name="f{n}"', b"a" * MB) for n in range(500))),
        "a form of many files": lambda: form(_multipart([('name="file"; filename="f"', b"a" * MB)] * 500)),
        "a form of separators": lambda: form(b"&" * BODY, URLENCODED),
        "a file of near boundaries": lambda: form(_multipart([('name="x"; filename="f"', b"\r\n--boundaryx" * MB)])),
        "a page of 10,000 rows": lambda: Request("GET", f"{corpus}/utterances?limit=10000"),
        "a page of 10,000 members": lambda: Request("GET", f"{model}/utterances?limit=10000"),
        "an export as JSONL": lambda: Request("GET", f"{model}/export"),
        "an export for Rasa": lambda: Request("GET", f"{model}/export?format=rasa&include_labeled=true"),
        "the map": lambda: Request("GET", f"{model}/map"),
        "setting 10,000 labels": lambda: Request("PUT", f"{corpus}/labels", _json({"labels": labels})),
        "appending to no corpus": lambda: Request("POST", "/v1/corpora/absent/utterances", utterances()),
        "appending 100,000 rows as JSON": lambda: Request("POST", append, utterances()),
        "uploading 300,000 rows": lambda: form(_multipart([('name="file"; filename="log.csv"', _csv(lines * 3))])),
        "a page of 1,000 of the longest rows": lambda: Request("GET", f"{long_corpus}/utterances?limit=1000"),
    }


def _json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


def _keys(count: int) -> bytes:
    return b"{%b}" % b",".join(b'"k%d":0' % number for number in range(count))


def _csv(texts: Iterable[str]) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    return file.getvalue().encode()


def _multipart(parts: Iterable[tuple[str, bytes]]) -> bytes:
    """From each part's disposition and content."""
    part = b"--boundary\r\nContent-Disposition: form-data; %b\r\n\r\n%b\r\n"
    return b"".join(part % (disposition.encode(), content) for disposition, content in parts) + b"--boundary--\r\n"
