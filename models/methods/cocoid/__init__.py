"""CoCoID (Cao et al., 2022): aligned pseudo-labels, a contrastive loss and intra-cluster distillation."""

from dataclasses import dataclass
from typing import Any, ClassVar

from models.methods.interface import parameter
from models.methods.presets import TuningParameters, from_preset


@dataclass(frozen=True)
class Parameters(TuningParameters):
    PRESETS: ClassVar[dict[str, dict[str, Any]]] = {
        "default": {
            "guided": True,
            "trainable_layers": 1,
            "batch_size": 128,
            "learning_rate": 3e-4,
            "head_learning_rate": 1e-3,
            "dropout": 0.1,
            "pretraining_epochs": 10,
            "epochs": 8,
            "temperature": 0.1,
        },
        "paper": {
            "guided": False,
            "trainable_layers": 1,
            "batch_size": 128,
            "learning_rate": 5e-5,
            "head_learning_rate": 5e-5,
            "dropout": 0.1,
            "pretraining_epochs": 100,
            "epochs": 100,
            "temperature": 0.05,
        },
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
