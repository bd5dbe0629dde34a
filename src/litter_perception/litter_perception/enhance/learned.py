"""Runs a trained enhancer, shipped or the user's own, through the inference layer."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.enhance.classical import classical_correction
from litter_perception.enhance.settings import BUILT_IN_MODELS, EnhancerSettings
from litter_perception.enhance.transform import THUMBNAIL_PX, ColourTransform
from litter_perception.errors import ModelError
from litter_perception.inference.network import Network, TensorSpec
from litter_perception.inference.runtime import Runtime
from litter_perception.model_folder import MANIFEST_FILE, SHIPPED_MODELS, ModelFolder

if TYPE_CHECKING:
    import torch

KIND = "enhancer"
ARCHITECTURES = ("realtime", "puie")
GRAPH_VERSION = 1
LATENT_SHAPE = (2, 20)
"""P-UIE's two latents: for the features' mean, and for their spread."""


class LearnedCorrection:
    """Predicts a thumbnail's colour transform, leaning on the classical one in strange water."""

    def __init__(self, settings: EnhancerSettings, *, prepare: bool) -> None:
        folder = open_model(settings.model)
        # Drawn once, so that a variant keeps its look from frame to frame.
        self._noise = [_noise(settings)] if folder.config["architecture"] == "puie" else []
        inputs = [TensorSpec((1, THUMBNAIL_PX, THUMBNAIL_PX, 3), "uint8")]
        inputs += [TensorSpec(noise.shape) for noise in self._noise]
        runtime = Runtime(settings, prepare=prepare)
        self.device: str = runtime.device
        self._run = runtime.load(
            Network(
                name=f"enhancer-{folder.config['architecture']}",
                fingerprint=f"{folder.fingerprint} {GRAPH_VERSION}",
                build=lambda: load_network(folder),
                inputs=tuple(inputs),
                avoid_bfloat16=True,
            )
        )

    def __call__(self, thumbnail_bgr: Pixels) -> ColourTransform:
        *parts, trust = (one.mean(axis=0) for one in self._run(thumbnail_bgr[None], *self._noise))
        return classical_correction(thumbnail_bgr).towards(ColourTransform(*parts), float(trust))


def open_model(name_or_path: str) -> ModelFolder:
    if name_or_path in ARCHITECTURES:
        return ModelFolder.open(SHIPPED_MODELS / f"enhancer_{name_or_path}", (KIND,))
    path = Path(name_or_path).expanduser()
    if not path.is_dir():
        raise ModelError(
            f"there is no enhancer '{name_or_path}'; use {', '.join(BUILT_IN_MODELS)} "
            "or a folder that `litter train enhancer` wrote"
        )
    folder = ModelFolder.open(path, (KIND,))
    if folder.config.get("architecture") not in ARCHITECTURES or "width" not in folder.config:
        raise ModelError(f"{path / MANIFEST_FILE} gives no known architecture and width")
    return folder


def new_network(architecture: str, width: int) -> torch.nn.Module:
    from litter_perception.enhance.puie import PuieNetwork
    from litter_perception.enhance.realtime import RealtimeNetwork

    return PuieNetwork(width) if architecture == "puie" else RealtimeNetwork(width)


def load_network(folder: ModelFolder) -> torch.nn.Module:
    from litter_perception.inference.weights import load_weights

    network = new_network(folder.config["architecture"], folder.config["width"])
    load_weights(network, folder.weights)
    return network


def _noise(settings: EnhancerSettings) -> Floats:
    if settings.samples == 0:
        return np.zeros((1, *LATENT_SHAPE), np.float32)
    generator = np.random.default_rng(settings.seed)
    return generator.standard_normal((settings.samples, *LATENT_SHAPE), np.float32)
