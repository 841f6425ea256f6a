"""Works out what a change to the log of edits does to a model's stored members and intents."""

from dataclasses import replace

from app.curation.opened import OpenModel
from app.store import results
from app.store.edits import Outcome
from models.arrays import Ints
from models.describing.summaries import summarise
from models.encoding.runtime import Encoder
from models.taxonomy.routing import Taxonomy, changes
from models.text.cleaning import clean


def outcome_of(opened: OpenModel, taxonomy: Taxonomy, encoder: Encoder) -> Outcome:
    """An intent that is named by its id gets a name from its members."""
    present = opened.taxonomy
    if taxonomy.decides_as(present):
        return Outcome(taxonomy)
    after = opened.entries.decide(taxonomy, opened.model.threshold)
    changed, touched = changes(present, opened.verdicts, taxonomy, after)
    example_ids: dict[int, int] = {}

    def texts_of(entries: Ints) -> dict[int, str]:
        rows = opened.first_rows(entries)
        example_ids.update((row.entry, row.id) for row in rows)
        return {row.entry: clean(row.text) for row in rows}

    summaries = summarise(
        [replace(each, name="") if each.name == each.id else each for each in taxonomy.intents],
        opened.entries,
        after,
        described=touched | (taxonomy.index.keys() - present.index.keys()),
        texts_of=texts_of,
        embeddings_of=lambda _, texts: encoder.embed(texts),
        encoder=encoder,
    )
    verdicts = zip(changed.tolist(), results.verdicts_of(taxonomy, after, changed), strict=True)
    return Outcome(taxonomy, summaries, example_ids, verdicts)
