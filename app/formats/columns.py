"""Which column holds what, by the options or else by the usual names. A JSON field is a column too."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from app.formats import names
from app.formats.errors import FormatError
from app.formats.options import NO_COLUMN, ReaderOptions
from app.formats.records import AGENT, CUSTOMER
from app.formats.report import MAX_LISTED
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.speakers import Speakers, is_role, names_roles, role_of
from app.formats.text import is_prose, listed, quoted, storable
from app.formats.times import date_and_time
from app.formats.transcripts import Turn, is_transcript, turns_in

PURPOSES = ("text", "speaker", "conversation", "label", "time", "id")
"""In the order that they are found: each may depend on those before it."""
SAMPLE_ROWS = 1000
SAMPLE_CHARACTERS = 2**22
_TRANSCRIPT_OPENING = 4000
_MOSTLY, _FAR_MORE = 0.8, 1.5
_CLOCK = re.compile(r"\d\d?:\d\d")


class Columns:
    """The columns of one file, and the rows that they make."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._speakers: Speakers | None = None
        self._id_is_trusted = False
        self._has_transcripts = False
        self._n_transcripts = 0
        self.positions: dict[str, int] = {}
        self.others: dict[str, int] = {}
        """The position of each column that may become metadata."""

    def find(self, header: Sequence[str], sample: Sequence[Sequence[str]], **given: int) -> None:
        """Give a column to each purpose that has none yet. Every row of `sample` is as wide as `header`."""
        options, report = self._source.options, self._source.report
        finder = _Finder(self._source, header, sample, self.positions)
        for purpose in PURPOSES:
            if option := getattr(options, f"{purpose}_column"):
                if (position := finder.named(purpose, option)) is not None:
                    self.positions[purpose] = position
            elif purpose in given:
                self.positions[purpose] = given[purpose]
        for purpose in PURPOSES:
            wanted = purpose not in self.positions and not getattr(options, f"{purpose}_column")
            if wanted and (position := getattr(finder, purpose)()) is not None:
                self.positions[purpose] = position
        if "time" in self.positions and (position := finder.time_of_day()) is not None:
            self.positions["time_of_day"] = position

        if "speaker" in self.positions and self._speakers is None:
            column = self.positions["speaker"]
            self._speakers = Speakers(self._source, header[column], [cells[column] for cells in sample])
        elif "speaker" not in self.positions and not self._has_transcripts and finder.transcripts:
            self._has_transcripts, report.shape = True, "transcript"
            speakers = [turn.speaker for turns in finder.transcripts for turn in turns]
            self._speakers = None if options.speaker_column else Speakers(self._source, "speaker", speakers)
        self._id_is_trusted = "id" not in self.positions or bool(
            options.id_column or names.ID[0].fullmatch(finder.keys[self.positions["id"]])
        )
        shown = [storable(name[:100]) or f"column {number}" for number, name in enumerate(header, 1)]
        report.columns = {purpose: shown[position] for purpose, position in self.positions.items()}
        unused = {name: position for position, name in enumerate(shown) if position not in self.positions.values()}
        report.other_columns = list(unused)[:MAX_LISTED]
        self.others = {name: position for position, name in enumerate(shown)} if options.metadata_columns else unused

    def rows(self, place: str, values: Mapping[str, str], others: Mapping[str, str]) -> list[Row]:
        """The row with this value for each purpose and these other columns, or the turns of its transcript."""
        time = date_and_time(values["time"], values["time_of_day"]) if "time_of_day" in values else values.get("time")
        row = Row(
            record=place,
            text=values["text"],
            label=values.get("label"),
            external_id=values.get("id"),
            conversation_id=values.get("conversation"),
            time=time,
            id_is_trusted=self._id_is_trusted,
            others=others,
        )
        if self._has_transcripts and row.text:
            return self._turns(row)
        if self._speakers:
            row.role, row.skip = self._speakers.sort(values.get("speaker", ""))
        return [row]

    def _turns(self, whole: Row) -> list[Row]:
        """A whole conversation's label and id are not those of each turn."""
        turns = turns_in(whole.text)
        if len(turns) > 1:
            self._n_transcripts += 1
            conversation = whole.conversation_id or whole.external_id
            whole = replace(whole, label=None, external_id=None, conversation_id=conversation)
            whole.dialogue = self._n_transcripts
        rows = []
        for number, turn in enumerate(turns, 1):
            row = replace(whole, text=turn.text, time=turn.time or whole.time, item=number)
            if not turn.speaker:
                row.skip = "no speaker"
            elif self._speakers:
                row.role, row.skip = self._speakers.sort(turn.speaker)
            rows.append(row)
        return rows

    def finish(self) -> None:
        if self._speakers:
            self._speakers.finish()
        elif self._source.options.customer or self._source.options.agent:
            raise FormatError(
                "`customer` and `agent` need a column of speakers, and none was found. Set `speaker_column`."
            )


def named_columns(options: ReaderOptions) -> list[str]:
    given = (getattr(options, f"{purpose}_column") for purpose in PURPOSES)
    return [name for name in given if name and name.casefold() != NO_COLUMN]


def column_position(header: Sequence[str], option: str) -> int | None:
    """Find a column by its name, exactly or in any spelling, or else by its number."""
    if option in header:
        return header.index(option)
    keys, key = [names.name_key(name) for name in header], names.name_key(option)
    if key and key in keys:
        return keys.index(key)
    numbers = [str(number) for number in range(1, len(header) + 1)]
    return numbers.index(option) if option in numbers else None


@dataclass
class _Finder:
    """One method for each purpose."""

    source: Source
    header: Sequence[str]
    sample: Sequence[Sequence[str]]
    found: Mapping[str, int]

    def __post_init__(self) -> None:
        self.keys = [names.name_key(name) for name in self.header]

    def named(self, purpose: str, option: str) -> int | None:
        if option.casefold() == NO_COLUMN and purpose != "text":
            return None
        position = column_position(self.header, option)
        if position is None:
            raise self._unclear(f"There is no column {quoted(option)}", f"Correct `{purpose}_column`")
        return position

    def text(self) -> int:
        candidates = self._candidates(names.TEXT)
        if not candidates:
            raise self._unclear(
                "No column has a usual name for the text",
                "Set `text_column` to its name, or to its number with `header=false` if that row is data",
            )
        position = self._only(self._plainest(candidates), "text")
        if not names.is_message(self.header[position]):
            self._check_nothing_says_more(position)
        return position

    @cached_property
    def transcripts(self) -> list[list[Turn]]:
        """The turns in each sampled text, if most of the texts are transcripts."""
        texts = [turns_in(text[:_TRANSCRIPT_OPENING]) for text in self._values(self.found["text"]) if text]
        return texts if 2 * sum(map(is_transcript, texts)) > len(texts) else []

    def speaker(self) -> int | None:
        if self.transcripts and any(len(turns) > 1 for turns in self.transcripts):
            return None  # Beside a whole call, `direction` says only who rang.
        candidates = [position for tier in names.SPEAKER for position in self._candidates([tier])]
        filled = [position for position in candidates if any(self._values(position))]
        for position in filled:
            if names_roles(self._values(position), self.header[position]):
                return position
        if (by_values := self._speaker_by_values()) is not None:
            self.source.report.note(
                f"{quoted(self.header[by_values])} was taken for the speaker, by its values. "
                "Set `speaker_column` to `none` if it is not."
            )
            return by_values
        # Names instead of roles. In a mailbox each is a customer's; in a dialogue the user must say which is.
        options = self.source.options
        for position in filled:
            if options.customer or options.agent or self.keys[position] == "speaker" or self._alternates(position):
                return position
        filled = filled or [
            position for position in self._candidates([names.PERSON_NAME]) if self._alternates(position)
        ]
        if filled:
            self.source.report.note(
                f"{quoted(self.header[filled[0]])} names no roles, so every row was taken as a customer's. "
                "Set `customer` or `agent`, and `speaker_column`, if it is not so."
            )
        return None

    def conversation(self) -> int | None:
        return self._first(names.CONVERSATION)

    def label(self) -> int | None:
        candidates = self._candidates(names.LABEL)
        predicted = self._candidates([names.PREDICTION])
        if self._candidates([names.CONFIDENCE]):
            predicted += [position for position in candidates if self.keys[position].startswith("intent")]
        candidates = [position for position in candidates if position not in predicted]
        if candidates:
            position = self._only(candidates, "label")
            if self.keys[position].startswith("intent") and self._covers_a_dialogue(position):
                raise self._doubtful_label(position, "a bot's predictions")
            return position
        if predicted:
            self.source.report.note(
                f"{quoted(self.header[predicted[0]])} was taken for a bot's prediction, not a label. "
                "Set `label_column` to use it."
            )
        return self._category()

    def time(self) -> int | None:
        return self._first(names.TIME)

    def time_of_day(self) -> int | None:
        position = self._first(names.TIME_OF_DAY)
        values = [] if position is None else list(filter(None, self._values(position)))
        return position if values and all(map(_CLOCK.match, values)) else None

    def id(self) -> int | None:
        position = self._first(names.ID)
        if position is None and "conversation" in self.found and "speaker" not in self.found:
            tickets = self._values(self.found["conversation"])
            if self.keys[self.found["conversation"]].startswith(("ticket", "case")) and _distinct(tickets):
                return self.found["conversation"]
        return position

    def _plainest(self, candidates: list[int]) -> list[int]:
        """Help desks give `body` as HTML beside `body_text` or `plain_body`."""
        keys = {self.keys[position]: position for position in candidates}
        plain = [position for key, position in keys.items() if key in ("bodytext", "plainbody")]
        return plain if len(candidates) == 2 and "body" in keys and plain else candidates

    def _check_nothing_says_more(self, text: int) -> None:
        """A `subject` or a `description` is not the utterance if most of the words are in another column."""
        others = [
            position
            for position, name in enumerate(self.header)
            if not (names.is_usual(name) or names.is_beside(name) or self.keys[text] in self.keys[position])
        ]
        lengths = {position: sum(map(len, filter(is_prose, set(self._values(position))))) for position in others}
        longest = max(lengths, key=lengths.__getitem__, default=None)
        if longest is not None and lengths[longest] > _FAR_MORE * sum(map(len, self._values(text))):
            cause = f"{quoted(self.header[longest])} holds far more text than {quoted(self.header[text])}"
            raise self._unclear(cause, "Set `text_column` to the one with the utterances")

    def _speaker_by_values(self) -> int | None:
        """A column of any name that holds both sides' roles, or `Visitor 12` in turn with agents' names."""
        for position, name in enumerate(self.header):
            if position in self.found.values() or not names.may_be_speaker(name):
                continue
            values = list(filter(None, self._values(position)))
            roles = [role_of(value, name[:200]) for value in values if is_role(value)]
            if CUSTOMER not in roles:
                continue
            if AGENT in roles and len(roles) >= _MOSTLY * len(values):
                return position
            if 4 * len(roles) >= len(values) and self._alternates(position):
                return position
        return None

    def _category(self) -> int | None:
        position = self._first([names.CATEGORY])
        if position is None or not any(self._values(position)):
            return None
        if not self._is_training_set(position):
            raise self._doubtful_label(position, "broad categories, which as labels would leave nothing to discover")
        return position

    def _candidates(self, tiers: names.Tiers) -> list[int]:
        taken = set(self.found.values())
        return names.best(tiers, ["" if position in taken else key for position, key in enumerate(self.keys)])

    def _first(self, tiers: names.Tiers) -> int | None:
        return next(iter(self._candidates(tiers)), None)

    def _only(self, candidates: list[int], purpose: str) -> int:
        if len(candidates) > 1:
            rivals = listed(self.header[position] for position in candidates)
            raise self._unclear(f"More than one column could be the {purpose}: {rivals}", f"Set `{purpose}_column`")
        return candidates[0]

    def _values(self, position: int) -> list[str]:
        return [row[position] for row in self.sample]

    def _alternates(self, speaker: int) -> bool:
        """Whether some conversation has two speakers."""
        conversation = self.found.get("conversation", self.conversation())
        if conversation is None:
            return False
        pairs = {(row[conversation], row[speaker]) for row in self.sample if row[conversation]}
        return not _distinct([conversation for conversation, _ in pairs])

    def _covers_a_dialogue(self, label: int) -> bool:
        """Whether every customer's turn of a log has a value, as a bot would give and people rarely do."""
        if "speaker" not in self.found:
            return "conversation" in self.found and all(self._values(label))
        speaker = self.found["speaker"]
        return all(row[label] for row in self.sample if role_of(row[speaker][:200], self.keys[speaker]) != "agent")

    def _is_training_set(self, label: int) -> bool:
        """Whether the table is only utterances and their classes."""
        text = self.found["text"]
        others = (key for position, key in enumerate(self.keys) if position not in (text, label))
        is_ticket = any(word in self.keys[text] for word in ("description", "subject", "summary", "body", "ticket"))
        return not is_ticket and all(map(names.TRAINING_SET_EXTRA.fullmatch, others))

    def _doubtful_label(self, position: int, alternative: str) -> FormatError:
        name = quoted(self.header[position])
        return self._unclear(
            f"{name} may hold your intent labels, or {alternative}", f"Set `label_column` to {name} or to `none`"
        )

    def _unclear(self, cause: str, remedy: str) -> FormatError:
        return FormatError(f"{cause}. The columns found are {listed(self.header)}. {remedy}.")


def _distinct(values: Sequence[str]) -> bool:
    return len(set(values)) == len(values)
