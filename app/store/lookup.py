"""Finds a resource by the id that a client gave, or says that there is none."""

from sqlalchemy.orm import Session

from app.errors import NotFoundError
from app.store.tables import Alias, Corpus, Job, Model, State


def corpus(session: Session, corpus_id: str, *, lock: bool = False, state: State = State.PUBLISHED) -> Corpus:
    found = session.get(Corpus, corpus_id, with_for_update=_no_key_update(lock))
    if not found or found.state != state:
        raise NotFoundError(f"There is no corpus {corpus_id!r}. GET /v1/corpora lists them.")
    return found


def job(session: Session, job_id: str, *, lock: bool = False) -> Job:
    found = session.get(Job, job_id, with_for_update=_no_key_update(lock))
    if not found:
        raise NotFoundError(f"There is no job {job_id!r}. GET /v1/jobs lists them.")
    return found


def model(session: Session, id_or_alias: str, *, lock: bool = False) -> Model:
    alias = session.get(Alias, id_or_alias)
    found = session.get(Model, alias.model_id if alias else id_or_alias, with_for_update=_no_key_update(lock))
    if not found or found.state != State.PUBLISHED:
        raise NotFoundError(f"There is no model or alias {id_or_alias!r}. GET /v1/models and /v1/aliases list them.")
    return found


def _no_key_update(lock: bool) -> dict[str, bool] | None:
    """The lock that keeps other writers of a row out, yet lets rows that refer to it be inserted."""
    return {"key_share": True} if lock else None
