"""A trained sonar model: its folder, and its network running on the chosen device."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from pydantic import Field

from litter_perception.arrays import Floats, Pixels
from litter_perception.errors import ModelError
from litter_perception.inference.network import Network, Quantisation, TensorSpec
from litter_perception.inference.runtime import Runtime
from litter_perception.model_folder import MANIFEST_FILE, SHIPPED_MODELS, ModelFolder
from litter_perception.settings import Settings
from litter_perception.sonar.design import Design
from litter_perception.sonar.settings import HIGHLIGHTS_MODEL, SHIPPED_MODEL
from litter_perception.sonar.tiling import TILE_HEIGHT, TILE_WIDTH

if TYPE_CHECKING:
    import torch

    from litter_perception.sonar.network import SonarNetwork

KIND = "sonar"
CALIBRATION_FILE = "calibration.npz"


class SonarConfig(Settings):
    """The `config` of a sonar model's manifest."""

    classes: tuple[str, ...] = Field(min_length=2, max_length=256)
    not_litter: tuple[str, ...]
    design: Design


@dataclass(frozen=True)
class SonarModel:
    folder: ModelFolder
    config: SonarConfig

    @classmethod
    def open(cls, name_or_path: str | Path) -> SonarModel:
        shipped = name_or_path == SHIPPED_MODEL
        path = SHIPPED_MODELS / SHIPPED_MODEL if shipped else Path(name_or_path).expanduser()
        if not path.is_dir():
            raise ModelError(
                f"the sonar model '{name_or_path}' is not '{SHIPPED_MODEL}', "
                f"'{HIGHLIGHTS_MODEL}' or a folder"
            )
        folder = ModelFolder.open(path, (KIND,))
        return cls(folder, SonarConfig.parse(folder.config, str(path / MANIFEST_FILE)))

    def build(self) -> SonarNetwork:
        """The PyTorch network with its weights."""
        from litter_perception.inference.weights import load_weights
        from litter_perception.sonar.network import SonarNetwork

        network = SonarNetwork(self.config.design, len(self.config.classes))
        load_weights(network, self.folder.weights)
        return network

    def network(self) -> Network:
        def build() -> torch.nn.Module:
            from litter_perception.sonar.network import DeployedNetwork

            return DeployedNetwork(self.build())

        def samples() -> list[tuple[Pixels]]:
            with np.load(self.folder.path / CALIBRATION_FILE) as stored:
                return [(self.network_input(tile),) for tile in stored["tiles"]]

        inputs = (TensorSpec((1, 1, *self._input_size[::-1]), "uint8"),)
        return Network(KIND, self.folder.fingerprint, build, inputs, Quantisation(samples))

    def network_input(self, tile: Pixels) -> Pixels:
        return cv2.resize(tile, self._input_size, interpolation=cv2.INTER_LINEAR)[None, None]

    @property
    def _input_size(self) -> tuple[int, int]:
        scale = self.config.design.input_scale
        return round(TILE_WIDTH * scale), round(TILE_HEIGHT * scale)


class LoadedModel:
    """Gives the class probabilities, `[class][row][column]`, of one tile at a time."""

    def __init__(self, model: SonarModel, runtime: Runtime) -> None:
        self.classes = model.config.classes
        self.not_litter = frozenset(model.config.not_litter)
        self.device: str = runtime.device
        self._model = model
        self._run = runtime.load(model.network())

    def __call__(self, tile: Pixels) -> Floats:
        return self._run(self._model.network_input(tile))[0][0]
