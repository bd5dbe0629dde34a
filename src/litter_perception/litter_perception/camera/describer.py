"""The descriptors by which look-alikes are known. They are the same under every camera model."""

import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.model import describe
from litter_perception.camera.networks.dino import dino_network
from litter_perception.camera.networks.pixels import network_input
from litter_perception.inference.network import Runner
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Region

SIZE_PX = (448, 308)


class Describer:
    """Any thread may call it. DINOv2 is loaded when first needed."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._in_use = threading.Lock()

    @cached_property
    def dino(self) -> Runner:
        return self._runtime.load(dino_network(*SIZE_PX))

    def __call__(self, image_bgr: Pixels, regions: Sequence[Region]) -> Floats:
        """A unit vector for each region."""
        with self._in_use:
            features = self.dino(network_input(image_bgr, *SIZE_PX))[0]
        height, width = image_bgr.shape[:2]
        units = features / np.linalg.norm(features, axis=2, keepdims=True)
        return describe(units, regions, width, height)
