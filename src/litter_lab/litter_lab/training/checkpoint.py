"""The state of an unfinished training, from which the same command continues."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch

from litter_lab.training.recipe import Recipe
from litter_perception.arrays import Array
from litter_perception.errors import InputError
from litter_perception.files import staged

logger = logging.getLogger(__name__)

RUN_KEY = "recipe_and_data"


@dataclass(frozen=True)
class Round:
    """Where a training stood at one checkpoint."""

    step: int
    elapsed_s: float
    loss: float
    """The mean since the round before."""
    validation: Mapping[str, float]


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: str
    """Names the recipe and the data, so that no other run continues this one."""

    @classmethod
    def beside(cls, out: Path, recipe: Recipe, inputs: Iterable[Array | str]) -> Checkpoint:
        """`<out>.checkpoint`. `inputs` are the data, or names that stand for it."""
        digest = hashlib.sha256(repr(recipe).encode())
        for one in inputs:
            digest.update(np.asarray(one).tobytes())
        return cls(Path(f"{out.resolve()}.checkpoint"), digest.hexdigest())

    def restore(self, module: torch.nn.Module, optimiser: torch.optim.Optimizer) -> list[Round]:
        if not self.path.exists():
            return []
        state = torch.load(self.path, map_location="cpu", weights_only=True)
        if state.get(RUN_KEY) != self.run:
            raise InputError(
                f"{self.path} is an unfinished run with other settings or data; "
                "repeat that command, or delete the file"
            )
        module.load_state_dict(state["module"])
        optimiser.load_state_dict(state["optimiser"])
        logger.info("Resuming after step %d.", state["rounds"][-1]["step"])
        return [Round(**one) for one in state["rounds"]]

    def save(
        self, module: torch.nn.Module, optimiser: torch.optim.Optimizer, rounds: list[Round]
    ) -> None:
        state = {
            RUN_KEY: self.run,
            "module": module.state_dict(),
            "optimiser": optimiser.state_dict(),
            "rounds": [asdict(one) for one in rounds],
        }
        with staged(self.path) as draft:
            torch.save(state, draft)

    def discard(self) -> None:
        """Call it once the model's folder is whole."""
        self.path.unlink(missing_ok=True)
