"""CoCoID (Cao et al., 2022): aligned pseudo-labels, a contrastive loss and intra-cluster distillation."""

from dataclasses import dataclass
from typing import ClassVar

from models.methods.interface import parameter
from models.methods.presets import Presets, TuningParameters, from_preset


@dataclass(frozen=True)
class Parameters(TuningParameters):
    PRESETS: ClassVar[dict[str, Presets]] = {
        "batch_size": Presets(default=128, paper=128),
        "learning_rate": Presets(default=3e-4, paper=5e-5),
        "head_learning_rate": Presets(default=1e-3, paper=5e-5),
        "pretraining_epochs": Presets(default=10, paper=100),
        "epochs": Presets(default=8, paper=100),
        "temperature": Presets(default=0.1, paper=0.05),
    }

    pretraining_epochs: int = from_preset("The most passes over the labeled texts, before clustering.", ge=0, le=1000)
    epochs: int = from_preset("The most rounds of clustering and training.", ge=1, le=1000)
    patience: int = parameter(20, "Epochs without a better score after which a stage stops.", ge=1, le=1000)
    temperature: float = from_preset("Of the contrastive loss.", ge=0.01, le=10)
    contrastive_weight: float = parameter(1.0, "The contrastive loss's weight; 0 turns it off.", ge=0, le=100)
    distillation_weight: float = parameter(1.0, "The distillation loss's weight; 0 turns it off.", ge=0, le=100)
    mates: int = parameter(3, "How many texts of its cluster each text is distilled into.", ge=0, le=7)

    @property
    def planned_epochs(self) -> float:
        return self.epochs
