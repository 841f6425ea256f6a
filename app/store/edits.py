"""A model's append-only log of edits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from sqlalchemy import bindparam, select, update

from app.errors import StaleError
from app.store import Store, lookup, results
from app.store.database import chunks
from app.store.paging import Page, Paging, page
from app.store.tables import Edit, Member, Model, now
from models.describing.summaries import Profile
from models.taxonomy import edits
from models.taxonomy.routing import Taxonomy

UNDO = "undo"


@dataclass(frozen=True)
class Effect:
    """What an edit does to the stored members and intents."""

    taxonomy: Taxonomy
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    example_ids: Mapping[int, int] = field(default_factory=dict)
    changed_entries: Iterable[tuple[int, tuple[str | None, str, float]]] = ()


def in_force(store: Store, model: Model) -> dict[int, edits.Edit]:
    """The edits up to the model's revision that have not been undone, by revision."""
    query = select(Edit).where(Edit.model_id == model.id, Edit.revision <= model.revision).order_by(Edit.revision)
    found: dict[int, edits.Edit] = {}
    with store.database.reading() as session:
        for row in session.scalars(query):
            if row.kind == UNDO:
                del found[row.change["revision"]]
            else:
                found[row.revision] = edits.KINDS[row.kind](**row.change)
    return found


def newest_first(store: Store, model: Model, paging: Paging) -> Page[Edit]:
    with store.database.reading() as session:
        return page(session, select(Edit).filter_by(model_id=model.id), [Edit.revision], paging, descending=True)


def edit_id(model_id: str, revision: int) -> str:
    return f"{model_id}:{revision}"


def check_revision(model: Model, expected: int) -> None:
    if model.revision != expected:
        raise StaleError(
            f"The model is at revision {model.revision}, not {expected}: someone else has edited it. "
            f"See what changed at GET /v1/models/{model.id}/edits, then try again."
        )


def record(store: Store, edit: Edit, effect: Effect) -> Model:
    """Append the edit and apply its effect, unless another has taken its revision."""
    verdict = ("intent_id", "nearest_intent_id", "confidence")
    rewrite = update(Member).where(Member.model_id == edit.model_id, Member.entry == bindparam("changed"))
    with store.database.writing() as session:
        model = lookup.model(session, edit.model_id, lock=True)
        check_revision(model, edit.revision - 1)
        for chunk in chunks(effect.changed_entries):
            values = [{"changed": entry, **dict(zip(verdict, values, strict=True))} for entry, values in chunk]
            session.connection().execute(rewrite, values)
        results.write_intents(session, model, effect.taxonomy, effect.profiles, effect.example_ids)
        # An undo takes its edit's id away, and a new edit brings its own.
        toggled = edit_id(model.id, edit.change["revision"] if edit.kind == UNDO else edit.revision)
        model.revision, model.edited_at, model.edit_ids = edit.revision, now(), sorted({*model.edit_ids} ^ {toggled})
        session.add(edit)
    return model
