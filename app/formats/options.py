"""What a user can say about a file. Whatever is left out is found from the file itself."""

from typing import Literal

from pydantic import BaseModel, Field

NO_COLUMN = "none"


class ReaderOptions(BaseModel):
    format: str | None = Field(
        None, description="The name of a format, such as csv, jsonl or text. Found from the file if left out."
    )
    text_column: str | None = Field(
        None, description="The column or JSON field that holds the utterance: its name, or its number from 1."
    )
    label_column: str | None = Field(None, description="The column of intent labels, or `none` to read no labels.")
    speaker_column: str | None = Field(None, description="The column that says who wrote a row, or `none`.")
    customer: str | None = Field(
        None, description="The speaker whose turns are utterances, such as `visitor`. Separate several with commas."
    )
    agent: str | None = Field(
        None, description="The speakers whose turns are only context, where every other name is a customer's."
    )
    conversation_column: str | None = Field(None, description="The column of conversation ids, or `none`.")
    time_column: str | None = Field(None, description="The column of timestamps, or `none`.")
    id_column: str | None = Field(
        None, description="The column that identifies a row across overlapping exports, or `none`."
    )
    metadata_columns: str | None = Field(
        None,
        description="The columns to keep as metadata, separated by commas, or `none`. "
        "By default those with few values, such as a channel or a score.",
    )
    turns: Literal["all", "first"] = Field(
        "all", description="`first` keeps only each conversation's opening request, passing over a bare greeting."
    )
    encoding: str | None = Field(None, description="The text encoding, such as `utf-8` or `cp1252`.")
    delimiter: str | None = Field(None, description="The character between the cells of a table, or `tab`.")
    header: bool | None = Field(None, description="Whether a table has a row of column names.")
    sheet: str | None = Field(None, description="The name of the workbook's sheet to read.")
    day_first: bool | None = Field(None, description="Whether 01/02/2025 is 1 February (true) or 2 January (false).")
