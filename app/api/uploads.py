"""The routes that bring rows in."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response, UploadFile
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from app.api.common import Body, IdempotencyKey, Name, Read, StoreDep
from app.api.corpora import CorpusRead, UtteranceFields
from app.errors import InvalidError
from app.formats.options import ReaderOptions
from app.formats.reading import accept, read
from app.formats.records import (
    AGENT,
    CUSTOMER,
    METADATA_FIELDS,
    METADATA_NAME_LENGTH,
    METADATA_VALUE_LENGTH,
    PublicFields,
)
from app.formats.rows import Row
from app.formats.speakers import role_of
from app.formats.text import check_text, storable
from app.store import Store, imports
from app.store.uploads import ImportReport, Upload

router = APIRouter(prefix="/corpora", tags=["corpora"])
PREVIEWED, MAX_POSTED = 20, 100_000
FORM_TYPES = ("multipart/form-data", "application/x-www-form-urlencoded")


class FileForm(ReaderOptions):
    model_config = ConfigDict(extra="forbid")

    file: UploadFile | None = None
    dry_run: bool = Field(False, description="Show what would be read, and store nothing.")

    def upload(
        self, idempotency_key: str | None = None, *, required: bool = True, familiar_fields: Collection[str] = ()
    ) -> Upload:
        report = ImportReport()
        if self.file:
            filename = storable(self.file.filename or "")[-200:]
            rows = read(self.file.file, filename, self, report, familiar_fields=familiar_fields)
            return Upload("file", rows, report, filename, idempotency_key)
        if required:
            raise InvalidError("There is no file. Send it as the form's field `file`, as in `curl -F file=@log.csv`.")
        return Upload("api", [], report, None, idempotency_key)


class CorpusForm(FileForm):
    name: Name | None = Field(None, description="By default, the file's name.")


_Role = Annotated[Literal["customer", "agent", "user", "assistant"], AfterValidator(lambda name: role_of(name))]
_FieldName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=METADATA_NAME_LENGTH),
    AfterValidator(check_text),
]
_LARGEST_EXACT = 2**53


def _field_value(value: object) -> object:
    """One check with one message, where a union would fail once for each of its types."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and len(value) <= METADATA_VALUE_LENGTH:
        return check_text(value).strip() or None
    if isinstance(value, int | float) and abs(value) <= _LARGEST_EXACT:
        return int(value) if value == int(value) else value
    if value is not None:
        raise ValueError(f"must be a text of up to {METADATA_VALUE_LENGTH} characters, or a number up to 2^53")
    return None


_Metadata = Annotated[
    dict[_FieldName, Annotated[str | int | float | None, BeforeValidator(_field_value)]],
    Field(max_length=METADATA_FIELDS, fail_fast=True, examples=[{"channel": "web", "csat": 4}]),
    AfterValidator(lambda fields: {name: value for name, value in fields.items() if value is not None} or None),
]


class UtteranceCreate(Body, PublicFields):
    """A row to add."""

    role: _Role = CUSTOMER
    """An agent's, or assistant's, turn is kept as context if it has a `conversation_id`."""
    metadata: _Metadata | None = None
    """Texts and numbers to filter and break down by. All of it is kept."""

    @model_validator(mode="after")
    def _only_utterances_have_labels(self) -> Self:
        if self.label and self.role == AGENT:
            raise ValueError("An agent's turn is not an utterance, and takes no label")
        return self


class Utterances(Body):
    utterances: list[UtteranceCreate] = Field(min_length=1, max_length=MAX_POSTED)


class Preview(Read):
    """What a dry run read."""

    n_utterances: int
    n_labeled: int
    n_labels: int
    labels: dict[str, int]
    report: ImportReport
    sample: list[UtteranceFields]


def _preview(upload: Upload, use_up: Callable[[Upload], object]) -> Preview:
    sample: list[UtteranceFields] = []
    labels: Counter[str] = Counter()

    def watched() -> Iterator[Row]:
        for utterance in upload.utterances:
            if len(sample) < PREVIEWED and utterance.role == CUSTOMER:
                sample.append(UtteranceFields.model_validate(utterance))
            if utterance.label:
                labels[utterance.label] += 1
            yield utterance

    use_up(replace(upload, utterances=watched()))
    counts = {"n_utterances": upload.report.n_utterances, "n_labeled": labels.total(), "n_labels": len(labels)}
    return Preview(**counts, labels=labels, report=upload.report, sample=sample)


def _append(
    store: Store, corpus_id: str, form: FileForm, idempotency_key: str | None, replacing: str | None = None
) -> CorpusRead | Preview:
    upload = form.upload(
        idempotency_key, familiar_fields=imports.metadata_fields(store, corpus_id, replacing=replacing)
    )
    if form.dry_run:
        return _preview(upload, lambda watched: imports.rehearse(store, corpus_id, watched, replacing=replacing))
    return CorpusRead.of(imports.append(store, corpus_id, upload, replacing=replacing))


async def _only_a_form(request: Request) -> None:
    """Options sent any other way would be ignored, and the upload would go ahead without them."""
    if not request.headers.get("content-type", FORM_TYPES[0]).lower().startswith(FORM_TYPES):
        raise HTTPException(415, "Send a multipart form, as in `curl -F file=@log.csv -F name=support`.")
    if request.query_params:
        raise InvalidError("Options go in the form, not in the URL, as in `curl -F file=@log.csv -F dry_run=true`.")
    if len((await request.form()).getlist("file")) > 1:
        raise InvalidError("The form has several files. Send one a request; POST /v1/corpora/{id}/files adds more.")


MULTIPART = Form(media_type=FORM_TYPES[0])
TAKES_A_FILE: dict[str, Any] = {"dependencies": [Depends(_only_a_form)]}


@router.post("", status_code=201, responses={200: {"model": Preview, "description": "A dry run."}}, **TAKES_A_FILE)
def create_corpus(
    form: Annotated[CorpusForm, MULTIPART], store: StoreDep, response: Response, idempotency_key: IdempotencyKey = None
) -> CorpusRead | Preview:
    """Create a corpus, from a file or empty. An import is all or nothing."""
    if form.dry_run:
        response.status_code = 200
        return _preview(form.upload(), lambda upload: deque(upload.utterances, maxlen=0))
    upload = form.upload(idempotency_key, required=False)
    return CorpusRead.of(imports.create_corpus(store, form.name or upload.filename or "Untitled", upload))


@router.post("/{corpus_id}/files", **TAKES_A_FILE)
def add_file(
    corpus_id: str, form: Annotated[FileForm, MULTIPART], store: StoreDep, idempotency_key: IdempotencyKey = None
) -> CorpusRead | Preview:
    """Append a file. The same file twice, or rows that the corpus already has, count once."""
    return _append(store, corpus_id, form, idempotency_key)


@router.put("/{corpus_id}/imports/{import_id}", **TAKES_A_FILE)
def replace_import(
    corpus_id: str,
    import_id: str,
    form: Annotated[FileForm, MULTIPART],
    store: StoreDep,
    idempotency_key: IdempotencyKey = None,
) -> CorpusRead | Preview:
    """Put a file in an import's place, in one step."""
    return _append(store, corpus_id, form, idempotency_key, replacing=import_id)


@router.post("/{corpus_id}/utterances")
def add_utterances(
    corpus_id: str, body: Utterances, store: StoreDep, idempotency_key: IdempotencyKey = None
) -> CorpusRead:
    report = ImportReport()
    utterances = accept(map(dict, body.utterances), report)
    return CorpusRead.of(imports.append(store, corpus_id, Upload("api", utterances, report, None, idempotency_key)))
