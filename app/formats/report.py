"""What happened to a file's rows, so that nothing is dropped or changed silently."""

from pydantic import BaseModel, Field

from app.formats.text import storable

MAX_LISTED = 100


class SkippedRow(BaseModel):
    place: str = Field(description="Where the row is, such as `line 12`.")
    reason: str


class Conflict(BaseModel):
    text: str = Field(description="The text, cut short if it is long.")
    labels: list[str]


class Report(BaseModel):
    format: str | None = Field(None, description="The format that the file was read as.")
    shape: str | None = Field(None, description="The vendor's layout within that format, such as `sharegpt`.")
    encoding: str | None = Field(None, description="The text encoding that the file was read in.")
    sheet: str | None = Field(None, description="The workbook's sheet that was read.")
    columns: dict[str, str] = Field({}, description="The column or field used for each purpose.")
    metadata_columns: list[str] = Field([], description="The columns or fields that were kept as metadata.")
    other_columns: list[str] = Field([], description="The columns or fields that were not used.")
    n_rows: int = Field(0, description="Rows or turns found, kept or skipped.")
    n_utterances: int = Field(0, description="Rows kept as utterances.")
    n_agent_turns: int = Field(0, description="Agents' turns kept as context. They are not utterances.")
    skipped: dict[str, int] = Field({}, description="The number of skipped rows, by reason.")
    skipped_rows: list[SkippedRow] = Field([], description=f"The first {MAX_LISTED} skipped rows.")
    merged_labels: dict[str, str] = Field(
        {}, description=f"Up to {MAX_LISTED} other spellings of labels, each with the spelling kept."
    )
    n_conflicts: int = Field(0, description="Texts found under two labels or more.")
    conflicts: list[Conflict] = Field([], description=f"The first {MAX_LISTED} of those texts.")
    notes: list[str] = Field([], description="What else was decided about the file, and how to overrule it.")

    def skip(self, reason: str, place: str) -> None:
        self.n_rows += 1
        self.skipped[reason] = self.skipped.get(reason, 0) + 1
        if len(self.skipped_rows) < MAX_LISTED:
            self.skipped_rows.append(SkippedRow(place=place, reason=reason))

    def absorb(self, part: "Report") -> None:
        """Take over how one file of an archive was read."""
        self.shape = self.shape or part.shape
        self.columns = part.columns | self.columns
        self.other_columns = list(dict.fromkeys(self.other_columns + part.other_columns))[:MAX_LISTED]
        for message in part.notes:
            self.note(message)

    def note(self, message: str) -> None:
        if (message := storable(message)) not in self.notes and len(self.notes) < MAX_LISTED:
            self.notes.append(message)
