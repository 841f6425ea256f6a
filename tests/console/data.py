"""The corpus that the console's tests share."""

from tests.fixtures.topics import sentences

KEY, CLASSIFY_KEY = "a-full-key-for-the-console-tests", "a-key-that-may-only-classify-texts"
MARKUP = "<script>alert(1)<script><img src=x onerror=alert(2)>"
MARKUP_TEXT = f"parcel delivery courier shipping </span>{MARKUP}</script>"
MISLABELED = sentences("refund", 1, seed=1)[0]
REPEATED = sentences("password", 1, seed=1)[0]
HEADER = ("text", "label", "timestamp")


def _topic(topic, label=None, days=range(1, 15)):
    return [
        (text, label if index < 10 else None, f"2026-03-{days[index % len(days)]:02}T12:00:00Z")
        for index, text in enumerate(sentences(topic, 56))
    ]


# Every topic has 4 rows a day for two weeks, except that all of `password` falls in the second.
ROWS = [
    *_topic("refund", "refund"),
    *_topic("delivery", MARKUP),
    *_topic("password", days=range(8, 15)),
    *_topic("invoice"),
    (MARKUP_TEXT, MARKUP, None),
    (MISLABELED, MARKUP, None),
    *[(REPEATED, None, None)] * 3,
]
