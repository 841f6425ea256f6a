"""The example of whole chats, with a model that was asked for with no option but a small encoder."""

import csv
from collections import defaultdict
from pathlib import Path

from tests.fixtures.client import ok

EXAMPLES = Path(__file__).parents[2] / "examples"


def _records(name):
    with (EXAMPLES / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


TURNS = _records("support_chats.csv")
REASONS = {each["chat_id"]: each for each in _records("support_chats_reasons.csv")}
MESSAGES = defaultdict(list)
for turn in TURNS:
    role = "assistant" if turn["author_type"] == "agent" else "user"
    MESSAGES[turn["chat_id"]].append({"role": role, "content": turn["message"]})


class Desk:
    def __init__(self, api, turns=TURNS, **options):
        self.api, self.corpus = api, api.upload([turn.values() for turn in turns], TURNS[0])
        self.model = self.job(**options)

    def job(self, **options):
        return self.api.discover(self.corpus, encoder="fast", **options)

    def get(self, path="", **params):
        return ok(self.api.get(f"/v1/models/{self.model}{path}", params=params))

    def items(self, path, **params):
        return self.api.items(f"/v1/models/{self.model}/{path}", **{"limit": 1000} | params)

    def conversations(self, **params):
        return {each["conversation_id"]: each for each in self.items("conversations", **params)}

    def classify(self, conversations):
        body = {"conversations": list(conversations)}
        return ok(self.api.post(f"/v1/models/{self.model}/classify", json=body))["results"]

    def disagreements(self):
        """The chats that `classify` gives other reasons than they are listed with."""
        listed = self.conversations()
        live = dict(zip(listed, self.classify(MESSAGES[chat] for chat in listed), strict=True))
        return [
            chat
            for chat, result in live.items()
            if (result["intent"] or {}).get("id") != listed[chat]["intent_id"]
            or [match["id"] for match in result["intents"]] != listed[chat]["intent_ids"]
        ]
