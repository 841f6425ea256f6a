"""Models and their intents."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import func, select, update

from app.errors import ConflictError, DamagedError, NotFoundError
from app.formats.text import listed
from app.store import Store, edits, keys, lookup, members, purging, tallies
from app.store.filters import EVERYTHING, Filter
from app.store.paging import Page, Paging, page
from app.store.tables import ACTIVE, Alias, Import, Intent, Job, Model, State
from models.inference import persistence
from models.inference.entries import Entries
from models.inference.model import IntentModel
from models.inference.witness import Witness
from models.taxonomy.routing import Taxonomy
from models.text.cleaning import CLEANING_VERSION


def get(store: Store, id_or_alias: str) -> Model:
    with store.database.reading() as session:
        return lookup.model(session, id_or_alias)


def newest_first(store: Store, corpus_id: str | None, paging: Paging) -> Page[Model]:
    with store.database.reading() as session:
        query = select(Model).where(Model.state == State.PUBLISHED)
        if corpus_id is not None:
            query = query.where(Model.corpus_id == lookup.corpus(session, corpus_id).id)
        return page(session, query, [Model.created_at, Model.id], paging, descending=True)


def versions(store: Store, model_ids: Collection[str]) -> dict[str, int]:
    """Of those that still exist."""
    with store.database.reading() as session:
        query = select(Model.id, Model.version).where(Model.id.in_(model_ids), Model.state == State.PUBLISHED)
        return dict(session.execute(query).all())


def count_rows_since(store: Store, model: Model) -> int:
    with store.database.reading() as session:
        query = select(func.sum(Import.n_added)).filter_by(corpus_id=model.corpus_id, state=State.PUBLISHED)
        return session.scalar(query.where(Import.revision > model.corpus_revision)) or 0


def intents(store: Store, model: Model, only: Filter = EVERYTHING) -> Sequence[Intent]:
    """Largest first, in the model's unit, dismissed ones included. Their sizes count the rows that pass the filter."""
    by_conversation = model.unit == "conversation"
    with store.database.reading() as session:
        rows = session.scalars(select(Intent).where(Intent.model_id == model.id)).all()
    if only:
        sizes = tallies.sizes(store, model, only)
        for row in rows:
            size = sizes.get(row.id, tallies.Size())
            row.size, row.n_conversations = size.n_requests, size.n_conversations
    return sorted(rows, key=lambda intent: (-intent.n_conversations * by_conversation, -intent.size, intent.name))


def intent(store: Store, model: Model, intent_id: str) -> Intent:
    with store.database.reading() as session:
        if found := session.get(Intent, (model.id, intent_id)):
            return found
    raise NotFoundError(f"The model has no intent {intent_id!r}. GET /v1/models/{model.id}/intents lists them.")


def load(store: Store, model: Model, earlier: IntentModel | None = None) -> IntentModel:
    """With its edits. Given an earlier version of it, no file is read."""
    if not model.taxonomy or model.cleaning_version < CLEANING_VERSION:
        raise DamagedError(
            f"{model.id} could not be upgraded, since its stored files are missing or damaged. "
            "Restore them from a backup and restart, or run a new job with base_model_id null."
        )
    taxonomy = Taxonomy.from_json(model.taxonomy).extended(list(edits.in_force(store, model).values()))
    if earlier:
        return replace(earlier, taxonomy=taxonomy)
    with store.artifacts.opened(keys.model(model, model.serving_folder)) as folder:
        return persistence.load_model(folder, taxonomy)


def load_entries(store: Store, model: Model) -> Entries:
    with store.artifacts.opened(keys.model(model, "placements")) as folder:
        return persistence.load_entries(folder)


def witness(store: Store, row: Model, model: IntentModel, entries: Entries) -> Witness:
    return Witness(model, entries, row.summary["n_texts"], partial(members.with_each_text, store, row))


def successor(store: Store, model_id: str) -> str | None:
    """The newest model of the same corpus, if that is another."""
    corpus_id = select(Model.corpus_id).where(Model.id == model_id).correlate(None).scalar_subquery()
    siblings = select(Model.id).filter_by(corpus_id=corpus_id, state=State.PUBLISHED)
    with store.database.reading() as session:
        newest = session.scalar(siblings.order_by(Model.created_at.desc()).limit(1))
    return None if newest == model_id else newest


def remove(store: Store, id_or_alias: str) -> None:
    with store.database.writing() as session:
        model = lookup.model(session, id_or_alias)
        lookup.corpus(session, model.corpus_id, lock=True)  # First, as when a job takes a base or the corpus goes.
        model = lookup.model(session, model.id, lock=True)
        if aliases := session.scalars(select(Alias.name).where(Alias.model_id == model.id)).all():
            raise ConflictError(f"The aliases {listed(aliases)} point at the model. Switch or delete them first.")
        if heirs := session.scalars(select(Job.id).where(Job.base_model_id == model.id, Job.status.in_(ACTIVE))).all():
            raise ConflictError(f"The model is the base of the jobs {listed(heirs)}. Wait for them, or cancel them.")
        model.state = State.DELETED
        session.execute(update(Job).where(Job.model_id == model.id).values(model_id=None))
    purging.purge_model(store, model.id)
