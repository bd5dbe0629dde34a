"""Looks at a large frame in overlapping tiles as well as whole, to find tiny litter."""

import math
from dataclasses import replace

import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.camera.model import CameraModel, Hints, Look
from litter_perception.camera.regions import grown_box, moved, share_inside
from litter_perception.segmentation import Box, Instance

OVERLAP = 0.2
EDGE_PX = 2


def tile_boxes(width: int, height: int, tiles: int) -> list[Box]:
    """Squares that cover the frame, `tiles` of them along its longer side."""
    side = math.ceil(max(width, height) / (tiles - (tiles - 1) * OVERLAP))

    def starts(length: int) -> list[int]:
        count = 1 + math.ceil(max(0, length - side) / (side * (1 - OVERLAP)))
        return sorted({round(start) for start in np.linspace(0, max(0, length - side), count)})

    return [
        Box(x, y, min(side, width), min(side, height))
        for y in starts(height)
        for x in starts(width)
    ]


def look_in_tiles(model: CameraModel, image_bgr: Pixels, hints: Hints, tiles: int) -> Look:
    whole = model.look(image_bgr, hints)
    if tiles == 1:
        return whole
    height, width = image_bgr.shape[:2]
    candidates, points = list(whole.candidates), [whole.points_xy]
    for tile in tile_boxes(width, height, tiles):
        ignored = None if hints.ignored is None else hints.ignored[tile.slices]
        look = model.look(image_bgr[tile.slices], Hints(ignored))
        placed = [replace(one, region=moved(one.region, *tile[:2])) for one in look.candidates]
        candidates += [one for one in placed if not _is_cut(one.region.box, tile, width, height)]
        points.append(look.points_xy + tile[:2])
    return replace(whole, candidates=_without_repeats(candidates), points_xy=np.vstack(points))


def _is_cut(box: Box, tile: Box, width: int, height: int) -> bool:
    """Whether an object may go on beyond the tile. A neighbour or the whole frame has all of it."""
    around = grown_box(box, EDGE_PX)
    return around.intersection(tile) != around.intersection(Box(0, 0, width, height))


def _without_repeats(candidates: list[Instance]) -> tuple[Instance, ...]:
    kept: list[Instance] = []
    for one in sorted(candidates, key=lambda one: -one.score):
        if all(
            max(share_inside(one.region, other.region), share_inside(other.region, one.region))
            < 0.5
            for other in kept
        ):
            kept.append(one)
    return tuple(kept)
