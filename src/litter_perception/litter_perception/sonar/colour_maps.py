"""Turns a sonar picture that was coloured for display back into echo strengths."""

from functools import cache
from typing import TYPE_CHECKING

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels

if TYPE_CHECKING:
    from scipy.spatial import KDTree

OPENCV_MAPS = (
    *("jet", "turbo", "hot", "inferno", "magma", "plasma", "viridis", "cividis", "parula"),
    *("bone", "ocean", "pink", "deepgreen"),
)
SAMPLES_A_SIDE = 24
MIN_CHROMA = 8
MIN_COLOURED_SHARE = 0.05
"""Less is only marks on a grey picture."""
MAX_MISFIT = 40
"""The mean distance of a picture's colours from its map, which leaves room for JPEG."""
NEARLY_BLACK = 32
LOST_BITS = 2


def to_strengths(image_bgr: Pixels) -> Pixels:
    """A picture in no known colour map is taken by its brightness."""
    rows, columns = (side // SAMPLES_A_SIDE + 1 for side in image_bgr.shape[:2])
    samples = image_bgr[::rows, ::columns].reshape(-1, 3)
    coloured = samples[np.ptp(samples, axis=1) > MIN_CHROMA]
    if len(coloured) > MIN_COLOURED_SHARE * len(samples):
        # Each colour counts once, so that a coloured surround does not decide.
        colours = np.unique(coloured, axis=0)
        misfits = {name: tree.query(colours)[0].mean() for name, tree in _maps().items()}
        best = min(misfits, key=misfits.__getitem__)
        if misfits[best] < MAX_MISFIT:
            return _inverse(best)[tuple(cv2.split(image_bgr >> LOST_BITS))]
    return cv2.cvtColor(image_bgr, cv2.COLOR_BGR2GRAY)


@cache
def _maps() -> dict[str, "KDTree"]:
    """The BGR colours of each map, from the weakest echo to the strongest."""
    from scipy.spatial import KDTree  # Slow to import, and grey pictures do without.

    ramp = np.arange(256, dtype=np.uint8)
    maps = {
        name: cv2.applyColorMap(ramp, getattr(cv2, f"COLORMAP_{name.upper()}")).reshape(-1, 3)
        for name in OPENCV_MAPS
    }
    for name, channels in _drawn_maps(ramp / 255).items():
        maps[name] = 255 * np.stack(channels, axis=1).clip(0, 1)
    return {name: KDTree(colours) for name, colours in maps.items()}


def _drawn_maps(x: Floats) -> dict[str, tuple[Floats, Floats, Floats]]:
    """Blue, green and red of matplotlib's `copper`, and of Stonefish's own maps."""
    early, middle, late = 1.3 * x + 0.3, 1.5 * x - 0.2, 2 * x - 1
    return {
        "copper": (0.4975 * x, 0.7812 * x, 1.235 * x),
        "orange_copper": (late, middle, early),
        "cold_blue": (early, middle, late),
        "green_blue": (
            (1 + np.cos(8 * x - 2.4)) / 4,
            np.cos(np.pi / 2 * (1 - x)),
            0.9 * np.cos(2 - 2 * x),
        ),
    }


@cache
def _inverse(name: str) -> Pixels:
    """The strength of every colour, `[blue][green][red]` without their lowest bits."""
    step = 1 << LOST_BITS
    cells = np.moveaxis(np.indices((256 // step,) * 3), 0, -1)
    _, strengths = _maps()[name].query(cells * step + (step - 1) / 2)
    # Black around `jet` is as near to its strongest colour as to its weakest.
    if _maps()[name].data[0].max() > 2 * NEARLY_BLACK:
        strengths[(cells * step < NEARLY_BLACK).all(axis=-1)] = 0
    strengths[tuple(_maps()[name].data[0].astype(int) // step)] = 0
    return strengths.astype(np.uint8)
