"""The service's answers. docs/api.md says what the fields mean."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from functools import cache
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, TypeVar, get_args, get_origin, get_type_hints

from intentscope import display

NO_INTENT = "none of these"
SET_ASIDE = "set aside"
SHOWN_KEYWORDS = 4


class Record(dict[str, Any]):
    """A dict whose keys are attributes too. Fields that a newer service adds are kept like any other."""

    def __init__(self, fields: Mapping[str, Any] | Iterable[tuple[str, Any]] = (), **more: Any) -> None:
        super().__init__(fields, **more)
        for name, parse in _parsers(type(self)).items():
            if self.get(name) is not None:
                self[name] = parse(self[name])

    if not TYPE_CHECKING:  # So that a type checker still finds a misspelt field.

        def __getattr__(self, name):
            if name not in self:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}. It has {', '.join(self)}.")
            return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("Setting a field would change nothing in the service. Call a method, such as rename().")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def _row(self) -> dict[str, Any]:
        """What a table shows of it, by heading."""
        return dict(self)


R = TypeVar("R", bound=Record)


class Records(list[R]):
    """A list that shows as a table, and that `pandas.DataFrame` takes."""

    def __repr__(self) -> str:
        return display.as_text(*self._shown())

    def _repr_html_(self) -> str:
        return display.as_html(*self._shown())

    if not TYPE_CHECKING:

        def __getitem__(self, index):
            found = super().__getitem__(index)
            return Records(found) if isinstance(index, slice) else found

    def _shown(self) -> tuple[display.Rows, str]:
        if len(self) <= display.MAX_ROWS:
            return [record._row() for record in self], "" if self else "No rows"
        return [
            record._row() for record in self[: display.ROWS_IF_CUT]
        ], f"The first {display.ROWS_IF_CUT} of {len(self):,} rows"


@cache
def _parsers(kind: type[Record]) -> dict[str, Callable[[Any], Any]]:
    """For each field that is not used as JSON gives it."""
    return {name: parse for name, hint in get_type_hints(kind).items() if (parse := _parser(hint))}


def _parser(hint: Any) -> Callable[[Any], Any] | None:
    if get_origin(hint) is UnionType:
        [hint] = (each for each in get_args(hint) if each is not NoneType)
    if get_origin(hint) is list and (parse := _parser(get_args(hint)[0])):
        return lambda items: [parse(item) for item in items]
    if hint in (date, datetime):
        return lambda value: hint.fromisoformat(value) if isinstance(value, str) else value
    return hint if isinstance(hint, type) and issubclass(hint, Record) else None


class Report(Record):
    format: str | None
    columns: dict[str, str]
    metadata_columns: list[str]
    other_columns: list[str]
    n_rows: int
    n_utterances: int
    n_agent_turns: int
    n_duplicates: int
    n_rewritten: int
    n_erased: int
    skipped: dict[str, int]
    skipped_rows: list[Record]
    merged_labels: dict[str, str]
    conflicts: list[Record]
    notes: list[str]


class CorpusSummary(Record):
    id: str
    name: str
    n_utterances: int
    n_conversations: int
    n_labeled: int
    n_labels: int
    revision: int
    created_at: datetime

    def _row(self) -> dict[str, Any]:
        counts = {"Utterances": self.n_utterances, "Labeled": self.n_labeled}
        return {"Corpus": self.id, "Name": self.name, **counts, "Created": self.created_at}


class DeclaredIntent(Record):
    name: str
    description: str | None


class CorpusInfo(CorpusSummary):
    intents: list[DeclaredIntent]
    labels: dict[str, int]
    import_id: str | None
    report: Report


class Import(Record):
    id: str
    source: str
    filename: str | None
    n_utterances: int
    n_added: int
    n_exclusive: int
    report: Report
    created_at: datetime

    def _row(self) -> dict[str, Any]:
        return {"Import": self.id, "File": self.filename, "Added": self.n_added, "Created": self.created_at}


class Utterance(Record):
    id: int
    text: str
    label: str | None
    external_id: str | None
    conversation_id: str | None
    timestamp: datetime | None
    metadata: dict[str, str | float]

    def _row(self) -> dict[str, Any]:
        return {"Id": str(self.get("id", "")), "Text": self.text, "Label": self.label}


class Turn(Utterance):
    role: str
    """`customer` or `agent`."""

    def _row(self) -> dict[str, Any]:
        return {"Id": str(self.id), "Time": self.timestamp, "Role": self.role, "Text": self.text}


class Preview(Record):
    n_utterances: int
    n_labeled: int
    labels: dict[str, int]
    report: Report
    sample: list[Utterance]


class JobInfo(Record):
    id: str
    status: str
    stage: str
    progress: float
    eta_seconds: float | None
    error: str | None
    warning: str | None
    model_id: str | None
    corpus_id: str
    unit: str
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    def _row(self) -> dict[str, Any]:
        return {"Job": self.id, "Status": self.status, "Stage": self.stage, "Created": self.created_at}


class NamedIntent(Record):
    id: str
    name: str


class Changes(Record):
    new: list[NamedIntent]
    gone: list[NamedIntent]


class ModelInfo(Record):
    id: str
    corpus_id: str
    job_id: str
    created_at: datetime
    revision: int
    n_edits: int
    method: str
    encoder: str
    unit: str
    parameters: dict[str, Any]
    seed: int
    seconds: float
    threshold: float
    n_intents: int
    n_known: int
    n_new: int
    n_utterances: int
    n_unassigned: int
    n_set_aside: int
    n_conversations: int
    n_texts: int
    n_encoded: int
    n_truncated: int
    base_model_id: str | None
    changes: Changes | None

    def _row(self) -> dict[str, Any]:
        return {"Model": self.id, "Corpus": self.corpus_id, "Intents": self.n_intents, "Created": self.created_at}


class Neighbor(NamedIntent):
    similarity: float


class Intent(NamedIntent):
    description: str
    group: str | None
    known: bool
    dismissed: bool
    size: int
    n_conversations: int
    keywords: list[str]
    examples: list[str]
    cohesion: float
    nearest: list[Neighbor]

    def _row(self, *, by_conversation: bool = False) -> dict[str, Any]:
        return {
            "Intent": self.name,
            "Kind": "known" if self.known else "new",
            **({"Conversations": self.n_conversations} if by_conversation else {"Size": self.size}),
            "Keywords": ", ".join(self.keywords[:SHOWN_KEYWORDS]),
            "Example": next(iter(self.examples), ""),
        }


class Assignment(Utterance):
    intent_id: str | None
    intent_name: str | None
    nearest_intent_id: str
    confidence: float
    is_request: bool

    def _row(self) -> dict[str, Any]:
        intent = self.intent_name or (NO_INTENT if self.is_request else SET_ASIDE)
        return {"Id": str(self.id), "Text": self.text, "Intent": intent, "Confidence": float(self.confidence)}


class Conversation(Record):
    conversation_id: str | None
    intent_name: str | None
    intent_names: list[str]
    """Of every reason, the main one first."""
    intent_id: str | None
    nearest_intent_id: str
    intent_ids: list[str]
    request_utterance_id: int | None
    text: str
    confidence: float
    first_utterance_id: int
    timestamp: datetime | None

    def _row(self) -> dict[str, Any]:
        reasons = ", ".join(self.intent_names) or (NO_INTENT if self.request_utterance_id else "no request")
        return {"Conversation": self.conversation_id, "Reasons": reasons, "Text": self.text}


class ReviewItem(Assignment):
    suggestion: NamedIntent | None

    def _row(self) -> dict[str, Any]:
        suggestion = self.suggestion.name if self.suggestion else NO_INTENT
        return {"Id": str(self.id), "Text": self.text, "Label": self.label, "Suggestion": suggestion}


class Match(NamedIntent):
    confidence: float


class Classification(Record):
    text: str | None
    intent_name: str | None
    confidence: float | None
    """Of `intent`."""
    intent: Match | None
    intents: list[Match]
    """One for each request in the text, the main one first."""
    ranking: list[Match]

    def _row(self) -> dict[str, Any]:
        intents = ", ".join(match.name for match in self.intents) or NO_INTENT
        return {"Text": self.text, "Intent": intents, "Confidence": self.confidence}


class Trend(Record):
    intent_id: str | None
    name: str | None
    known: bool
    count: int
    baseline_count: int
    share: float
    baseline_share: float
    change: float
    is_rising: bool
    volumes: dict[date, int]
    """By the first day of each interval."""

    def _row(self) -> dict[str, Any]:
        counts = {"Before": self.baseline_count, "Now": self.count}
        return {
            "Intent": self.name or NO_INTENT,
            **counts,
            "Share, ± points": 100.0 * self.change,
            "Rising": self.is_rising,
        }


class MetadataField(Record):
    name: str
    is_number: bool
    commonest: list[Any]


class Cell(Record):
    intent_name: str | None
    intent_id: str | None
    value: Any
    count: int
    n_requests: int
    share: float
    usual_share: float
    is_unusual: bool

    def _row(self) -> dict[str, Any]:
        shares = {"Share, %": 100.0 * self.share, "Usual, %": 100.0 * self.usual_share}
        value = None if self.value is None else str(self.value)
        return {
            "Intent": self.intent_name or NO_INTENT,
            "Value": value,
            "Rows": self.count,
            **shares,
            "Unusual": self.is_unusual,
        }


class Mean(Record):
    intent_name: str | None
    intent_id: str | None
    count: int
    mean: float
    is_unusual: bool

    def _row(self) -> dict[str, Any]:
        figures = {"Requests": self.count, "Mean": float(self.mean), "Unusual": self.is_unusual}
        return {"Intent": self.intent_name or NO_INTENT, **figures}


class Gap(Record):
    intent_id: str
    name: str
    description: str
    count: int
    share: float
    examples: list[str]

    def _row(self) -> dict[str, Any]:
        example = next(iter(self.examples), "")
        return {"Gap": self.name, "Requests": self.count, "Share, %": 100.0 * self.share, "Example": example}


class Coverage(Record):
    covered: float
    unassigned: float
    n_requests: int
    n_training: int
    gaps: list[Gap]
    unused: list[Record]
    confused: list[Record]

    def __repr__(self) -> str:
        return display.as_text(*self._shown())

    def _repr_html_(self) -> str:
        return display.as_html(*self._shown())

    def _shown(self) -> tuple[display.Rows, str]:
        covered = f"Known intents cover {self.covered:.0%} of {self.n_requests:,} requests"
        return [gap._row() for gap in self.gaps], f"{covered}, and {self.unassigned:.0%} fit no intent."


class Edit(Record):
    revision: int
    kind: str
    summary: str
    in_force: bool
    new_intent_ids: list[str]
    warning: str | None
    created_at: datetime

    def _row(self) -> dict[str, Any]:
        return {"Revision": self.revision, "Summary": self.summary, "In force": self.in_force}


class Decision(Record):
    number: int
    kind: str
    summary: str
    model_id: str | None
    undone_at: int | None
    created_at: datetime

    def _row(self) -> dict[str, Any]:
        return {"Number": self.number, "Summary": self.summary, "In force": self.undone_at is None}


class Alias(Record):
    name: str
    model_id: str
    previous_model_id: str | None
    save_unmatched_to: str | None
    updated_at: datetime

    def _row(self) -> dict[str, Any]:
        return {"Alias": self.name, "Model": self.model_id, "Before": self.previous_model_id}


def id_of(thing: Any) -> Any:
    """A record stands for its id, and a conversation for the turn that gives its main reason, or else its first."""
    if isinstance(thing, Conversation):
        return thing.request_utterance_id or thing.first_utterance_id
    return thing["id"] if isinstance(thing, Mapping) else thing
