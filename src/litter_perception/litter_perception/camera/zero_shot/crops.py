"""Close-ups of regions, embedded by SigLIP."""

import math
from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.grids import cell_shares
from litter_perception.camera.networks.pixels import network_input
from litter_perception.camera.networks.resample import to_bytes, to_planes
from litter_perception.camera.networks.siglip import PATCH_PX, Siglip
from litter_perception.inference.device_arrays import DeviceArray
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Region

CROP_PX = 224
# A small thing is told by what lies around it, a large one by its own detail.
BOX_SIDES = 1.3
FRAME_SIDES = 0.12
CROPS_AT_ONCE = 8
HOST_SAMPLES, DEVICE_SAMPLES = 4, 2
"""At most this many of the frame's pixels are averaged along each side of one of a crop's."""


class CloseUps:
    def __init__(self, runtime: Runtime, siglip: Siglip) -> None:
        self._tokens = runtime.fuse(lambda frame, squares: (siglip.tokens(crops(frame, squares)),))
        self._embed = runtime.fuse(partial(_embed, siglip))

    def __call__(self, frame: DeviceArray, longer_px: int, regions: Sequence[Region]) -> Floats:
        """For each region, the mean of its close-up's embedding and that of the region in it."""
        embeddings = []
        for start in range(0, len(regions), CROPS_AT_ONCE):
            batch = regions[start : start + CROPS_AT_ONCE]
            squares = np.array([_square(one, longer_px) for one in batch], np.float32)
            (tokens,) = self._tokens(frame, squares)
            covers = np.stack(list(map(_cover, batch, squares.tolist())))
            weights = np.stack([np.ones_like(covers), covers], axis=1)
            embeddings.append(np.asarray(self._embed(tokens, weights)[0]))
        return np.concatenate(embeddings)


def crops(frame_bgr: DeviceArray, squares: DeviceArray) -> DeviceArray:
    """A batch of RGB pictures, one for each x, y and side. The frame's edge is repeated."""
    if isinstance(frame_bgr, np.ndarray):
        return np.concatenate([_crop_on_host(frame_bgr, *square) for square in squares.tolist()])
    return _crops_on_device(frame_bgr, squares)


def _square(region: Region, longer_px: int) -> tuple[int, int, float]:
    box = region.box
    side = BOX_SIDES * max(box.width, box.height) + FRAME_SIDES * longer_px
    return round(box.x + (box.width - side) / 2), round(box.y + (box.height - side) / 2), side


def _cover(region: Region, square: Sequence[float]) -> Floats:
    """How much of each patch of its close-up a region covers."""
    (x, y, side), box, patches = square, region.box, CROP_PX // PATCH_PX
    down = cell_shares(region.mask, patches, box.height, y - box.y, side)
    across = cell_shares(region.mask, patches, box.width, x - box.x, side)
    return (down @ region.mask.astype(np.float32) @ across.T).ravel()


def _embed(siglip: Siglip, tokens: DeviceArray, weights: DeviceArray) -> tuple[DeviceArray]:
    return (siglip.embed(tokens, weights).mean(axis=1),)


def _crop_on_host(frame_bgr: Pixels, x: float, y: float, side: float) -> Pixels:
    size = min(math.ceil(side), HOST_SAMPLES * CROP_PX)
    crop_tform_frame = size / side * np.array([[1, 0, -x], [0, 1, -y]])
    crop = cv2.warpAffine(
        frame_bgr, crop_tform_frame, (size, size), borderMode=cv2.BORDER_REPLICATE
    )
    return network_input(crop, CROP_PX, CROP_PX)


def _crops_on_device(frame_bgr: DeviceArray, squares: DeviceArray) -> DeviceArray:
    import torch
    from torch.nn import functional

    size = DEVICE_SAMPLES * CROP_PX
    places_px = squares[:, :2, None] + squares[:, 2:, None] * (torch.arange(size) + 0.5) / size
    x = 2 * places_px[:, 0, None, :] / frame_bgr.shape[1] - 1
    y = 2 * places_px[:, 1, :, None] / frame_bgr.shape[0] - 1
    samples = functional.grid_sample(
        to_planes(frame_bgr).expand(len(squares), -1, -1, -1),
        torch.stack(torch.broadcast_tensors(x, y), dim=3),
        padding_mode="border",
        align_corners=False,
    )
    return to_bytes(functional.avg_pool2d(samples, DEVICE_SAMPLES)).flip(3)
