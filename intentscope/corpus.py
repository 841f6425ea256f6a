"""Utterances and their labels, as uploaded."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import Enum
from os import PathLike
from pathlib import Path
from typing import Any, Final, Unpack

from intentscope import options, sources
from intentscope.connection import Connection, batches, segment, several
from intentscope.display import printable
from intentscope.errors import IntentscopeError, UnavailableError
from intentscope.job import Job
from intentscope.model import Model
from intentscope.options import Filter, JobOptions, ReaderOptions
from intentscope.records import CorpusInfo, Decision, Import, Records, Report, Turn, Utterance, id_of
from intentscope.sources import Source

Taxonomy = str | PathLike[str] | Mapping[str, str | None] | Iterable[str | Mapping[str, Any]]
"""A file's path, descriptions by name, or a list of names or of `{"name", "description"}`."""


class NoneOfThese(Enum):
    NONE_OF_THESE = "none of these"


NONE_OF_THESE: Final = NoneOfThese.NONE_OF_THESE
"""In place of a label: the text belongs to no intent."""


class Corpus:
    """It keeps no copy of anything, so every answer is up to date."""

    def __init__(self, connection: Connection, id: str) -> None:
        self._connection, self._path = connection, f"/corpora/{segment(id)}"
        self.id = id

    def __repr__(self) -> str:
        """What it holds, and what the latest import skipped or noted."""
        info = self.info
        labeled = f"{info.n_labeled:,} of them under {info.n_labels} labels" if info.n_labels else "none labeled"
        skipped = "".join(f" Skipped {count:,}: {reason}." for reason, count in info.report.skipped.items())
        if info.report.n_duplicates:
            skipped += f" Counted once: {info.report.n_duplicates:,} repeated."
        if n_agent_turns := info.report.get("n_agent_turns"):
            skipped = f" Kept as context: {n_agent_turns:,} agents' turns.{skipped}"
        within = f" in {info.n_conversations:,} conversations" if info.get("n_conversations") else ""
        lines = [f"{info.n_utterances:,} utterances{within}, {labeled}.{skipped}", *info.report.notes]
        return "\n".join(map(printable, lines))

    @property
    def info(self) -> CorpusInfo:
        return CorpusInfo(self._connection.call("GET", self._path))

    def utterances(self, limit: int | None = None, **only: Unpack[Filter]) -> Records[Utterance]:
        """In upload order."""
        return Records(
            map(Utterance, self._connection.items(f"{self._path}/utterances", limit, **options.as_query(only)))
        )

    def conversation(
        self, utterance: Utterance | int | None = None, *, conversation_id: str | int | None = None
    ) -> Records[Turn]:
        """Both sides' turns, in order, of the conversation that has this utterance, or this id."""
        utterance_id = None if utterance is None else id_of(utterance)
        named = {"utterance_id": utterance_id, "conversation_id": _as_stored(conversation_id)}
        return Records(map(Turn, self._connection.items(f"{self._path}/turns", None, **named)))

    def imports(self) -> Records[Import]:
        """Oldest first."""
        return Records(map(Import, self._connection.items(f"{self._path}/imports")))

    def append(
        self, source: Source, *, replacing: Import | str | None = None, **reader: Unpack[ReaderOptions]
    ) -> Report:
        """Add rows, all or none, perhaps in the place of an earlier import. Rows that it has already count once."""
        method, path = ("PUT", self._import_path(replacing)) if replacing else ("POST", f"{self._path}/files")
        return Report(send_file(self._connection, method, path, source, reader)["report"])

    def remove_import(self, import_: Import | str) -> None:
        self._connection.change("DELETE", self._import_path(import_))

    def label(
        self,
        labels: Mapping[int, str | NoneOfThese | None],
        *,
        model: Model | str | None = None,
        revision: int | None = None,
    ) -> None:
        """Set labels by utterance id, for the next job. A missing value takes a label away.

        With `model`, the names are those of its intents, whatever they are called by now. With `revision`, which
        `info` gives, a row that someone has labeled since then is a StaleError.
        """
        headers = {"If-Match": "*" if revision is None else str(revision)}
        for batch in batches(labels.items()):
            body = {"labels": [_labeling(*each) for each in batch], "model_id": getattr(model, "id", model)}
            self._connection.change("PUT", f"{self._path}/labels", json=body, headers=headers)

    def declare(self, intents: Taxonomy) -> None:
        """Set the intents that later jobs know by name, with no labeled row. They replace those declared before."""
        if isinstance(intents, str | PathLike):
            with sources.opened(Path(intents)) as file:
                self._connection.change("PUT", f"{self._path}/intents/file", files={"file": file})
            return
        if isinstance(intents, Mapping):
            intents = [{"name": name, "description": description} for name, description in intents.items()]
        items = [each if isinstance(each, Mapping) else {"name": each} for each in several(intents)]
        self._connection.change("PUT", f"{self._path}/intents", json={"intents": items})

    def decisions(self, limit: int | None = None) -> Records[Decision]:
        """Labels, and edits to any of its models, newest first."""
        return Records(map(Decision, self._connection.items(f"{self._path}/decisions", limit)))

    def undo(self, decision: Decision | int) -> Decision:
        """Take back this decision alone, given as itself or by its number."""
        number = decision.number if isinstance(decision, Decision) else decision
        return Decision(self._connection.change("POST", f"{self._path}/decisions/{number}/undo"))

    def erase(
        self,
        utterances: Iterable[Utterance | int] | int = (),
        *,
        external_ids: Iterable[str | int] | int = (),
        conversation_ids: Iterable[str | int] | int = (),
    ) -> int:
        """Remove rows or whole conversations from the corpus and from its models. Gives the number of utterances."""
        named = {
            "utterance_ids": map(id_of, several(utterances)),
            "external_ids": filter(None, map(_as_stored, several(external_ids))),
            "conversation_ids": filter(None, map(_as_stored, several(conversation_ids))),
        }
        bodies = ({field: batch} for field, ids in named.items() for batch in batches(ids))
        return sum(self._connection.change("POST", f"{self._path}/erase", json=body)["n_erased"] for body in bodies)

    def discover(self, *, progress: bool = True, **job: Unpack[JobOptions]) -> Model:
        """Run a job and give its model. Ctrl-C cancels it."""
        started = self.start_job(**job)
        try:
            self._connection.cancel_on_exit(started.id)
            return started.wait(progress=progress)
        except (KeyboardInterrupt, SystemExit):
            with suppress(IntentscopeError):
                started.cancel()
            raise

    def start_job(self, **job: Unpack[JobOptions]) -> Job:
        """As `discover`, but without waiting."""
        options.check(job, JobOptions)
        return Job(self._connection, self._connection.call("POST", "/jobs", json={"corpus_id": self.id, **job})["id"])

    def delete(self, *, cascade: bool = False) -> None:
        """Refused while it has jobs or models, unless `cascade` deletes them too."""
        self._connection.change("DELETE", self._path, params={"cascade": cascade})

    @contextmanager
    def deleted_on_failure(self) -> Iterator[None]:
        """For a corpus that is of no use without its first model. An outage is no failure: the job may yet finish."""
        try:
            yield
        except UnavailableError:
            raise
        except BaseException:
            with suppress(IntentscopeError):  # Whatever went wrong before this matters more.
                self.delete(cascade=True)
            raise

    def _import_path(self, import_: Import | str) -> str:
        return f"{self._path}/imports/{segment(id_of(import_))}"


def send_file(
    connection: Connection, method: str, path: str, source: Source, reader: Mapping[str, Any], **fields: Any
) -> Any:
    options.check(reader, ReaderOptions)
    form = options.as_form({**sources.implied_options(source), **reader, **fields})
    with sources.opened(source) as file:
        return connection.change(method, path, files={"file": file}, data=form)


def _labeling(utterance_id: int, label: Any) -> dict[str, Any]:
    if label is NONE_OF_THESE:
        return {"utterance_id": utterance_id, "none_of_these": True}
    return {"utterance_id": utterance_id, "label": _as_stored(label)}


def _as_stored(value: Any) -> str | None:
    """A label or an id as an upload would have stored it."""
    value = sources.plain(value)
    return None if value is None else str(value)
