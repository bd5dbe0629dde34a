"""SAM 2.1 tiny: outlines what lies at a point or in a box."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from litter_perception.arrays import Array, Floats, Pixels
from litter_perception.camera.networks.pixels import (
    calibrated_on_frames,
    calibration_fingerprint,
    network_input,
)
from litter_perception.camera.regions import region_from_logits
from litter_perception.inference.device_arrays import DeviceArray, namespace
from litter_perception.inference.hub import HubModel
from litter_perception.inference.network import DYNAMIC, Network, TensorSpec
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Box, Region

if TYPE_CHECKING:
    import torch

SAM = HubModel(
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    ("config.json", "model.safetensors"),
    "Apache-2.0",
)
# The encoder's windows divide this size exactly; at 512, two fifths of their tokens are padding.
SIZE_PX = 448
PROMPTS_AT_ONCE = 32
PADDING, POINT, TOP_LEFT, BOTTOM_RIGHT = range(4)
MAX_FRAME_SHARE = 0.6
"""A larger mask is the seabed or the water."""
QUALITY_SLACK = 0.15
"""SAM rates a crisp part, such as a label, a little above the object that bears it."""

Encoding = tuple[DeviceArray, ...]


class Sam:
    def __init__(self, runtime: Runtime) -> None:
        self._encoder = runtime.load(ENCODER)
        self._decoder = runtime.load(DECODER)

    def encode(self, image_bgr: DeviceArray) -> Encoding:
        return self._encoder(network_input(image_bgr, SIZE_PX, SIZE_PX))

    def decode(
        self, points: DeviceArray, kinds: DeviceArray, *encoding: DeviceArray
    ) -> tuple[DeviceArray, DeviceArray]:
        """Logits and quality of four masks a prompt: one for a box, then three for a point."""
        batches = [
            self._decoder(*encoding, points[start : start + PROMPTS_AT_ONCE], kinds)
            for start in range(0, len(points), PROMPTS_AT_ONCE)
        ]
        logits, quality = map(namespace(points).concatenate, zip(*batches, strict=True))
        return logits, quality

    def regions_in_boxes(self, image_bgr: Pixels, boxes: Sequence[Box]) -> list[Region | None]:
        if not boxes:
            return []
        height, width = image_bgr.shape[:2]
        corners = np.array([[(x, y), (x + w, y + h)] for x, y, w, h in boxes]) / (width, height)
        logits, _ = self.decode(*_prompts(corners, TOP_LEFT, BOTTOM_RIGHT), *self.encode(image_bgr))
        return [region_from_logits(one, width, height) for one in logits[:, 0]]

    def region_at(self, image_bgr: Pixels, x: float, y: float) -> Region | None:
        """The whole object at a pixel: the largest of SAM's good masks that is not the scene."""
        height, width = image_bgr.shape[:2]
        point = np.array([[(x + 0.5) / width, (y + 0.5) / height]])
        logits, quality = self.decode(*point_prompts(point), *self.encode(image_bgr))
        logits, quality = logits[0, 1:], quality[0, 1:]
        shares = (logits > 0).mean(axis=(1, 2))
        quality = np.where(shares < MAX_FRAME_SHARE, quality, -np.inf)
        if quality.max() == -np.inf:
            return None
        is_good = quality >= quality.max() - QUALITY_SLACK
        return region_from_logits(logits[(shares * is_good).argmax()], width, height)


def point_prompts(points: Floats) -> tuple[Floats, Array]:
    """`Sam.decode`'s points and kinds for each (x, y), given from 0 to 1."""
    return _prompts(points[:, None], POINT)


def _prompts(points: Floats, *kinds: int) -> tuple[Floats, Array]:
    padded = np.concatenate([points, np.zeros_like(points[:, :1])], axis=1, dtype=np.float32)
    return padded, np.array([*kinds, PADDING], np.int64)


def _build_encoder() -> "torch.nn.Module":
    from litter_perception.camera.networks.sam_modules import SamEncoder

    return SamEncoder(SAM.folder())


def _build_decoder() -> "torch.nn.Module":
    from litter_perception.camera.networks.sam_modules import SamDecoder

    return SamDecoder(SAM.folder(), SIZE_PX // 16, PADDING)


ENCODER = Network(
    "sam2-encoder",
    f"2 {SAM.revision} {calibration_fingerprint()}",
    _build_encoder,
    (TensorSpec((1, SIZE_PX, SIZE_PX, 3), "uint8"),),
    calibrated_on_frames(lambda frame: [network_input(frame, SIZE_PX, SIZE_PX)], frames=4),
)
DECODER = Network(
    "sam2-decoder",
    f"1 {SAM.revision}",
    _build_decoder,
    (
        TensorSpec((1, 32, SIZE_PX // 4, SIZE_PX // 4)),
        TensorSpec((1, 64, SIZE_PX // 8, SIZE_PX // 8)),
        TensorSpec((1, 256, SIZE_PX // 16, SIZE_PX // 16)),
        TensorSpec((DYNAMIC, DYNAMIC, 2)),
        TensorSpec((DYNAMIC,), "int64"),
    ),
)
