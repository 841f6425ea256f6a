"""What a user can do to a model's intents.

An edit changes the list of intents (`revise`), and may change the confidences that lead to them (`reroute`).
It touches only the intents that it names, so every other answer stays as it was.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Ints
from models.errors import ModelError
from models.taxonomy.intents import Intent, Intents

Points = NDArray[np.floating]
"""Live texts have them in single precision, stored ones in half."""
OVERRULED = 1e-7
"""What is left of a text's other confidences once it is pinned: nothing to show, yet enough to keep their order."""
SPLIT_SHARPNESS = 10
"""How fast a part's confidence falls with its distance behind the nearest part."""


@dataclass(frozen=True)
class Board:
    """Texts on their way from clusters to intents."""

    confidences: Floats
    """(texts, columns), changed in place."""
    columns: Mapping[str, int]
    points: Points
    keys: Ints


@dataclass(frozen=True)
class Edit:
    def revise(self, intents: Intents) -> None:
        raise NotImplementedError

    def named(self) -> list[str]:
        """The ids of the intents that it changes."""
        return [intent_id] if (intent_id := getattr(self, "intent_id", None)) else []

    @property
    def kind(self) -> str:
        return type(self).__name__.lower()

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **asdict(self)}

    @staticmethod
    def from_json(values: Mapping[str, Any]) -> "Edit":
        kind, fields = KINDS[values["kind"]], {name: value for name, value in values.items() if name != "kind"}
        if issubclass(kind, Marking) and "intent_id" in fields:  # In the first format, each took one intent.
            fields["intent_ids"] = [fields.pop("intent_id")]
        return kind(**fields)


@dataclass(frozen=True)
class Rename(Edit):
    intent_id: str
    name: str

    def revise(self, intents: Intents) -> None:
        intents.edit(self.intent_id, name=self.name)


@dataclass(frozen=True)
class Describe(Edit):
    intent_id: str
    description: str | None
    """None brings back the made one."""

    def revise(self, intents: Intents) -> None:
        intents.edit(self.intent_id, description=self.description)


@dataclass(frozen=True)
class Marking(Edit):
    """Makes one change to each of several intents."""

    intent_ids: list[str]

    def named(self) -> list[str]:
        return self.intent_ids

    def revise(self, intents: Intents) -> None:
        for intent_id in self.intent_ids:
            intents.edit(intent_id, **self.marks())

    def marks(self) -> dict[str, Any]:
        raise NotImplementedError


@dataclass(frozen=True)
class Accept(Marking):
    def marks(self) -> dict[str, Any]:
        return {"known": True, "dismissed": False}


@dataclass(frozen=True)
class Dismiss(Marking):
    def marks(self) -> dict[str, Any]:
        return {"dismissed": True}


@dataclass(frozen=True)
class Group(Marking):
    group: str | None
    """None brings back the made one."""

    def marks(self) -> dict[str, Any]:
        return {"group": self.group}


@dataclass(frozen=True)
class Merge(Edit):
    intent_ids: list[str]
    into: str

    def named(self) -> list[str]:
        return [self.into, *self.intent_ids]

    def revise(self, intents: Intents) -> None:
        everyone = self.named()
        if len(set(everyone)) < len(everyone):
            raise ModelError("An intent cannot be merged with itself.")
        for intent_id in everyone:
            intents.edit(intent_id)
        intents.edit(self.into, known=any(intents[intent_id].known for intent_id in everyone))
        intents.merged_into.update(dict.fromkeys(self.intent_ids, self.into))

    def reroute(self, board: Board) -> None:
        # The maximum, since a sum could take texts away from intents that the user did not touch.
        columns = [board.columns[intent_id] for intent_id in self.named()]
        board.confidences[:, columns[0]] = board.confidences[:, columns].max(axis=1)


@dataclass(frozen=True)
class Split(Edit):
    intent_id: str
    parts: dict[str, str]
    """The id and name of each new intent."""
    centroids: list[list[float]]
    """One for what stays in the parent, then one for each part."""

    @cached_property
    def _directions(self) -> Floats:
        return np.array(self.centroids, dtype=np.float32).T

    def revise(self, intents: Intents) -> None:
        intents.edit(self.intent_id)
        for part, name in self.parts.items():
            intents[part] = Intent(part, name, edited=True, group=intents[self.intent_id].group)

    def reroute(self, board: Board) -> None:
        columns = [board.columns[intent_id] for intent_id in [self.intent_id, *self.parts]]
        similarity = board.points.astype(np.float32) @ self._directions
        behind = similarity.max(axis=1, keepdims=True) - similarity
        is_nearest = np.arange(len(columns)) == similarity.argmax(axis=1, keepdims=True)
        # The nearest part takes the parent's whole confidence; the others share some of what it lacks.
        parent = board.confidences[:, columns[:1]]
        runner_up = np.minimum(parent, 1 - parent) * np.exp(-SPLIT_SHARPNESS * behind)
        board.confidences[:, columns] = np.where(is_nearest, parent, runner_up / len(columns))


@dataclass(frozen=True)
class Move(Edit):
    keys: list[int]
    intent_id: str | None
    """None moves the texts to "none of these"."""

    def revise(self, intents: Intents) -> None:
        if self.intent_id:
            intents.edit(self.intent_id)

    def reroute(self, board: Board) -> None:
        moved = np.isin(board.keys, self.keys)
        board.confidences[moved] *= OVERRULED
        if self.intent_id:
            board.confidences[moved, board.columns[self.intent_id]] = 1


@dataclass(frozen=True)
class Create(Move):
    """A move into a known intent that it makes."""

    intent_id: str
    name: str

    def revise(self, intents: Intents) -> None:
        intents[self.intent_id] = Intent(self.intent_id, self.name, known=True, edited=True)


KINDS: dict[str, type[Edit]] = {
    kind.__name__.lower(): kind for kind in (Rename, Describe, Accept, Dismiss, Group, Merge, Split, Move, Create)
}
