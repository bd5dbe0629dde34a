"""Turns frames into the networks' input, and supplies the frames that int8 is calibrated on."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import cv2

from litter_perception.arrays import Array, Pixels
from litter_perception.camera.networks.resample import halved, resized_rgb
from litter_perception.inference.device_arrays import DeviceArray
from litter_perception.inference.network import Quantisation

CALIBRATION_FRAMES = Path(__file__).parents[2] / "data" / "calibration"


def network_input(image_bgr: DeviceArray, width: int, height: int) -> DeviceArray:
    """A batch of one RGB picture, squashed to the given size."""
    # Halving first averages as INTER_AREA would, at a fraction of its cost on large frames.
    while image_bgr.shape[1] >= 2 * width and image_bgr.shape[0] >= 2 * height:
        image_bgr = halved(image_bgr)
    shrinks = image_bgr.shape[1] > 1.5 * width and image_bgr.shape[0] > 1.5 * height
    return resized_rgb(image_bgr, width, height, average=shrinks)[None]


@cache
def calibration_fingerprint() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _frame_paths())).hexdigest()


def calibrated_on_frames(
    inputs_of: Callable[[Pixels], Iterable[Array]], frames: int, keep_float: tuple[str, ...] = ()
) -> Quantisation:
    """Int8 for a transformer, with ranges from a few of the shipped simulated frames."""
    paths = _frame_paths()
    chosen = paths[:: max(1, len(paths) // frames)][:frames]
    return Quantisation(
        lambda: [(one,) for path in chosen for one in inputs_of(cv2.imread(str(path)))],
        transformer=True,
        keep_float=keep_float,
    )


def _frame_paths() -> list[Path]:
    return sorted(CALIBRATION_FRAMES.glob("*.jpg"))
