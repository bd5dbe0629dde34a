"""Close-ups of regions, embedded by SigLIP."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.networks.pixels import network_input
from litter_perception.camera.networks.siglip import PATCH_PX, Siglip
from litter_perception.segmentation import Region

CROP_PX = 224
# A small thing is told by what lies around it, a large one by its own detail.
BOX_SIDES = 1.3
FRAME_SIDES = 0.12
CROPS_AT_ONCE = 8


def embed_close_ups(image_bgr: Pixels, regions: Sequence[Region], clip: Siglip) -> Floats:
    """For each region, the mean of its close-up's embedding and that of the region within it."""
    embeddings = []
    for start in range(0, len(regions), CROPS_AT_ONCE):
        batch = [close_up(image_bgr, one) for one in regions[start : start + CROPS_AT_ONCE]]
        crops, covers = (np.concatenate(parts) for parts in zip(*batch, strict=True))
        weights = np.stack([np.ones_like(covers), covers], axis=1)
        embeddings.append(clip.embed(clip.tokens(crops), weights).mean(axis=1))
    return np.concatenate(embeddings)


def close_up(image_bgr: Pixels, region: Region) -> tuple[Pixels, Floats]:
    """A batch of one square crop around a region, and how much of each patch it covers."""
    box = region.box
    side = BOX_SIDES * max(box.width, box.height) + FRAME_SIDES * max(image_bgr.shape)
    size = min(math.ceil(side), 4 * CROP_PX)
    scale = size / side
    corner = np.array([box.x + (box.width - side) / 2, box.y + (box.height - side) / 2])

    def cut(pixels: Pixels, origin: tuple[int, int], border: int) -> Pixels:
        crop_tform_pixels = np.column_stack([scale * np.eye(2), scale * (origin - corner).round()])
        return cv2.warpAffine(pixels, crop_tform_pixels, (size, size), borderMode=border)

    crop = cut(image_bgr, (0, 0), cv2.BORDER_REPLICATE)
    mask = cut(region.mask.view(np.uint8), box[:2], cv2.BORDER_CONSTANT).astype(np.float32)
    patches = CROP_PX // PATCH_PX
    cover = cv2.resize(mask, (patches, patches), interpolation=cv2.INTER_AREA)
    return network_input(crop, CROP_PX, CROP_PX), cover.reshape(1, -1)
