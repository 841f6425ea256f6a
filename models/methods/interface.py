"""What every method is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from models.arrays import Floats, Ints
from models.encoding.runtime import Encoder
from models.encoding.source import EncoderSource
from models.inference.head import Head
from models.progress import SILENT, Progress
from models.text.lexicon import Lexicon

Granularity = Literal["coarser", "normal", "finer"]


@dataclass(frozen=True)
class Task:
    texts: Sequence[str]  # Cleaned, distinct and sorted, so that neither repeats nor row order can bend a result.
    embeddings: Floats  # The frozen encoder's unit vectors, (texts, width).
    labels: Ints  # For each text, an index into `label_names`, or UNLABELED. Every label has a text.
    label_names: Sequence[str]
    encoder: Encoder
    source: EncoderSource
    workspace: Path  # For checkpoints, which the job's next attempt finds here again, and for a fine-tuned encoder.
    n_intents: int | None = None  # An upper bound on known and new intents together; estimated when None.
    granularity: Granularity = "normal"
    seed: int = 0
    device: str = "cpu"
    progress: Progress = SILENT
    alone: Floats | None = None  # Where `embeddings` have their conversation's context added, those without it.


@dataclass(frozen=True)
class Learned:
    clusters: Ints  # A cluster for each text, numbered in any way; UNLABELED for a text that the method left out.
    head: Head | None = None  # Maps embeddings to the learned space; None when the embeddings are that space.
    tuned_encoder: Path | None = None  # The folder of an exported encoder that replaces the frozen one.
    curves: dict[str, list[float]] = field(default_factory=dict)
    lexicon: Lexicon | None = None  # Word features that the head reads after the embedding.


def parameter(default: Any, description: str, **bounds: float) -> Any:
    """A field of a method's `Parameters`, with its help and its bounds (`ge`, `gt`, `le`, `lt`)."""
    return field(default=default, metadata={"description": description, **bounds})
