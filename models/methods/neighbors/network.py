"""The head while it is trained, and its loss."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.arrays import Floats, Ints
from models.inference.head import Head
from models.methods.autocast import mixed_precision
from models.methods.contrastive import contrastive_loss, same_label
from models.methods.interface import Task
from models.tuning import HIDDEN_DIMS, LEARNING_RATE, NOISE, OUTPUT_DIMS, TEMPERATURE

WEIGHT_DECAY = 0.05
WARM_UP = 0.15  # The share of the steps over which the rate rises.
NOISE_ROWS = 4096  # Noise is picked from this many rows, which is cheaper than drawing it afresh.


def label_loss(anchors: Tensor, prototypes: Tensor, labels: Tensor) -> Tensor:
    """Each labeled anchor must pick out its label's prototype."""
    return F.cross_entropy(anchors @ F.normalize(prototypes).T / TEMPERATURE, labels)


class HeadTrainer:
    """Trains on batches of row numbers. All randomness is drawn on the CPU, from the task's seed."""

    def __init__(self, task: Task, rows: Floats, steps: int) -> None:
        self._generator = torch.Generator().manual_seed(task.seed)
        self._device = torch.device(task.device)
        width = rows.shape[1]
        self._scale = 1 / max(float(rows.std()), width**-0.5)  # To inputs of variance one.
        self._rows = torch.from_numpy(rows * self._scale).to(self._device)
        self._labels = torch.from_numpy(task.labels).to(self._device)
        self._noise = self._random(NOISE, NOISE_ROWS, width)
        self._layers = [
            nn.Parameter(self._random((3 * width) ** -0.5, width, HIDDEN_DIMS)),
            nn.Parameter(self._random(0, HIDDEN_DIMS)),
            nn.Parameter(self._random((3 * HIDDEN_DIMS) ** -0.5, HIDDEN_DIMS, OUTPUT_DIMS)),
            nn.Parameter(self._random(0, OUTPUT_DIMS)),
        ]
        self._prototypes = nn.Parameter(self._random(0.1, len(task.label_names), OUTPUT_DIMS))
        self._optimizer = torch.optim.AdamW([*self._layers, self._prototypes], weight_decay=WEIGHT_DECAY, fused=True)
        self._schedule = torch.optim.lr_scheduler.OneCycleLR(
            self._optimizer, LEARNING_RATE, total_steps=steps, pct_start=WARM_UP
        )

    def learn(self, rows: Ints, partners: Ints, n_labeled: int) -> float:
        """One step, and its loss. The first `n_labeled` rows have a label."""
        both = torch.cat([torch.from_numpy(rows), torch.from_numpy(partners)]).to(self._device)
        noise = self._noise[torch.randint(NOISE_ROWS, both.shape, generator=self._generator).to(self._device)]
        labels = self._labels[both[: len(rows)]]
        hidden_weight, hidden_bias, output_weight, output_bias = self._layers
        with mixed_precision(self._device):
            hidden = torch.addmm(hidden_bias, self._rows[both] + noise, hidden_weight).relu()
            anchors, others = F.normalize(torch.addmm(output_bias, hidden, output_weight).float()).chunk(2)
            loss = contrastive_loss(anchors, others, TEMPERATURE, same_label(labels))
        if n_labeled:
            loss = loss + label_loss(anchors[:n_labeled], self._prototypes, labels[:n_labeled])
        self._optimizer.zero_grad()
        loss.backward()
        self._optimizer.step()
        self._schedule.step()
        return loss.item()

    def head(self) -> Head:
        hidden_weight, *others = (layer.detach().cpu().numpy().copy() for layer in self._layers)
        return Head(hidden_weight * self._scale, *others)

    def _random(self, deviation: float, *shape: int) -> Tensor:
        return (deviation * torch.randn(shape, generator=self._generator)).to(self._device)
