"""The paper's arithmetic: the similarity map, its points, and Algorithm 1."""

from collections.abc import Sequence

import cv2
import numpy as np

from litter_perception.arrays import Floats
from litter_perception.camera.regions import union
from litter_perception.segmentation import Region

POINT_THRESHOLD = 0.8


def similarity_map(similarities: Floats, width: int, height: int) -> Floats:
    """Equation 4: one text's similarity to each patch, enlarged and scaled from 0 to 1."""
    enlarged = cv2.resize(similarities, (width, height), interpolation=cv2.INTER_CUBIC)
    return cv2.normalize(enlarged, None, 0, 1, cv2.NORM_MINMAX)


def prompt_points(itsm: Floats, rows: int, columns: int) -> tuple[Floats, Floats]:
    """The patch centres (x, y) that score above 0.8, and as many of the last-ranked ones."""
    height, width = itsm.shape
    centres = (np.argwhere(np.ones((columns, rows))) + 0.5) * (width / columns, height / rows)
    scores = itsm[centres[:, 1].astype(int), centres[:, 0].astype(int)]
    count = min(int(np.count_nonzero(scores > POINT_THRESHOLD)), len(scores) // 2)
    ranked = centres[np.argsort(-scores, kind="stable")]
    return ranked[:count], ranked[::-1][:count]


def largest_contour(region: Region) -> Region:
    contours, _ = cv2.findContours(
        region.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    filled = np.zeros(region.mask.shape, np.uint8)
    cv2.drawContours(filled, [max(contours, key=cv2.contourArea)], 0, 1, cv2.FILLED)
    return Region.from_mask(filled > 0, region.box.x, region.box.y) or region


def post_process(
    masks: Sequence[Region], min_area_px: float, max_area_px: float, overlap: float
) -> list[tuple[Region, list[int]]]:
    """Algorithm 1. Gives each final mask with the indices of those that were merged into it.

    As printed, a merged mask stays in the list and comes out again; here it is removed. The paper
    gives no threshold for IoU, and with the overlap's that test could never be the one to pass.
    """
    selected = {
        index: contour
        for index, contour in enumerate(map(largest_contour, masks))
        if min_area_px <= contour.area <= max_area_px
    }
    results = []
    while selected:
        index, pivot = selected.popitem()
        members = [index]
        for index, mask in list(selected.items()):
            if pivot.overlap(mask) > overlap * min(pivot.area, mask.area):
                pivot = union(pivot, selected.pop(index))
                members.append(index)
        results.append((pivot, members))
    return results
