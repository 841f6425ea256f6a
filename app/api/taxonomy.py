"""Intents that users declare by name, with no labeled row."""

from fastapi import APIRouter, UploadFile
from pydantic import Field, ValidationError

from app.api.common import Body, Description, Name, StoreDep
from app.api.corpora import CorpusRead
from app.api.errors import describe_faults
from app.errors import InvalidError
from app.formats.limits import Limits
from app.formats.taxonomies import read_taxonomy
from app.store import corpora, imports
from models.taxonomy.declared import Declared

router = APIRouter(prefix="/corpora/{corpus_id}/intents", tags=["corpora"])


class IntentCreate(Body):
    name: Name = Field(examples=["track_order"])
    description: Description = Field(None, examples=["Wants to know where a parcel is."])


class Taxonomy(Body):
    intents: list[IntentCreate] = Field(max_length=Limits().labels)


@router.put("")
def declare_intents(corpus_id: str, body: Taxonomy, store: StoreDep) -> CorpusRead:
    """Set the intents that later jobs know by name. They replace those declared before."""
    corpus = corpora.declare(store, corpus_id, [Declared(each.name, each.description) for each in body.intents])
    return CorpusRead.of(imports.with_latest_report(store, corpus))


@router.put("/file")
def declare_intents_from_file(corpus_id: str, file: UploadFile, store: StoreDep) -> CorpusRead:
    """The same, from a list of names, a table of names and descriptions, JSON, or a Rasa domain."""
    return declare_intents(corpus_id, _checked(read_taxonomy(file.file, file.filename or "")), store)


def _checked(intents: list[dict[str, object]]) -> Taxonomy:
    try:
        return Taxonomy.model_validate({"intents": intents})
    except ValidationError as error:
        faults = [{**fault, "loc": ("file", *fault["loc"])} for fault in error.errors()]
        raise InvalidError(describe_faults(faults)) from error
