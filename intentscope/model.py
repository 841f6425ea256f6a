"""A job's result: its intents, to read, edit, classify into and export."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from difflib import get_close_matches
from itertools import accumulate
from os import PathLike
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack

from intentscope import display, options
from intentscope.connection import Connection, segment, several
from intentscope.errors import InvalidError, NotFoundError
from intentscope.options import ExportOptions, Filter
from intentscope.records import (
    Assignment,
    Cell,
    Classification,
    Conversation,
    Coverage,
    Edit,
    Intent,
    Mean,
    MetadataField,
    ModelInfo,
    NamedIntent,
    Records,
    ReviewItem,
    Trend,
    Utterance,
    id_of,
)
from intentscope.sources import as_text

if TYPE_CHECKING:
    from intentscope.corpus import Corpus

T = TypeVar("T")
A = TypeVar("A", bound=Assignment)
IntentRef = NamedIntent | str
"""An intent, its name or its id."""
Format = Literal["jsonl", "csv", "rasa", "dialogflow"]

FORMATS: dict[str, Format] = {".jsonl": "jsonl", ".csv": "csv", ".yml": "rasa", ".yaml": "rasa"}
# A request of this size stays within the service's default limits, whatever its `top_k` and its script.
BATCH_TEXTS = 1000
BATCH_CHARACTERS = 2**21
TURN_SIZE = 100
"""The characters that a turn counts for beside its text, which keeps a batch under the limit of turns."""


class Model:
    """`info`, `intents` and `assignments` are read once, and again after this client changes anything."""

    def __init__(self, connection: Connection, id_or_alias: str) -> None:
        self._connection, self._path = connection, f"/models/{segment(id_or_alias)}"
        self._id_or_alias = id_or_alias
        self._copies: dict[str, Any] = {}
        self._copied_at = connection.n_changes
        self._seen: tuple[int, str] | None = None

    def __repr__(self) -> str:
        return display.as_text(*self._shown())

    def _repr_html_(self) -> str:
        return display.as_html(*self._shown())

    @property
    def id(self) -> str:
        return self._id_or_alias if self._id_or_alias.startswith("mod_") else self.info.id

    @property
    def info(self) -> ModelInfo:
        return self._copy("info", lambda: ModelInfo(self._connection.call("GET", self._path)))

    @property
    def corpus(self) -> "Corpus":
        from intentscope.corpus import Corpus

        return Corpus(self._connection, self.info.corpus_id)

    @property
    def intents(self) -> Records[Intent]:
        """Largest first."""
        return self._copy("intents", lambda: Records(map(Intent, self._items("intents"))))

    @property
    def dismissed(self) -> Records[Intent]:
        return self._copy("dismissed", lambda: Records(map(Intent, self._items("intents", dismissed=True))))

    @property
    def assignments(self) -> Records[Assignment]:
        """Every utterance with its intent, in upload order."""
        return self._copy("assignments", lambda: self._named(Assignment, self._items("utterances")))

    def refresh(self) -> None:
        """Take in what others have changed."""
        self._copies, self._seen = {}, None
        self._version()

    def intent(self, intent: IntentRef) -> Intent:
        every = [*self.intents, *self.dismissed]
        wanted = id_of(intent)
        if found := next((each for each in every if wanted in (each.id, each.name)), None):
            return found
        matches = get_close_matches(str(wanted), [each.name for each in every], n=1)
        guess = "".join(f" Did you mean {match!r}?" for match in matches)
        raise NotFoundError(f"The model has no intent {wanted!r}.{guess}")

    def members(
        self,
        intent: IntentRef | None,
        *,
        containing: str | None = None,
        limit: int | None = None,
        **only: Unpack[Filter],
    ) -> Records[Assignment]:
        """An intent's utterances, most typical first. None gives those that fit no intent."""
        path = "unassigned" if intent is None else f"intents/{self.intent(intent).id}/utterances"
        return self._named(Assignment, self._items(path, limit, q=containing, **options.as_query(only)))

    def set_aside(
        self, *, containing: str | None = None, limit: int | None = None, **only: Unpack[Filter]
    ) -> Records[Assignment]:
        """The turns that state no request, such as greetings, answers and thanks."""
        return self._named(Assignment, self._items("set-aside", limit, q=containing, **options.as_query(only)))

    def conversations(
        self,
        intent: IntentRef | None = None,
        *,
        containing: str | None = None,
        limit: int | None = None,
        **only: Unpack[Filter],
    ) -> Records[Conversation]:
        """Each conversation with its reasons, in upload order: all, or those that have this intent among them."""
        intent_id = intent and self.intent(intent).id
        rows = self._items("conversations", limit, q=containing, intent_id=intent_id, **options.as_query(only))
        names = self._names()
        return Records(
            Conversation(
                row, intent_name=names.get(row["intent_id"]), intent_names=[*map(names.get, row["intent_ids"])]
            )
            for row in rows
        )

    def search(self, text: str = "", *, limit: int | None = None, **only: Unpack[Filter]) -> Records[Assignment]:
        """The utterances that contain the text, in any letter case, and pass the filter."""
        return self._named(Assignment, self._items("utterances", limit, q=text, **options.as_query(only)))

    def review(
        self, kind: Literal["unlabeled", "mislabeled"] = "unlabeled", *, limit: int = 50, **only: Unpack[Filter]
    ) -> Records[ReviewItem]:
        """The utterances whose label would help most, or labeled ones that look wrong."""
        return self._named(ReviewItem, self._items("review", limit, kind=kind, **options.as_query(only)))

    def trends(
        self,
        interval: Literal["day", "week", "month"] = "day",
        *,
        start: date | str | None = None,
        end: date | str | None = None,
        unit: Literal["conversation", "utterance"] | None = None,
        **only: Unpack[Filter],
    ) -> Records[Trend]:
        """Each intent's share from `start` to `end` (the last 7 days) against the period before, risers first."""
        query = {"interval": interval, "start": _day(start), "end": _day(end), "unit": unit, **options.as_query(only)}
        answer = self._connection.call("GET", f"{self._path}/trends", params=query)
        days = [date.fromisoformat(day) for day in answer["buckets"]]
        trends = Records[Trend]()
        for item in answer["items"]:
            volumes = dict(zip(days, item.pop("counts"), strict=True))
            trends.append(Trend(item, volumes=volumes))
        return trends

    def intents_in(self, **only: Unpack[Filter]) -> Records[Intent]:
        """As `intents`, with sizes that count the rows that pass the filter."""
        return Records(map(Intent, self._items("intents", **options.as_query(only))))

    def fields(self) -> Records[MetadataField]:
        """The metadata to filter and break down by."""
        return Records(map(MetadataField, self._items("fields")))

    def breakdown(self, by: str, **only: Unpack[Filter]) -> Records[Cell]:
        """Each intent's rows by the values of a metadata field."""
        cells, names = self._items("breakdown", by=by, **options.as_query(only)), self._names()
        return Records(Cell(intent_name=names.get(cell["intent_id"]), **cell) for cell in cells)

    def means(self, of: str, **only: Unpack[Filter]) -> Records[Mean]:
        """A metadata field's mean in each intent, lowest first."""
        means = self._connection.call("GET", f"{self._path}/means", params={"of": of, **options.as_query(only)})
        names = self._names()
        return Records(Mean(intent_name=names.get(mean["intent_id"]), **mean) for mean in means["items"])

    def coverage(self, **only: Unpack[Filter]) -> Coverage:
        """The share of the traffic that known intents cover, and the gaps."""
        return Coverage(self._connection.call("GET", f"{self._path}/coverage", params=options.as_query(only)))

    def report(self, path: str | PathLike[str], *, by: Iterable[str] | str = (), **only: Unpack[Filter]) -> Path:
        """Write one HTML page to mail or print. `by` chooses the metadata fields that it shows."""
        return self._download("report", {"by": several(by), **options.as_query(only)}, Path(path).expanduser())

    def classify(
        self, texts: Iterable[str | None], *, top_k: int = 5, threshold: float | None = None
    ) -> Records[Classification]:
        """One result for each text, in order. The intent is None for "none of these", and for a missing text."""
        given = [as_text(text) for text in several(texts)]
        sent = [text or "" for text in given]
        answers = self._answers("texts", sent, list(map(len, sent)), top_k, threshold)
        return Records(map(_classification, given, answers))

    def classify_conversations(
        self, conversations: Iterable[Sequence[Mapping[str, Any]]], *, top_k: int = 5, threshold: float | None = None
    ) -> Records[Classification]:
        """One result for each list of `{"role", "content"}`. Its `intent` is the main reason, and `intents` has all."""
        items: list[Any] = list(conversations)
        is_one = bool(items) and isinstance(items[0], Mapping)
        given = [list(turns) for turns in ([items] if is_one else items)]
        if not all(isinstance(turn, Mapping) for turns in given for turn in turns):
            raise InvalidError('A conversation is a list of turns, such as {"role": "user", "content": "hello"}.')
        sizes = [sum(len(turn.get("content") or "") + TURN_SIZE for turn in turns) for turns in given]
        answers = self._answers("conversations", given, sizes, top_k, threshold)
        texts = (" / ".join(turn.get("content") or "" for turn in turns) for turns in given)
        return Records(map(_classification, texts, answers))

    def export(
        self, path: str | PathLike[str], format: Format | None = None, **selection: Unpack[ExportOptions]
    ) -> Path:
        """Write every row's assignment (.jsonl, .csv), or a bot's training data (.yml for Rasa, or `dialogflow`)."""
        path = Path(path).expanduser()
        if not (format := format or FORMATS.get(path.suffix.lower())):
            raise InvalidError(f"Name the file with one of {', '.join(FORMATS)}, or give the format.")
        return self._download("export", {"format": format, **options.as_query(selection, ExportOptions)}, path)

    def create(
        self, name: str, utterances: Iterable[Utterance | int] | None = None, *, containing: str | None = None
    ) -> Edit:
        """Make a known intent of these utterances, or of all that contain a text."""
        ids = None if utterances is None else [id_of(each) for each in several(utterances)]
        return self._edit("create", name=name, utterance_ids=ids, q=containing)

    def describe(self, intent: IntentRef, description: str | None) -> Edit:
        """None brings back the made description."""
        return self._edit("describe", intent_id=self.intent(intent).id, description=description)

    def group(self, intents: Iterable[IntentRef] | IntentRef, name: str | None) -> Edit:
        """Put intents in a group, which need not exist yet. None brings back the made one."""
        return self._edit("group", intent_ids=self._ids(intents), group=name)

    def rename(self, intent: IntentRef, name: str) -> Edit:
        return self._edit("rename", intent_id=self.intent(intent).id, name=name)

    def merge(self, intents: Iterable[IntentRef] | IntentRef, *, into: IntentRef) -> Edit:
        """`into` keeps its id and name."""
        return self._edit("merge", intent_ids=self._ids(intents), into=self.intent(into).id)

    def split(self, intent: IntentRef, parts: int = 2) -> Edit:
        return self._edit("split", intent_id=self.intent(intent).id, parts=parts)

    def move(self, utterances: Iterable[Utterance | int] | Utterance | int, *, to: IntentRef | None) -> Edit:
        """Move every row that has one of these utterances' texts. None means "none of these"."""
        ids = [id_of(each) for each in several(utterances)]
        return self._edit("move", utterance_ids=ids, intent_id=None if to is None else self.intent(to).id)

    def dismiss(self, intent: Iterable[IntentRef] | IntentRef) -> Edit:
        """Make the texts of one intent or several "none of these", in later jobs too."""
        return self._edit("dismiss", intent_ids=self._ids(intent))

    def accept(self, intent: Iterable[IntentRef] | IntentRef) -> Edit:
        """Make one intent or several known, and restore those that were dismissed."""
        return self._edit("accept", intent_ids=self._ids(intent))

    def undo(self, edit: Edit | int) -> Edit:
        """Undo an edit, given as itself or by its revision."""
        return self._edit("undo", revision=edit.revision if isinstance(edit, Edit) else edit)

    def edits(self) -> Records[Edit]:
        """Newest first."""
        return Records(map(Edit, self._items("edits")))

    def delete(self) -> None:
        self._connection.change("DELETE", self._path)

    def _ids(self, intents: Iterable[IntentRef] | IntentRef) -> list[str]:
        return [self.intent(each).id for each in several(intents)]

    def _download(self, route: str, query: dict[str, Any], path: Path) -> Path:
        partial = path.with_name(f"{path.name}.{token_hex(4)}.part")  # A broken download must not pass for a whole one.
        try:
            with (
                partial.open("xb") as file,
                self._connection.response("GET", f"{self._path}/{route}", params=query) as body,
            ):
                file.writelines(body.iter_bytes())
            return partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def _edit(self, kind: str, **change: Any) -> Edit:
        revision, model_id = self._version()
        request = {"json": {"kind": kind, **change}, "headers": {"If-Match": f'"{revision}@{model_id}"'}}
        edit = Edit(self._connection.change("POST", f"{self._path}/edits", **request))
        self._seen = (edit.revision, model_id)
        if warning := edit.get("warning"):
            warnings.warn(warning, stacklevel=3)
        return edit

    def _copy(self, name: str, read: Callable[[], T]) -> T:
        if self._copied_at != self._connection.n_changes:
            self._copies, self._copied_at = {}, self._connection.n_changes
        if name not in self._copies:
            self._copies[name] = read()
        copy: T = self._copies[name]
        return copy

    def _version(self) -> tuple[int, str]:
        """The revision and the model that the user has seen, and that an edit is meant for."""
        self._seen = self._seen or (self.info.revision, self.info.id)
        return self._seen

    def _items(self, path: str, limit: int | None = None, **query: Any) -> Iterator[Any]:
        self._version()  # Noted first, so that no edit claims a newer one than was read.
        return self._connection.items(f"{self._path}/{path}", limit, **query)

    def _names(self) -> dict[str, str]:
        """Read afresh, like the rows that they go with."""
        return {intent["id"]: intent["name"] for intent in self._items("intents")}

    def _named(self, kind: type[A], rows: Iterable[Any]) -> Records[A]:
        names = self._names()
        return Records(
            kind({"id": row["id"], "text": row["text"], "intent_name": names.get(row["intent_id"])} | row)
            for row in rows
        )

    def _answers(self, kind: str, items: list[Any], sizes: list[int], top_k: int, threshold: float | None) -> list[Any]:
        answers: list[Any] = []
        while batch := items[len(answers) : len(answers) + BATCH_TEXTS]:
            fitting = sum(size <= BATCH_CHARACTERS for size in accumulate(sizes[len(answers) :][:BATCH_TEXTS]))
            body = {kind: batch[: max(fitting, 1)], "top_k": top_k, "threshold": threshold}
            try:
                answers += self._connection.call("POST", f"{self._path}/classify", json=body)["results"]
            except InvalidError as error:
                raise InvalidError(_renumbered(str(error), len(answers))) from None
        return answers

    def _shown(self) -> tuple[display.Rows, str]:
        info = self.info
        by_conversation = info.unit == "conversation"
        found = f"{info.n_intents} intents ({info.n_known} known, {info.n_new} new)"
        if by_conversation:
            found += f" in {info.n_conversations:,} conversations"
        rest = f"{info.n_unassigned:,} {'requests' if by_conversation else 'utterances'} fit none"
        if info.n_set_aside:
            rest += f", and {info.n_set_aside:,} turns that ask for nothing were set aside"
        rows = [intent._row(by_conversation=by_conversation) for intent in self.intents]
        return rows, f"{found}; {rest}. Model {info.id}, encoder {info.encoder}."


def _renumbered(message: str, offset: int) -> str:
    """The service counts texts from the start of a batch, and the user from the start of all."""
    return re.sub(r"(texts|conversations)\.(\d+)", lambda place: f"{place[1]}[{offset + int(place[2])}]", message)


def _day(moment: date | str | None) -> date | str | None:
    return moment.date() if isinstance(moment, datetime) else moment


def _classification(text: str | None, result: dict[str, Any]) -> Classification:
    if text is None:
        result = {**result, "intent": None, "intents": [], "ranking": []}
    match = result["intent"] or {}
    return Classification(text=text, intent_name=match.get("name"), confidence=match.get("confidence"), **result)
