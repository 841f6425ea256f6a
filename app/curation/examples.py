"""The rows that show what an intent holds."""

from collections.abc import Sequence

from app.store import Store, members
from app.store.filters import Filter
from app.store.paging import Paging
from app.store.tables import Intent, Model

EXAMPLES, READ_FOR_EXAMPLES = 5, 50


def examples_of(store: Store, model: Model, intents: Sequence[Intent], only: Filter) -> dict[str, list[str]]:
    """By id: each one's own examples, or under a filter its most typical texts that pass."""
    if not only:
        rows = members.with_ids(store, model, [id_ for intent in intents for id_ in intent.example_ids])
        return {intent.id: [rows[id_].text for id_ in intent.example_ids if id_ in rows] for intent in intents}
    pages = {
        each.id: members.most_typical_first(store, model, each.id, only, Paging(READ_FOR_EXAMPLES)) for each in intents
    }
    return {id_: list(dict.fromkeys(row.text for row in page.items))[:EXAMPLES] for id_, page in pages.items()}
