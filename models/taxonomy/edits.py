"""What a user can do to a model's intents.

An edit changes the list of intents (`revise`), and may change the confidences that lead to them (`reroute`).
It touches only the intents that it names, so every other answer stays as it was.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Ints
from models.errors import ModelError

Points = NDArray[np.floating]
"""Live texts have them in single precision, stored ones in half."""
OVERRULED = 1e-7
"""What is left of a text's other confidences once it is pinned: nothing to show, yet enough to keep their order."""


@dataclass(frozen=True)
class Intent:
    id: str
    name: str
    known: bool = False
    dismissed: bool = False
    edited: bool = False
    """A user has worked on it, so later jobs must keep it."""


class Intents(dict[str, Intent]):
    def __missing__(self, intent_id: str) -> Intent:
        raise ModelError(f"The model has no intent {intent_id}; it may have been merged into another.")

    def edit(self, intent_id: str, **changes: Any) -> None:
        self[intent_id] = replace(self[intent_id], edited=True, **changes)

    def check_free(self, name: str, owner: str) -> None:
        if any(other.name.casefold() == name.casefold() and other.id != owner for other in self.values()):
            raise ModelError(f"Another intent is named {name!r}. Choose another name, or merge the two.")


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

    @property
    def kind(self) -> str:
        return type(self).__name__.lower()

    def fields(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Rename(Edit):
    intent_id: str
    name: str

    def revise(self, intents: Intents) -> None:
        intents.check_free(self.name, self.intent_id)
        intents.edit(self.intent_id, name=self.name)


@dataclass(frozen=True)
class Accept(Edit):
    intent_id: str

    def revise(self, intents: Intents) -> None:
        intents.edit(self.intent_id, known=True, dismissed=False)


@dataclass(frozen=True)
class Dismiss(Edit):
    intent_id: str

    def revise(self, intents: Intents) -> None:
        intents.edit(self.intent_id, dismissed=True)


@dataclass(frozen=True)
class Merge(Edit):
    intent_ids: list[str]
    into: str

    def revise(self, intents: Intents) -> None:
        if self.into in self.intent_ids or len(set(self.intent_ids)) < len(self.intent_ids):
            raise ModelError("An intent cannot be merged with itself.")
        intents.edit(self.into, known=any(intents[merged].known for merged in [self.into, *self.intent_ids]))
        for merged in self.intent_ids:
            intents.pop(intents[merged].id)

    def reroute(self, board: Board) -> None:
        # The maximum, since a sum could take texts away from intents that the user did not touch.
        columns = [board.columns[intent_id] for intent_id in [self.into, *self.intent_ids]]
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
            intents.check_free(name, part)
            intents[part] = Intent(part, name, edited=True)

    def reroute(self, board: Board) -> None:
        columns = [board.columns[intent_id] for intent_id in [self.intent_id, *self.parts]]
        similarity = board.points.astype(np.float32) @ self._directions
        # The nearest part takes the parent's whole confidence; the others share some of what it lacks.
        parent = board.confidences[:, columns[:1]]
        runner_up = np.minimum(parent, 1 - parent) * np.exp(10 * (similarity - similarity.max(axis=1, keepdims=True)))
        nearest = np.arange(len(columns)) == similarity.argmax(axis=1, keepdims=True)
        board.confidences[:, columns] = np.where(nearest, parent, runner_up / len(columns))


@dataclass(frozen=True)
class Move(Edit):
    keys: list[int]
    intent_id: str | None
    """None moves the texts to "none of these"."""
    corpus_revision: int = 0
    """The corpus's at the time, which tells whether a label came before or after."""

    def revise(self, intents: Intents) -> None:
        if self.intent_id:
            intents.edit(self.intent_id)

    def reroute(self, board: Board) -> None:
        moved = np.isin(board.keys, self.keys)
        board.confidences[moved] *= OVERRULED
        if self.intent_id:
            board.confidences[moved, board.columns[self.intent_id]] = 1


KINDS: dict[str, type[Edit]] = {kind.__name__.lower(): kind for kind in Edit.__subclasses__()}
