"""CDAC+ (Lin, Xu and Zhang, 2020): pairs judged by labels and by moving thresholds, then refined clusters."""

from dataclasses import dataclass
from typing import ClassVar

from models.methods.interface import parameter
from models.methods.presets import Presets, TuningParameters, from_preset


@dataclass(frozen=True)
class Parameters(TuningParameters):
    PRESETS: ClassVar[dict[str, Presets]] = {
        "batch_size": Presets(default=256, paper=256),
        "learning_rate": Presets(default=1e-4, paper=2e-5),  # As in the authors' code. The paper says 5e-5.
        "head_learning_rate": Presets(default=3e-4, paper=2e-5),
        "threshold_step": Presets(default=0.075, paper=0.0099),
        "refinement_epochs": Presets(default=1, paper=100),
    }

    supervised_weight: float = parameter(5.0, "The weight of a pass over the labeled texts.", gt=0, le=100)
    threshold_step: float = from_preset(
        "How far lambda rises each epoch. The pairwise stage ends when it reaches 0.45.", ge=0.001, le=0.45
    )
    refinement_epochs: int = from_preset("The most epochs of refinement; 0 leaves k-means in its place.", ge=0, le=1000)
    merge_share: float = parameter(
        0.08, "When guided, the share of their neighbors past which clusters may join; 1 joins none.", ge=0, le=1
    )
    constraints: bool = parameter(True, "Whether labels guide the training.")

    @property
    def planned_epochs(self) -> float:
        return 0.45 / self.threshold_step + self.refinement_epochs
