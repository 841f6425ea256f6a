"""Examples for a bot: a model's surest texts, and the labels that people have set since its job."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from app.curation.opened import OpenModel
from app.store import corpora, decisions, members
from models.arrays import Mask, evenly
from models.describing import pick_varied
from models.taxonomy.decisions import Labeling
from models.text.cleaning import clean
from models.text.names import label_key

POOL = 5000


def training_data(
    opened: OpenModel, min_confidence: float, cap: int, *, with_labeled: bool
) -> Iterator[tuple[str, list[str]]]:
    """Each intent's name with varied examples, cleaned, so that personal details stay behind."""
    entries, verdicts, index = opened.entries, opened.verdicts, opened.taxonomy.index
    newly_labeled, overruled = _labels_since_the_job(opened)
    # A label that was set through the API is in none of the user's files.
    in_no_file = _entries_of(opened, list(opened.history.labelings))
    eligible = np.where(entries.labeled, in_no_file | with_labeled, verdicts.confidences >= min_confidence) & ~overruled

    ids = {intent.name: intent.id for intent in opened.taxonomy.intents}
    for name in sorted({*ids, *newly_labeled}):
        texts = newly_labeled.get(name, [])[:cap]
        if name in ids and (room := cap - len(texts)):
            own = np.flatnonzero(eligible & opened.passing & (verdicts.intents == index[ids[name]]))
            own = evenly(own[np.argsort(-verdicts.confidences[own], kind="stable")], POOL)
            if len(own) > room:
                own = own[pick_varied(entries.points_of(own), room)]
            texts += [clean(row.text) for row in opened.first_rows(own)]
        if texts:
            yield name, list(dict.fromkeys(texts))


def _labels_since_the_job(opened: OpenModel) -> tuple[dict[str, list[str]], Mask]:
    """The texts under each name that the model has not learned, and the entries on which it is now out of date."""
    history, row = opened.history, opened.row
    learned = decisions.history(opened.store, row.corpus_id, row.afresh_at, row.corpus_revision).labelings
    labelings = history.labelings
    changed = [id_ for id_ in {*learned, *labelings} if _number(learned.get(id_)) != _number(labelings.get(id_))]
    keys = {
        id_: int(opened.entries.keys[entry])
        for id_, entry in members.entries_by_row(opened.store, row, changed).items()
    }
    moved_at = {
        key: decision.number
        for decision, _ in history.edits
        if decision.number in row.decisions
        for placing in decision.evidence.placings
        for key in placing.texts.keys
    }
    changed = [id_ for id_ in changed if moved_at.get(keys.get(id_, 0), 0) <= _number(labelings.get(id_))]

    names: dict[str, str | None] = {}
    texts = corpora.texts_of(opened.store, row.corpus_id, changed, opened.only.conditions)
    for id_ in sorted(texts.keys() & labelings.keys(), key=lambda id_: labelings[id_].number):
        names[clean(texts[id_])] = _name(opened, labelings[id_])
    by_name = defaultdict(list)
    for text, name in reversed(names.items()):
        if name:
            by_name[name].append(text)
    return by_name, np.isin(opened.entries.keys, [keys[id_] for id_ in changed if id_ in keys])


def _name(opened: OpenModel, labeling: Labeling) -> str | None:
    """That of the label's intent in this model, or the label itself where the model has none. None if dismissed."""
    if not labeling.label:
        return None
    taxonomy, history = opened.taxonomy, opened.history
    named = (intent.id for intent in taxonomy.intents if label_key(intent.name) == label_key(labeling.label))
    candidates = [labeling.intent_id, taxonomy.label_intents.get(labeling.label), *named]
    if not (part := next((each for each in candidates if each in taxonomy.parts), None)):
        return labeling.label
    intent = taxonomy.parts.owner(part)
    decided = history.own_id(intent.id)
    is_dismissed = history.parts.owner(decided).dismissed if decided in history.parts else intent.dismissed
    return None if is_dismissed else intent.name


def _number(labeling: Labeling | None) -> int:
    return labeling.number if labeling else 0


def _entries_of(opened: OpenModel, rows: list[int]) -> Mask:
    chosen = np.zeros(len(opened.entries), dtype=bool)
    chosen[list(members.entries_by_row(opened.store, opened.row, rows).values())] = True
    return chosen
