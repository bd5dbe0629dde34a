"""From a model's class probabilities on tiles to objects in the ping's own grid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from litter_perception.arrays import Array, Floats, Mask, Pixels
from litter_perception.limits import MAX_INSTANCES
from litter_perception.segmentation import Box, Instance, Region
from litter_perception.sonar.tiling import TILE_WIDTH, Tiling

UNKNOWN = "unknown"
VOTERS = 400
"""About this many of an object's pixels decide its class."""
SURE = 0.8
SURE_SHARE = 0.01
"""A second class that is sure of this share of a blob is another object, touching the first."""
NO_PARENT = -1
SPECK_PX = 24
"""A smaller area of a tile is speckle, however sure the model is."""
NAMED_SHARE = 0.5
"""Of the belief that there is an object, what one class must hold to give it its name."""


@dataclass(frozen=True)
class Names:
    """Decides what an object is called, apart from whether it is there."""

    unknown: int | None = None
    """The index of `unknown`, if the model has that class."""
    fixtures: frozenset[int] = frozenset()
    """Classes that are not litter. Doubt never turns one into litter."""

    @classmethod
    def of(cls, classes: Sequence[str], not_litter: frozenset[str]) -> "Names":
        unknown = classes.index(UNKNOWN) if UNKNOWN in classes else None
        return cls(unknown, frozenset(at for at, name in enumerate(classes) if name in not_litter))

    def choose(self, scores: Floats) -> int:
        best = 1 + int(scores[1:].argmax())
        sure = scores[best] >= NAMED_SHARE * (1 - scores[0])
        return best if sure or best in self.fixtures or self.unknown is None else self.unknown


def find_instances(
    probabilities: Floats, tiling: Tiling, names: Names, threshold: float, stamp_ns: int
) -> tuple[Instance, ...]:
    """`probabilities` is `[class][row][column]` of the atlas, at any lower resolution."""
    instances = []
    for blob in _blobs(tiling.restore(_occupied(probabilities[0]))):
        for part, scores in _split_by_class(blob, probabilities, tiling, names):
            score = min(max(float(1 - scores[0]), 0.0), 1.0)
            if score >= threshold:
                instances.append(Instance(part, names.choose(scores), score, scores, stamp_ns))
    return tuple(sorted(instances, key=lambda one: -one.score)[:MAX_INSTANCES])


def _blobs(occupied: Pixels) -> Iterator[Region]:
    """The largest connected pieces. Tracing them is several times faster than labelling all."""
    contours, family = cv2.findContours(occupied, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = [one for index, one in enumerate(contours) if family[0, index, 3] == NO_PARENT]
    for contour in sorted(outer, key=cv2.contourArea, reverse=True)[:MAX_INSTANCES]:
        box = Box(*cv2.boundingRect(contour))
        x, y = contour[0, 0].tolist()
        pixels = occupied[box.slices].copy()
        cv2.floodFill(pixels, None, (x - box.x, y - box.y), 2, flags=8)
        yield Region(box, pixels == 2)


def _occupied(background: Floats) -> Pixels:
    # Log odds, unlike probabilities, are nearly linear across an edge, so they place it finely.
    background = background.clip(1e-5, 1 - 1e-5)
    zoom = TILE_WIDTH / background.shape[1]
    log_odds = cv2.resize(np.log((1 - background) / background), None, fx=zoom, fy=zoom)
    occupied = (log_odds > 0).view(np.uint8)
    contours, _ = cv2.findContours(occupied, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    specks = [one for one in contours if cv2.contourArea(one) < SPECK_PX]
    return cv2.drawContours(occupied, specks, -1, 0, cv2.FILLED)


def _split_by_class(
    region: Region, probabilities: Floats, tiling: Tiling, names: Names
) -> Iterator[tuple[Region, Floats]]:
    """Yields the objects of one blob with their mean class scores. Most blobs are one object."""
    pixels = tiling.atlas_index[region.box.slices][region.mask]
    votes = _look_up(probabilities, pixels[:: len(pixels) // VOTERS | 1])
    scores = votes.mean(axis=1)
    present = (votes[1:] > SURE).sum(axis=1) > SURE_SHARE * votes.shape[1]
    best = int(scores[1:].argmax())
    if names.unknown:
        # A part without a name is no second object, nor is a named part of an unknown one.
        present[names.unknown - 1] = False
        present &= best != names.unknown - 1
    present[best] = True
    if present.sum() == 1:
        yield region, scores
        return
    classes = 1 + np.flatnonzero(present)
    winners = _look_up(probabilities[classes], pixels).argmax(axis=0)
    for winner in range(len(classes)):
        mask: Mask = np.zeros_like(region.mask)
        mask[region.mask] = won = winners == winner
        if part := Region.from_mask(mask, region.box.x, region.box.y):
            voters = pixels[won]
            yield part, _look_up(probabilities, voters[:: len(voters) // VOTERS | 1]).mean(axis=1)


def _look_up(probabilities: Floats, atlas_index: Array) -> Floats:
    """`[class][pixel]` for pixels of the full-size atlas."""
    width = probabilities.shape[2]
    rows = atlas_index // TILE_WIDTH
    columns = atlas_index - rows * TILE_WIDTH
    cells = rows * width // TILE_WIDTH * width + columns * width // TILE_WIDTH
    return probabilities.reshape(len(probabilities), -1).take(cells, axis=1)
