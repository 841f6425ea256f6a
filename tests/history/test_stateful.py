"""Random work on one corpus, checked after every step against a plain model of what people did."""

import random
from collections import Counter
from dataclasses import dataclass, field

import pytest

from tests.fixtures.client import as_csv, ok
from tests.fixtures.topics import rows

STEPS = 45
LOG = random.Random(0).sample(rows(size=30, labeled=10), 120)
"""The messages that exports are cut from, each known by its place here."""
MESSAGE_OF = {text: message for message, (text, _) in enumerate(LOG)}


@dataclass
class Decided:
    number: int
    kind: str
    intent_id: str | None = None
    name: str | None = None
    others: list[str] = field(default_factory=list)
    """The intents that were merged in, or split off."""
    message: int | None = None


class Simulation:
    def __init__(self, api, seed):
        self.api, self.random = api, random.Random(seed)
        self.corpus = ok(api.post("/v1/corpora"), 201)
        self.path = f"/v1/corpora/{self.corpus['id']}"
        self.imports, self.erased, self.row_ids = {self.corpus["import_id"]: {}}, set(), {}
        self.decisions, self.models, self.running = [], {}, None

    def present(self):
        return set().union(*self.imports.values())

    def export(self):
        """A stretch of the log, with ids of its own, row numbers or neither."""
        start, id_column = self.random.randrange(60), self.random.choice(["external_id", "ID", "note"])
        with_labels = self.random.random() < 0.7
        labels = {each: LOG[each][1] if with_labels else None for each in range(start, start + 60)}
        lines = [
            (number if id_column == "ID" else f"m{each}", f"c{each // 3}", 1_770_000_001 + each, LOG[each][0], label)
            for number, (each, label) in enumerate(labels.items(), 1)
        ]
        content = as_csv(lines, (id_column, "conversation_id", "timestamp", "text", "label"))
        return {"file": ("log.csv", content)}, {each: labels[each] for each in labels.keys() - self.erased}

    def append(self):
        (files, messages), before = self.export(), len(self.present())
        answer = ok(self.api.post(f"{self.path}/files", files=files))
        self.imports.setdefault(answer["import_id"], messages)
        assert answer["n_utterances"] >= before

    def replace(self):
        (files, messages), old = self.export(), self.random.choice(list(self.imports))
        answer = ok(self.api.put(f"{self.path}/imports/{old}", files=files))
        if answer["import_id"] != old:
            del self.imports[old]
            self.imports[answer["import_id"]] = messages

    def delete(self):
        if sum(map(bool, self.imports.values())) > 1:
            ok(self.api.delete(f"{self.path}/imports/{(gone := self.random.choice(list(self.imports)))}"), 204)
            del self.imports[gone]

    def erase(self):
        message = self.random.choice(sorted(self.present()))
        if self.random.random() < 0.5:
            gone = {message}
            self.api.erase(self.corpus, utterance_ids=[self.row_ids[message]])
        else:
            gone = {each for each in self.present() if each // 3 == message // 3}
            if len(gone) < 3:
                return
            self.api.erase(self.corpus, conversation_ids=[f"c{message // 3}"])
        self.erased |= gone
        self.imports = {id_: {each: own[each] for each in own.keys() - gone} for id_, own in self.imports.items()}

    def pick(self):
        """Any model, however old, with its intents in a random order and one of its rows."""
        model = self.random.choice(list(self.models))
        intents = sorted(self.api.intents(model).values(), key=lambda intent: intent["name"])
        message = self.random.choice(sorted(self.models[model]) or [None])
        return model, self.random.sample(intents, len(intents)), message

    def label(self):
        model, intents, message = self.pick()
        intent = intents[0] if intents and self.random.random() < 0.8 else None
        if message is not None:
            number = self.api.label(
                self.corpus, {self.row_ids[message]: intent["name"] if intent else False}, model_id=model
            )
            self.decisions.append(Decided(number, "label", intent and intent["id"], message=message))
            if "restores" in self.api.items(f"{self.path}/decisions")[0]["summary"]:
                self.decisions.append(Decided(number, "accept", intent["id"]))

    def edit(self):
        model, intents, message = self.pick()
        if len(intents) < 2 or message is None:
            return
        first, second, name = intents[0]["id"], intents[1]["id"], f"name_{self.random.randrange(10**6)}"
        kind, change = self.random.choice(
            [
                ("rename", {"intent_id": first, "name": name}),
                ("accept", {"intent_id": first}),
                ("dismiss", {"intent_id": first}),
                ("merge", {"intent_ids": [second], "into": first}),
                ("split", {"intent_id": first}),
                ("move", {"intent_id": first, "utterance_ids": [self.row_ids[message]]}),
            ]
        )
        response = self.api.post(f"/v1/models/{model}/edits", json={"kind": kind, **change}, headers={"If-Match": "*"})
        if "on another model" not in response.text and "too few" not in response.text:
            others = ok(response, 201)["new_intent_ids"] or [second]
            number = ok(self.api.get(self.path))["revision"]
            self.decisions.append(Decided(number, kind, first, name, others, message))

    def undo(self):
        # A label that a running job has learned stays in its model.
        numbers = [each.number for each in self.decisions if not (self.running and each.kind == "label")]
        if numbers and "later edit" not in (response := self.api.undo(self.corpus, self.random.choice(numbers))).text:
            self.decisions = [each for each in self.decisions if each.number != ok(response)["number"]]

    def job(self):
        if not self.running:
            base = {"base_model_id": list(self.models)[-1]} if self.models else {}
            self.running = self.api.start_job(self.corpus, unit="utterance", **base), self.present()
            return
        (job, messages), self.running = self.running, None
        model = self.api.finished(job)["model_id"]
        self.models[model] = messages
        self.check_decisions(model)

    def check_rows(self):
        present, listed = self.present(), self.api.rows(self.corpus)
        # A row that has left takes its labels along, and comes back as another row.
        self.row_ids = {each: id_ for each, id_ in self.row_ids.items() if each in present}
        self.decisions = [each for each in self.decisions if each.kind != "label" or each.message in present]
        assert sorted(MESSAGE_OF[row["text"]] for row in listed) == sorted(present)

        imported = {each: label for own in self.imports.values() for each, label in own.items() if label}
        decided = {each.message: each for each in self.decisions if each.kind == "label"}
        for row in listed:
            message = MESSAGE_OF[row["text"]]
            assert self.row_ids.setdefault(message, row["id"]) == row["id"]
            if message in decided:
                assert bool(row["label"]) == bool(decided[message].intent_id)
            else:
                assert row["label"] == imported.get(message)
        corpus = ok(self.api.get(self.path))
        assert corpus["n_utterances"] == len(present)
        assert corpus["labels"] == Counter(row["label"] for row in listed if row["label"])

        holders = Counter(each for own in self.imports.values() for each in own)
        seen, expected = set(), []
        for own in self.imports.values():
            expected.append((len(own), len(own.keys() - seen), sum(holders[each] == 1 for each in own)))
            seen |= own.keys()
        imports = self.api.items(f"{self.path}/imports")
        assert [(each["n_utterances"], each["n_added"], each["n_exclusive"]) for each in imports] == expected

        for model, messages in self.models.items():
            messages &= present
            assert {MESSAGE_OF[row["text"]] for row in self.api.export(model)} == messages
            assert ok(self.api.get(f"/v1/models/{model}"))["n_utterances"] == len(messages)

    def check_decisions(self, model):
        names, dismissed, merged_into, placed, kept = {}, {}, {}, {}, set()

        def owner(intent_id):
            return owner(merged_into[intent_id]) if intent_id in merged_into else intent_id

        for each in self.decisions:
            if each.kind == "rename":
                names[each.intent_id] = each.name
            elif each.kind in ("dismiss", "accept"):
                dismissed[owner(each.intent_id)] = each.kind == "dismiss"
            elif each.kind == "merge":
                merged_into[each.others[0]] = each.intent_id
            elif each.kind == "split":
                kept.update(each.others)
                placed = {message: to for message, to in placed.items() if owner(to) != each.intent_id}
            else:
                placed[each.message] = each.intent_id
            if each.kind != "label":
                kept.add(each.intent_id)

        path = f"/v1/models/{model}/intents"
        intents = {each["id"]: each for each in self.api.items(path) + self.api.items(path, dismissed=True)}
        assert not merged_into.keys() & intents.keys()
        for intent_id in map(owner, kept):
            assert intents[intent_id]["dismissed"] == dismissed.get(intent_id, False)
            assert intents[intent_id]["name"] == names.get(intent_id, intents[intent_id]["name"])
        stored = {MESSAGE_OF[row["text"]]: row["intent_id"] for row in self.api.export(model)}
        labels = {MESSAGE_OF[row["text"]]: row["label"] for row in self.api.rows(self.corpus)}
        for message in placed.keys() & stored.keys():
            intent_id = owner(placed[message])
            if intent_id and intent_id not in intents:  # Only a label spoke of it, so it lives on by its name.
                assert intents[stored[message]]["name"] == labels[message]
            else:
                assert stored[message] == (None if dismissed.get(intent_id) else intent_id)
        assert self.api.intent_ids(model, [LOG[each][0] for each in stored]) == list(stored.values())


@pytest.mark.parametrize("seed", range(4))
def test_no_append_lowers_a_count_no_decision_is_lost_and_nothing_erased_returns(local, seed):
    work = Simulation(local, seed)
    work.append()
    work.check_rows()
    work.job()
    work.job()
    for _ in range(STEPS):
        steps = [work.append, work.label, work.label, work.edit, work.edit, work.edit, work.undo, work.job, work.job]
        removals = [] if work.running else [work.replace, work.delete, work.erase]
        work.random.choice(steps + removals)()
        work.check_rows()
    work.job()
    work.job()
