"""Runs a method's stages: optimizer, schedule, early stopping, progress, and a checkpoint each epoch."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import torch
from torch import Tensor, nn

from models.errors import ModelError
from models.inference.head import Head
from models.methods.finetuning import checkpoints
from models.methods.finetuning.backbone import Backbone
from models.methods.finetuning.checkpoints import Checkpoint, Tensors
from models.methods.presets import TuningParameters
from models.progress import Progress

WARM_UP = 0.1  # The share of a stage's steps over which the rate rises.
WEIGHT_DECAY = 0.01
BETAS = (0.9, 0.999)
EPSILON = 1e-6
MAX_GRADIENT_NORM = 1.0
Curves = dict[str, list[float]]


class Stage(ABC):
    """A run of epochs with a fresh optimizer. All that it must remember lives in the learner's state."""

    name: str
    epochs: int
    steps: int  # In each epoch.
    score: str | None = None  # If set, the stage goes back to the epoch where this curve peaks.
    patience = 0  # It stops this many epochs past the peak.

    def start(self) -> None:  # noqa: B027 (optional)
        """Prepare the learner. A stage that resumes does not start again."""

    @abstractmethod
    def losses(self, epoch: int) -> Iterator[Tensor]:
        """The loss of each step in turn."""

    def review(self, epoch: int) -> dict[str, float]:
        """Close an epoch, and give its points for the training curves."""
        return {}

    def finished(self, curves: Curves) -> bool:
        return self.score in curves and epochs_since_peak(curves[self.score]) >= self.patience


class Learner(nn.Module, ABC):
    """What a method trains: a backbone, a head that is exported with it, and whatever else it needs."""

    backbone: Backbone
    head: nn.Module
    n_clusters: int

    @abstractmethod
    def stages(self) -> list[Stage]: ...

    @abstractmethod
    def assign(self, pooled: Tensor) -> Tensor:
        """The cluster of each of the fitted rows, given their pooled vectors."""

    def projection(self) -> Head | None:
        """The map from `head` to the space of the clusters, if that is another."""
        return None


def epochs_since_peak(scores: Sequence[float]) -> int:
    """Of equal scores the last counts, since it has had more training."""
    return list(reversed(scores)).index(max(scores))


def rate_share(step: int, steps: int) -> float:
    """Linear warm-up, then linear decay, taken at the middle of a step so that none is wasted at rate 0."""
    done = (step + 0.5) / steps
    return min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


def without_bias_correction(step: int) -> float:
    """Undoes Adam's bias correction. BERT's own Adam has none, and the papers' rates were chosen with it."""
    return float((1 - BETAS[0] ** (step + 1)) / (1 - BETAS[1] ** (step + 1)) ** 0.5)


def _shapes(tensors: Tensors) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}


class Trainer:
    def __init__(self, learner: Learner, parameters: TuningParameters, seed: int, folder: Path) -> None:
        self.learner, self.parameters, self.seed, self.folder = learner, parameters, seed, folder
        self.curves: Curves = {}
        self.best: Tensors = {}

    def run(self, progress: Progress, checkpoint: Checkpoint | None = None) -> Curves:
        if checkpoint and _shapes(checkpoint.model) != _shapes(self.learner.state_dict()):
            checkpoint = None  # Another version of the product wrote it.
        stages = [stage for stage in self.learner.stages() if stage.epochs and stage.steps]
        work = [stage.epochs * stage.steps for stage in stages]
        shares = [done / sum(work) for done in accumulate(work, initial=0)]
        for number, stage in enumerate(stages):
            if checkpoint is None or checkpoint.stage == stage.name:
                self._run_stage(stage, progress.part(*shares[number : number + 2]), checkpoint)
                checkpoint = None
        return self.curves

    def _run_stage(self, stage: Stage, progress: Progress, checkpoint: Checkpoint | None) -> None:
        optimizer = self._optimizer()
        if checkpoint:
            self._restore(checkpoint, optimizer)
        else:
            progress.report(stage.name, 0)
            self._reseed(stage, "start")
            with torch.no_grad():
                self.learner.eval()
                stage.start()
        for epoch in range(checkpoint.epoch if checkpoint else 0, stage.epochs):
            if stage.finished(self.curves):
                break
            self._train(stage, epoch, optimizer, progress)
            self._review(stage, epoch)
            self._save(stage, epoch + 1, optimizer)
            progress.report(stage.name, (epoch + 1) / stage.epochs)
        if self.best:
            self.learner.load_state_dict(self.best)
            self.best = {}

    def _train(self, stage: Stage, epoch: int, optimizer: torch.optim.Optimizer, progress: Progress) -> None:
        self._reseed(stage, epoch)
        self.learner.train()
        self.learner.backbone.begin_epoch()
        losses = []
        for step, loss in enumerate(stage.losses(epoch), start=epoch * stage.steps):
            progress.report(stage.name, step / (stage.epochs * stage.steps))
            share = rate_share(step, stage.epochs * stage.steps) * without_bias_correction(step)
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * share
            loss.backward()
            # Tensor by tensor, as in BERT's Adam. Unclipped, CDAC+'s labeled steps drown the others.
            for weight in self.learner.parameters():
                nn.utils.clip_grad_norm_(weight, MAX_GRADIENT_NORM)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.detach())
        mean_loss = torch.stack(losses).mean()
        if not mean_loss.isfinite():
            raise ModelError("Training diverged. Lower learning_rate and head_learning_rate, or the losses' weights.")
        self.curves.setdefault(f"{stage.name}_loss", []).append(float(mean_loss))

    @torch.no_grad()
    def _review(self, stage: Stage, epoch: int) -> None:
        self.learner.eval()
        for name, value in stage.review(epoch).items():
            self.curves.setdefault(name, []).append(value)
        if stage.score and not epochs_since_peak(self.curves[stage.score]):
            self.best = {name: tensor.to("cpu", copy=True) for name, tensor in self.learner.state_dict().items()}

    def _optimizer(self) -> torch.optim.Optimizer:
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, weight in self.learner.named_parameters():
            in_encoder = name.startswith("backbone.")
            rate = self.parameters.learning_rate if in_encoder else self.parameters.head_learning_rate
            decay = WEIGHT_DECAY if weight.ndim > 1 else 0  # Biases and norms do not decay.
            groups.setdefault((rate, decay), []).append(weight)
        options = [
            {"params": weights, "peak": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()
        ]
        return torch.optim.AdamW(options, betas=BETAS, eps=EPSILON, fused=True)

    def _reseed(self, stage: Stage, moment: int | str) -> None:
        """Each epoch draws from a stream of its own, which a resumed job can open again on any device."""
        torch.manual_seed(zlib.crc32(f"{self.seed} {stage.name} {moment}".encode()))

    def _save(self, stage: Stage, epoch: int, optimizer: torch.optim.Optimizer) -> None:
        states = optimizer.state_dict()["state"]
        moments = {f"{number}/{name}": tensor for number, state in states.items() for name, tensor in state.items()}
        checkpoint = Checkpoint(
            stage.name, epoch, self.learner.n_clusters, self.curves, self.learner.state_dict(), moments, self.best
        )
        checkpoints.save(checkpoint, self.folder)

    def _restore(self, checkpoint: Checkpoint, optimizer: torch.optim.Optimizer) -> None:
        self.curves, self.best = checkpoint.curves, checkpoint.best
        self.learner.load_state_dict(checkpoint.model)
        states: dict[int, Tensors] = {}
        for key, tensor in checkpoint.optimizer.items():
            number, name = key.split("/")
            states.setdefault(int(number), {})[name] = tensor
        optimizer.load_state_dict(optimizer.state_dict() | {"state": states})
