"""Names such as `production` that stand for a model."""

from collections.abc import Sequence
from types import EllipsisType

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.errors import ConflictError, NotFoundError
from app.store import Store, lookup
from app.store.tables import Alias, Decision, Model


def every(store: Store) -> Sequence[Alias]:
    with store.database.reading() as session:
        return session.scalars(select(Alias).order_by(Alias.name)).all()


def get(store: Store, name: str) -> Alias:
    with store.database.reading() as session:
        return _existing(session.get(Alias, name), name)


def point(
    store: Store, name: str, model_id: str, save_unmatched_to: str | EllipsisType | None, *, confirmed: bool
) -> Alias:
    """With an ellipsis for `save_unmatched_to`, that stays as it is."""
    try:
        with store.database.writing() as session:
            if isinstance(save_unmatched_to, str):
                lookup.corpus(session, save_unmatched_to, lock=True)
            model = lookup.model(session, model_id, lock=True)
            alias = session.get(Alias, name, with_for_update=True) or Alias(name=name, model_id=model.id)
            if alias.model_id != model.id:
                if not confirmed:
                    _check_edits_kept(session, alias, model)
                alias.previous_model_id, alias.model_id = alias.model_id, model.id
            if save_unmatched_to is not ...:
                alias.save_unmatched_to = save_unmatched_to
            session.add(alias)
    except IntegrityError as error:
        raise ConflictError(f"Someone else has just created the alias {name!r}. Look at it, then try again.") from error
    return alias


def remove(store: Store, name: str) -> None:
    with store.database.writing() as session:
        session.delete(_existing(session.get(Alias, name, with_for_update=True), name))


def _check_edits_kept(session: Session, alias: Alias, model: Model) -> None:
    served = session.get_one(Model, alias.model_id)
    undone = select(Decision.number).where(Decision.corpus_id == served.corpus_id, Decision.undone_at.is_not(None))
    kept = model.decisions if model.corpus_id == served.corpus_id else []
    if lacking := {*served.decisions} - {*kept, *session.scalars(undone)}:
        raise ConflictError(
            f"{model.id} lacks {len(lacking)} of the edits that {alias.name!r} now serves. Run a job with "
            f"base_model_id={alias.name!r} to carry them over, or pass confirm=true to switch without them."
        )


def _existing(alias: Alias | None, name: str) -> Alias:
    if not alias:
        raise NotFoundError(f"There is no alias {name!r}. GET /v1/aliases lists them.")
    return alias
