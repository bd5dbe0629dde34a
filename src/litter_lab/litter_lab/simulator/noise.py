"""Random fields with zero mean and about unit deviation, for shapes and textures."""

import cv2
import numpy as np
from scipy import fft

from litter_perception.arrays import Floats


def blotches(rng: np.random.Generator, shape: tuple[int, int], cells: tuple[int, int]) -> Floats:
    """Smooth noise with about `cells` independent values down and across."""
    coarse = rng.standard_normal(cells, dtype=np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def creases(rng: np.random.Generator, shape: tuple[int, int], cells: tuple[int, int]) -> Floats:
    """Noise with sharp ridges, like crumpled film."""
    return 1.3 - 1.8 * np.abs(blotches(rng, shape, cells))


def tile(rng: np.random.Generator, spectrum: Floats) -> Floats:
    """A square that repeats without a seam; `spectrum` holds amplitudes at `frequencies`."""
    white = rng.standard_normal((len(spectrum),) * 2, dtype=np.float32)
    field = fft.irfft2(fft.rfft2(white) * spectrum.astype(np.float32))
    return (field - field.mean()) / field.std()


def frequencies(size_px: int, side_m: float) -> tuple[Floats, Floats]:
    """Cycles a metre along x (columns) and y (rows) of a tile's spectrum."""
    step_m = side_m / size_px
    return fft.rfftfreq(size_px, step_m)[None, :], fft.fftfreq(size_px, step_m)[:, None]
