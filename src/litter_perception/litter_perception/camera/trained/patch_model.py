"""The real-time camera model: DINOv2 with small fitted updates, and a head that names patches."""

import hashlib
from typing import TYPE_CHECKING

import cv2
import numpy as np

from litter_perception.arrays import Array, Floats, Pixels
from litter_perception.camera.model import Hints, Look
from litter_perception.camera.networks.dino import DINO, PATCH_PX
from litter_perception.camera.networks.pixels import (
    calibrated_on_frames,
    calibration_fingerprint,
    network_input,
)
from litter_perception.camera.trained.config import CELLS, FEATURES, PatchConfig
from litter_perception.camera.trained.instances import find_instances
from litter_perception.errors import ModelError
from litter_perception.inference.network import Network, Runner, TensorSpec
from litter_perception.inference.runtime import Runtime
from litter_perception.model_folder import ModelFolder

if TYPE_CHECKING:
    import torch

ENCODER_FILE = "encoder.safetensors"


class PatchModel:
    every_frame = True
    handlings = ()

    def __init__(self, config: PatchConfig, encoder: Runner, head: Runner) -> None:
        self.classes = config.classes
        self.not_litter = frozenset(config.not_litter)
        self.threshold = config.threshold
        self._config = config
        self._litter, self._animals = config.litter_indices, config.animal_indices
        self._encoder = encoder
        self._head = head

    @classmethod
    def load(cls, folder: ModelFolder, runtime: Runtime) -> "PatchModel":
        """Two networks, so that all models adapted from one base share its prepared encoder."""
        encoder, head = runtime.load(encoder_network(folder)), runtime.load(head_network(folder))
        return cls(read_config(folder), encoder, head)

    def look(self, image_bgr: Pixels, hints: Hints) -> Look:
        height, width = image_bgr.shape[:2]
        pixels = network_input(landscape(image_bgr), self._config.width, self._config.height)
        probabilities: Floats = self._head(*self._encoder(pixels))[0][0]
        if height > width:
            probabilities = np.ascontiguousarray(probabilities.transpose(0, 2, 1))
        return Look(
            find_instances(probabilities, self._litter, width, height, self._animals),
            heat=probabilities[self._litter].sum(axis=0).clip(0, 1),
        )


def landscape(picture: Array) -> Array:
    """Transposes an upright picture, which would lose more by being squashed."""
    return cv2.transpose(picture) if picture.shape[0] > picture.shape[1] else picture


def read_config(folder: ModelFolder) -> PatchConfig:
    return PatchConfig.parse(folder.config, str(folder.path))


def encoder_network(folder: ModelFolder) -> Network:
    config, weights = read_config(folder), folder.path / ENCODER_FILE
    if not weights.is_file():
        raise ModelError(f"{folder.path} has no {ENCODER_FILE}")

    def build() -> "torch.nn.Module":
        from litter_perception.camera.trained.patch_modules import Encoder

        return Encoder.load(config, weights)

    digest = hashlib.sha256(weights.read_bytes()).hexdigest()
    return Network(
        "patch-encoder",
        f"1 {DINO.revision} {digest} {calibration_fingerprint()}",
        build,
        (TensorSpec((1, config.height, config.width, 3), "uint8"),),
        calibrated_on_frames(
            lambda frame: [network_input(frame, config.width, config.height)], frames=8
        ),
    )


def head_network(folder: ModelFolder) -> Network:
    config = read_config(folder)

    def build() -> "torch.nn.Module":
        from litter_perception.camera.trained.patch_modules import Probabilities

        return Probabilities(config, folder.weights)

    grid = (1, config.height // PATCH_PX, config.width // PATCH_PX)
    digest = hashlib.sha256(folder.weights.read_bytes()).hexdigest()
    inputs = (TensorSpec((*grid, FEATURES)), TensorSpec((*grid, CELLS * CELLS, 9)))
    fingerprint = f"1 {digest} {len(config.classes)}"
    fingerprint += f" {config.centring}" if config.centring else ""
    return Network("patch-head", fingerprint, build, inputs)
