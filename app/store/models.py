"""Models and their intents."""

from collections.abc import Collection, Sequence

from sqlalchemy import func, select, update

from app.errors import ConflictError, NotFoundError
from app.formats.text import listed
from app.store import Store, edits, keys, lookup, purging
from app.store.paging import Page, Paging, page
from app.store.tables import ACTIVE, Alias, Import, Intent, Job, Model, State
from models.inference import persistence
from models.inference.entries import Entries
from models.inference.model import Model as ServedModel


def get(store: Store, id_or_alias: str) -> Model:
    with store.database.reading() as session:
        return lookup.model(session, id_or_alias)


def newest_first(store: Store, corpus_id: str | None, paging: Paging) -> Page[Model]:
    with store.database.reading() as session:
        query = select(Model).where(Model.state == State.PUBLISHED)
        if corpus_id is not None:
            query = query.where(Model.corpus_id == lookup.corpus(session, corpus_id).id)
        return page(session, query, [Model.created_at, Model.id], paging, descending=True)


def revisions(store: Store, model_ids: Collection[str]) -> dict[str, int]:
    """Of those that still exist."""
    with store.database.reading() as session:
        query = select(Model.id, Model.revision).where(Model.id.in_(model_ids), Model.state == State.PUBLISHED)
        return dict(session.execute(query).all())


def count_rows_since(store: Store, model: Model) -> int:
    with store.database.reading() as session:
        query = select(func.sum(Import.n_added)).filter_by(corpus_id=model.corpus_id, state=State.PUBLISHED)
        return session.scalar(query.where(Import.revision > model.corpus_revision)) or 0


def intents(store: Store, model: Model) -> Sequence[Intent]:
    """Largest first, dismissed ones included."""
    with store.database.reading() as session:
        rows = session.scalars(select(Intent).where(Intent.model_id == model.id))
        return sorted(rows, key=lambda intent: (-intent.size, intent.name))


def intent(store: Store, model: Model, intent_id: str) -> Intent:
    with store.database.reading() as session:
        if found := session.get(Intent, (model.id, intent_id)):
            return found
    raise NotFoundError(f"The model has no intent {intent_id!r}. GET /v1/models/{model.id}/intents lists them.")


def load(store: Store, model: Model, earlier: ServedModel | None = None) -> ServedModel:
    """With its edits. Given an earlier revision of it, no file is read."""
    if not earlier:
        with store.artifacts.opened(keys.model(model, "serving")) as folder:
            earlier = persistence.load_model(folder)
    return earlier.with_edits(list(edits.in_force(store, model).values()))


def load_placements(store: Store, model: Model) -> Entries:
    with store.artifacts.opened(keys.model(model, "placements")) as folder:
        return persistence.load_placements(folder)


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
