"""Lets each step report its own progress without knowing its share of the job."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    listener: Callable[[str, float], None]
    start: float = 0.0
    end: float = 1.0

    def report(self, stage: str, done: float) -> None:
        """Say that `done`, from 0 to 1, of this part is finished."""
        self.listener(stage, self._overall(done))

    def part(self, start: float, end: float) -> "Progress":
        return Progress(self.listener, self._overall(start), self._overall(end))

    def _overall(self, done: float) -> float:
        return self.start + done * (self.end - self.start)


SILENT = Progress(lambda stage, done: None)
