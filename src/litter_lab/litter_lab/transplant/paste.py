"""Pastes cut-out litter so that it takes on the background's colour and blur."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from litter_perception.arrays import Floats, Mask, Pixels
from litter_perception.segmentation import Box, Instance, Region

FEATHER_PX = 3.0
BLURS_PX = (0.0, 0.6, 1.0, 1.5, 2.2)
VEIL = 0.25
"""The share of an object's light that the water replaces with its own."""
MARGIN_PX = 6


@dataclass(frozen=True, eq=False)
class Cutout:
    image_bgr: Pixels
    mask: Mask
    class_index: int
    light_bgr: Floats
    """The mean colour of the picture that it came from, taken as the light that fell on it."""

    @classmethod
    def of(cls, image_bgr: Pixels, instance: Instance) -> "Cutout":
        patch = image_bgr[instance.region.box.slices].copy()
        light = np.maximum(cv2.mean(image_bgr)[:3], 8.0)
        return cls(patch, instance.region.mask, instance.class_index, light)

    @cached_property
    def length_px(self) -> int:
        return max(self.mask.shape)


@dataclass(frozen=True)
class Placement:
    cutout: Cutout
    x: float
    y: float
    """Where the middle of the cutout goes, in the background's pixels."""
    angle_deg: float = 0.0
    """Clockwise."""
    scale: float = 1.0


def soft_mask(mask: Mask, feather_px: float = FEATHER_PX) -> Floats:
    """TACO's truncated distance transform: 0 outside, rising to 1 at `feather_px` inside."""
    padded = np.pad(mask, 1).view(np.uint8)
    distance = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    # A rope that is thinner than the feather would otherwise turn transparent.
    return np.minimum(distance / np.clip(distance.max(), 1, feather_px), 1)


def paste(
    background_bgr: Pixels, placements: Sequence[Placement], *, match_water: bool = True
) -> Pixels:
    """A copy of the background with the cutouts on it, the last on top."""
    canvas = background_bgr.copy()
    height, width = canvas.shape[:2]
    for placement in placements:
        warped = _warp(placement, width, height)
        if warped is None:
            continue
        box, patch, mask = warped
        opacity = soft_mask(mask)
        if match_water:
            water = background_bgr[box.slices].astype(np.float32)
            patch = _match_colour(patch, placement.cutout.light_bgr, water)
            blur_px = _matching_blur(patch, mask, water)
            patch, opacity = _blur(patch, blur_px), _blur(opacity, blur_px)
        under = canvas[box.slices]
        under[:] = (under + opacity[..., None] * (patch - under)).round().clip(0, 255)
    return canvas


def visible_instances(
    beneath: Sequence[Instance],
    placements: Sequence[Placement],
    width: int,
    height: int,
    classes: int,
) -> tuple[Instance, ...]:
    """The labels of `paste`'s picture: each object without what was pasted over it."""
    instances = list(beneath)
    for placement in placements:
        warped = _warp(placement, width, height)
        top = warped and Region.from_mask(warped[2], warped[0].x, warped[0].y)
        if not top:
            continue
        uncovered = ((one, _without(one.region, top, width, height)) for one in instances)
        instances = [replace(one, region=region) for one, region in uncovered if region]
        index = placement.cutout.class_index
        instances.append(Instance(top, index, 1.0, np.eye(classes, dtype=np.float32)[index]))
    return tuple(instances)


def _without(region: Region, cover: Region, width: int, height: int) -> Region | None:
    if not region.overlap(cover):
        return region
    covered = cover.full_mask(width, height)[region.box.slices]
    return Region.from_mask(region.mask & ~covered, region.box.x, region.box.y)


def _warp(placement: Placement, width: int, height: int) -> tuple[Box, Floats, Mask] | None:
    """The part of the frame around the object, with the object's pixels and mask there."""
    cutout = placement.cutout
    size = np.maximum(1, np.round(np.array(cutout.mask.shape[::-1]) * placement.scale)).astype(int)
    reach = int(np.hypot(*size) / 2) + MARGIN_PX
    around = Box(round(placement.x) - reach, round(placement.y) - reach, 2 * reach, 2 * reach)
    box = around.intersection(Box(0, 0, width, height))
    if box is None:
        return None
    layers = np.dstack([cutout.image_bgr, cutout.mask * np.uint8(255)])
    if placement.scale < 1:
        layers = cv2.resize(layers, size.tolist(), interpolation=cv2.INTER_AREA)
    middle = (np.array(layers.shape[1::-1]) - 1) / 2
    box_tform_cutout = cv2.getRotationMatrix2D(
        middle.tolist(), -placement.angle_deg, max(1.0, placement.scale)
    )
    box_tform_cutout[:, 2] += (placement.x - 0.5 - box.x, placement.y - 0.5 - box.y) - middle
    patch = cv2.warpAffine(
        layers[..., :3], box_tform_cutout, box[2:], borderMode=cv2.BORDER_REPLICATE
    )
    mask = cv2.warpAffine(layers[..., 3], box_tform_cutout, box[2:]) > 127
    return box, patch.astype(np.float32), mask


def _match_colour(patch: Floats, light_bgr: Floats, water: Floats) -> Floats:
    water_bgr = water.mean(axis=(0, 1))
    relit = np.minimum(patch * (water_bgr / light_bgr).astype(np.float32), 255)
    return (1 - VEIL) * relit + VEIL * water_bgr


def _matching_blur(patch: Floats, mask: Mask, water: Floats) -> float:
    """The least blur that leaves the object no sharper than its surroundings."""
    grey, target = patch.mean(axis=2), _sharpness(water.mean(axis=2), np.ones_like(mask))
    fitting = (blur for blur in BLURS_PX if _sharpness(_blur(grey, blur), mask) <= target)
    return next(fitting, BLURS_PX[-1])


def _sharpness(grey: Floats, where: Mask) -> float:
    """Fine detail over coarse detail, which does not depend on contrast."""
    soft = _blur(grey, 1.0)
    fine, coarse = np.abs(grey - soft)[where], np.abs(soft - _blur(soft, 2.5))[where]
    return float(fine.sum() / (coarse.sum() + 1e-3))


def _blur(picture: Floats, sigma_px: float) -> Floats:
    return cv2.GaussianBlur(picture, (0, 0), sigma_px) if sigma_px else picture
