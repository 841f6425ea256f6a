"""The parameters that every fine-tuning method has, and how a preset fills them in."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from models.methods.interface import parameter

SMALLEST_BATCH = 8


class Presets(NamedTuple):
    default: float
    paper: float


def from_preset(description: str, **bounds: float) -> Any:
    """A parameter that takes the preset's value unless it is given."""
    return parameter(None, f"{description} Left out, it follows the preset.", **bounds)


@dataclass(frozen=True)
class TuningParameters(ABC):
    PRESETS: ClassVar[dict[str, Presets]] = {
        "guided": Presets(default=True, paper=False),
        "trainable_layers": Presets(default=1, paper=1),
        "dropout": Presets(default=0.1, paper=0.1),
    }

    preset: Literal["default", "paper"] = parameter(
        "default", "`paper` selects the published settings. Other parameters override a preset."
    )
    guided: bool = from_preset(
        "Start from the encoder's own clusters, measure by cosine, and keep labeled texts in their clusters."
    )
    trainable_layers: int = from_preset("How many of the encoder's top layers are trained.", ge=0, le=48)
    batch_size: int = from_preset("Texts in a training step.", ge=SMALLEST_BATCH, le=2048)
    learning_rate: float = from_preset("The peak rate of the encoder's layers.", gt=0, le=0.1)
    head_learning_rate: float = from_preset("The peak rate of the layers added on top.", gt=0, le=0.1)
    dropout: float = from_preset("The share of tokens, and of pooled features, that a view drops.", ge=0, le=0.9)
    gradient_stride: int = parameter(
        4, "The top layer back-propagates through one token in this many. 1 gives the exact gradient.", ge=1, le=16
    )
    cache_megabytes: int = parameter(
        2048, "Memory for the frozen layers' output. A corpus that needs more is fitted on a sample.", ge=1, le=65_536
    )

    @property
    @abstractmethod
    def planned_epochs(self) -> float:
        """Roughly how many passes over the corpus training takes, for the job's progress."""

    def __post_init__(self) -> None:
        for name, values in (TuningParameters.PRESETS | self.PRESETS).items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, getattr(values, self.preset))
