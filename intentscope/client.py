"""The way in: a service's corpora, jobs, models and aliases."""

import sys
from collections.abc import Iterator
from os import PathLike
from types import EllipsisType
from typing import Any, Self, Unpack

from intentscope import options
from intentscope.connection import Connection, segment
from intentscope.corpus import Corpus, Taxonomy, send_file
from intentscope.job import Job
from intentscope.model import Model
from intentscope.options import JobOptions, Options, ReaderOptions
from intentscope.records import Alias, CorpusSummary, JobInfo, ModelInfo, Preview, Records, id_of
from intentscope.sources import Source


def discover(
    source: Source,
    *,
    url: str | None = None,
    api_key: str | None = None,
    data_dir: str | PathLike[str] | None = None,
    name: str | None = None,
    intents: Taxonomy | None = None,
    progress: bool = True,
    **given: Unpack[Options],
) -> Model:
    """Find the intents in a file, a DataFrame or a list of texts.

    It takes the reader's options, such as `text_column` and `label_column`, and the job's, such as `encoder` and
    `n_intents`. With no `url`, the service runs in a child process, and keeps the corpus and the model in `data_dir`.
    `intents` declares the known ones by name, as `Corpus.declare` does.
    """
    client = Client(url, api_key=api_key, data_dir=data_dir)
    try:
        return client.discover(source, name=name, intents=intents, progress=progress, **given)
    except BaseException:
        client.close()  # A notebook keeps the traceback, which would keep the service.
        raise


class Client:
    """The service at `url`, or else that of the data directory, which is started when it is first needed."""

    def __init__(
        self, url: str | None = None, *, api_key: str | None = None, data_dir: str | PathLike[str] | None = None
    ) -> None:
        self._connection = Connection(url, api_key, data_dir)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the service that was started for it, unless others use that. Python's exit does so too."""
        self._connection.close()

    @property
    def url(self) -> str:
        return self._connection.url

    def discover(
        self,
        source: Source,
        *,
        name: str | None = None,
        intents: Taxonomy | None = None,
        progress: bool = True,
        **given: Unpack[Options],
    ) -> Model:
        """Upload, and run a job. If that gives no model, the corpus is not kept."""
        options.check(given, Options)
        corpus = self.upload(source, name=name, **options.select(given, ReaderOptions))
        with corpus.deleted_on_failure():
            if intents is not None:
                corpus.declare(intents)
            if progress:
                print(f"Read {corpus}", file=sys.stderr)
            return corpus.discover(progress=progress, **options.select(given, JobOptions))

    def upload(self, source: Source, *, name: str | None = None, **reader: Unpack[ReaderOptions]) -> Corpus:
        created = send_file(self._connection, "POST", "/corpora", source, reader, name=name)
        return self.corpus(created["id"])

    def preview(self, source: Source, **reader: Unpack[ReaderOptions]) -> Preview:
        """What `upload` would read. Nothing is stored."""
        return Preview(send_file(self._connection, "POST", "/corpora", source, reader, dry_run=True))

    def corpus(self, corpus: CorpusSummary | str) -> Corpus:
        return Corpus(self._connection, id_of(corpus))

    def job(self, job: JobInfo | str) -> Job:
        return Job(self._connection, id_of(job))

    def model(self, model: ModelInfo | str) -> Model:
        """By its id or an alias. Through an alias, `classify` follows every switch."""
        return Model(self._connection, id_of(model))

    def corpora(self) -> Records[CorpusSummary]:
        """Newest first, as are jobs and models."""
        return Records(map(CorpusSummary, self.items("/corpora")))

    def jobs(self) -> Records[JobInfo]:
        return Records(map(JobInfo, self.items("/jobs")))

    def models(self) -> Records[ModelInfo]:
        return Records(map(ModelInfo, self.items("/models")))

    def aliases(self) -> Records[Alias]:
        return Records(map(Alias, self.items("/aliases")))

    def set_alias(
        self,
        name: str,
        model: Model | str,
        *,
        save_unmatched_to: Corpus | str | EllipsisType | None = ...,
        confirm: bool = False,
    ) -> Alias:
        """Point an alias at a model. `confirm` does so even if that loses edits.

        `save_unmatched_to` collects its "none of these" traffic. None stops that; left out, it stays as it is.
        """
        body: dict[str, Any] = {"model_id": getattr(model, "id", model), "confirm": confirm}
        if save_unmatched_to is not ...:
            body["save_unmatched_to"] = getattr(save_unmatched_to, "id", save_unmatched_to)
        return Alias(self._connection.change("PUT", f"/aliases/{segment(name)}", json=body))

    def roll_back_alias(self, name: str, *, confirm: bool = False) -> Alias:
        path = f"/aliases/{segment(name)}/rollback"
        return Alias(self._connection.change("POST", path, params={"confirm": confirm}))

    def delete_alias(self, name: str) -> None:
        self._connection.change("DELETE", f"/aliases/{segment(name)}")

    def call(self, method: str, path: str, **arguments: Any) -> Any:
        """Any route under /v1 that answers with JSON. It takes httpx's `json`, `params`, `files` and `headers`."""
        send = self._connection.call if method.upper() == "GET" else self._connection.change
        return send(method, path, **arguments)

    def items(self, path: str, **query: Any) -> Iterator[Any]:
        """Every item of any list under /v1, read a page at a time."""
        return self._connection.items(path, **query)
