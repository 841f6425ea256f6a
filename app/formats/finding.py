"""Which column holds what, by the options or else by its name and its values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from app.formats import names
from app.formats.errors import FormatError
from app.formats.options import NO_COLUMN
from app.formats.records import AGENT, CUSTOMER
from app.formats.source import Source
from app.formats.speakers import is_role, names_roles, role_of
from app.formats.text import is_prose, listed, quoted
from app.formats.transcripts import Turn, is_transcript, turns_in

_TRANSCRIPT_OPENING = 4000
_MOSTLY = 0.8
"""The share of a column's values that must be roles, where its name says nothing."""
_FAR_MORE = 1.5
_CLOCK = re.compile(r"\d\d?:\d\d")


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
class Finder:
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
        candidates += [position for position, name in enumerate(self.header) if names.describes_speaker(name)]
        filled = [position for position in candidates if any(self._values(position))]
        for position in filled:
            if names_roles(self._values(position), self.header[position]):
                self._check_user_is_customer(position)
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

    def _check_user_is_customer(self, speaker: int) -> None:
        """To some help desks a `user` is an agent, and a customer is a `contact`."""
        speakers = {value.casefold() for value in self._values(speaker)}
        rivals = speakers & {"contact", "customer", "client", "visitor"}
        options = self.source.options
        if rivals and "user" in speakers and not (options.customer or options.agent) and self._alternates(speaker):
            raise FormatError(
                f"Both 'user' and {listed(sorted(rivals))} speak in {quoted(self.header[speaker])}, and either could "
                "be the customer. Set `customer` to one or more of them."
            )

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
