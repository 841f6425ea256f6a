"""The routes that bring rows in."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response, UploadFile
from pydantic import ConfigDict, Field

from app.api.common import Body, IdempotencyKey, Name, Read, StoreDep
from app.api.corpora import CorpusRead, UtteranceFields
from app.errors import InvalidError
from app.formats.options import ReaderOptions
from app.formats.reading import accept, read
from app.formats.records import PublicFields, Utterance
from app.formats.text import storable
from app.store import Store, imports
from app.store.uploads import ImportReport, Upload

router = APIRouter(prefix="/corpora", tags=["corpora"])
PREVIEWED, MAX_POSTED = 20, 100_000
FORM_TYPES = ("multipart/form-data", "application/x-www-form-urlencoded")


class FileForm(ReaderOptions):
    model_config = ConfigDict(extra="forbid")

    file: UploadFile | None = None
    dry_run: bool = Field(False, description="Show what would be read, and store nothing.")

    def upload(self, idempotency_key: str | None = None, *, required: bool = True) -> Upload:
        report = ImportReport()
        if self.file:
            filename = storable(self.file.filename or "")[-200:]
            return Upload("file", read(self.file.file, filename, self, report), report, filename, idempotency_key)
        if required:
            raise InvalidError("There is no file. Send it as the form's field `file`, as in `curl -F file=@log.csv`.")
        return Upload("api", [], report, None, idempotency_key)


class CorpusForm(FileForm):
    name: Name | None = Field(None, description="By default, the file's name.")


class UtteranceCreate(Body, PublicFields):
    """A row to add."""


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

    def watched() -> Iterator[Utterance]:
        for utterance in upload.utterances:
            if len(sample) < PREVIEWED:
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
    if form.dry_run:
        return _preview(form.upload(), lambda upload: imports.rehearse(store, corpus_id, upload, replacing=replacing))
    return CorpusRead.of(imports.append(store, corpus_id, form.upload(idempotency_key), replacing=replacing))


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
