"""A file's columns, and the rows that they make. A JSON field is a column too."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from app.formats import names
from app.formats.errors import FormatError
from app.formats.finding import Finder
from app.formats.options import NO_COLUMN, ReaderOptions
from app.formats.report import MAX_LISTED
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.speakers import Speakers
from app.formats.text import storable
from app.formats.times import date_and_time
from app.formats.transcripts import turns_in

PURPOSES = ("text", "speaker", "conversation", "label", "time", "id")
"""In the order that they are found: each may depend on those before it."""
SAMPLE_ROWS = 1000
SAMPLE_CHARACTERS = 2**22


class Columns:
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
        finder = Finder(self._source, header, sample, self.positions)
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
