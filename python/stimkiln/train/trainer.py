"""The training loop."""

import copy
import math
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import update_bn

from stimkiln.network import Network
from stimkiln.sets import StimulusSet
from stimkiln.train import regimen as rules
from stimkiln.train.batches import Batch, Batches
from stimkiln.train.regimen import Phase, Regimen


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass
class Progress:
    phase: int = 0
    step: int = 0  # within the phase
    peak_rates: list[float] = field(default_factory=list)  # by cycle
    losses: list[float] = field(default_factory=list)  # of this epoch's steps
    history: list[dict[str, Any]] = field(default_factory=list)  # by epoch


@dataclass
class Trainer:
    network: Network
    training: StimulusSet
    validation: StimulusSet
    regimen: Regimen
    seed: int
    device: torch.device
    workers: int = 0
    progress: Progress = field(default_factory=Progress)

    def __post_init__(self) -> None:
        self.network.to(self.device)
        self._start_optimiser(partial=self.regimen.phases()[0].partial)

    def state(self) -> dict[str, Any]:
        return {
            "network": self.network.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "progress": asdict(self.progress),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.progress = Progress(**state["progress"])
        self._start_optimiser(partial=self.regimen.phases()[self.progress.phase].partial)
        self._optimiser.load_state_dict(state["optimiser"])

    def run(self, pause: Callable[[], None]) -> None:
        """Calls `pause` whenever `state` is one to resume from."""
        phases = self.regimen.phases()
        for number in range(self.progress.phase, len(phases)):
            phase = phases[number]
            if number > self.progress.phase:
                self.progress.phase, self.progress.step = number, 0
                self._start_optimiser(partial=phase.partial)
            if phase.cycle == len(self.progress.peak_rates):
                self.progress.peak_rates.append(self.regimen.learning_rate or self._find_peak_rate(phase))
                pause()
            self._train(phase, pause)

    def _start_optimiser(self, *, partial: bool) -> None:
        self.network.requires_grad_(not partial)
        for name in self.network.architecture.last_layers():
            self.network.get_submodule(name).requires_grad_(True)
        kernels = (nn.Conv2d, nn.ConvTranspose2d, nn.Linear)
        decaying = {id(layer.weight) for layer in self.network.modules() if isinstance(layer, kernels)}
        trained = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        groups = [
            {"params": [one for one in trained if id(one) in decaying], "weight_decay": rules.WEIGHT_DECAY},
            {"params": [one for one in trained if id(one) not in decaying], "weight_decay": 0},
        ]
        self._optimiser = torch.optim.AdamW(groups, eps=rules.EPSILON)

    def _batches(self, *, for_finder: bool) -> Batches:
        stream = (for_finder, self.progress.phase, self.seed)
        size = self.network.architecture.input_size
        return Batches(self.training, size, self.regimen.batch_size, stream, self.regimen.least_crop)

    def _input(self, pixels: Tensor) -> Tensor:
        return self.network.normalise(pixels.to(self.device))

    def _step(self, batch: Batch, rate: float, momentum: float) -> float:
        pixels, labels, seed = batch
        torch.manual_seed(seed)
        for group in self._optimiser.param_groups:
            group.update(lr=rate, betas=(momentum, rules.SQUARES_MOMENTUM))
        self.network.train()
        loss = functional.cross_entropy(self.network(self._input(pixels)), labels.to(self.device))
        loss.backward()  # type: ignore[no-untyped-call]
        self._optimiser.step()
        self._optimiser.zero_grad()
        return loss.item()

    def _find_peak_rate(self, phase: Phase) -> float:
        """Trains at ever higher rates until the loss diverges, then puts everything back.

        The search trains every layer that the cycle will: a rate that suits the last few can wreck the others.
        """
        self._start_optimiser(partial=not self.regimen.full_epochs)
        before, rates = copy.deepcopy(self.network.state_dict()), rules.finder_rates(self.regimen.finder_steps)
        average, smoothed = 0.0, list[float]()
        for step, batch in enumerate(self._batches(for_finder=True).load(range(len(rates)), self.workers)):
            average += (1 - rules.FINDER_SMOOTHING) * (self._step(batch, rates[step], rules.FINDER_MOMENTUM) - average)
            smoothed.append(average / (1 - rules.FINDER_SMOOTHING ** (step + 1)))
            if not smoothed[-1] <= rules.FINDER_DIVERGENCE * min(smoothed):
                break
        self.network.load_state_dict(before)
        self._start_optimiser(partial=phase.partial)
        peak = rules.PEAK_OVER_FOUND_RATE * rates[rules.valley(smoothed, len(rates))]
        say(f"cycle {phase.cycle + 1}: the learning rate will peak at {peak:.2g}")
        return peak

    def _train(self, phase: Phase, pause: Callable[[], None]) -> None:
        progress, batches = self.progress, self._batches(for_finder=False)
        steps = phase.epochs * batches.per_epoch
        for batch in batches.load(range(progress.step, steps), self.workers):
            loss = self._step(batch, *rules.one_cycle(progress.peak_rates[phase.cycle], progress.step / steps))
            if not math.isfinite(loss):
                raise FloatingPointError(
                    f"the loss is not finite in epoch {len(progress.history) + 1}, with a learning rate that peaks at "
                    f"{progress.peak_rates[phase.cycle]:.2g}. Give a lower --learning-rate"
                )
            progress.losses.append(loss)
            progress.step += 1
            if progress.step == steps:
                self._settle_batch_norms(batches)
            if progress.step % batches.per_epoch == 0:
                self._end_epoch(phase)
            pause()

    def _settle_batch_norms(self, batches: Batches) -> None:
        """Their running averages lag behind the weights, after a short phase so far that the network is at chance."""
        loaded = batches.load(range(min(batches.per_epoch, rules.SETTLING_BATCHES)), self.workers)
        update_bn((self._input(pixels) for pixels, _, _ in loaded), self.network)

    @torch.no_grad()
    def _validation_accuracy(self) -> float:
        self.network.eval()
        batches = Batches(self.validation, self.network.architecture.input_size, self.regimen.batch_size)
        loaded = batches.load(range(batches.per_epoch), self.workers)
        correct = sum(
            int((self.network(self._input(pixels)).argmax(1).cpu() == labels).sum()) for pixels, labels, _ in loaded
        )
        return correct / len(self.validation)

    def _end_epoch(self, phase: Phase) -> None:
        progress, layers = self.progress, "last" if phase.partial else "all"
        loss = sum(progress.losses) / len(progress.losses)
        accuracy = self._validation_accuracy() if len(self.validation) else None
        record = {"cycle": phase.cycle + 1, "layers": layers, "peak_rate": progress.peak_rates[phase.cycle]}
        progress.history.append(record | {"loss": loss, "validation_accuracy": accuracy})
        progress.losses = []
        epochs = sum(one.epochs for one in self.regimen.phases())
        validated = "" if accuracy is None else f", {accuracy:.1%} correct in validation"
        say(f"epoch {len(progress.history)} of {epochs}, {layers} layers: loss {loss:.3f}{validated}")
