"""One frame as DINOv2 and SigLIP see it, patch by patch, and how much each patch is suspected."""

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.grids import flat, stretched
from litter_perception.camera.networks import dino
from litter_perception.camera.networks.pixels import network_input
from litter_perception.camera.networks.resample import transposed
from litter_perception.camera.networks.siglip import Siglip
from litter_perception.camera.zero_shot.lexicon import Lexicon, Role, group_shares
from litter_perception.camera.zero_shot.vectors import mean_of_largest, softmax, standardised, unit
from litter_perception.inference.device_arrays import DeviceArray, namespace
from litter_perception.inference.network import Runner
from litter_perception.inference.runtime import Runtime

DINO_PX = (448, 308)
SIGLIP_PX = (384, 256)
AFFINITY_SHARPNESS = 15.0
BORDER_MATCHES = 20
"""A patch is compared with this many of the border's patches, those most like it."""
BURNT_IN_WEIGHT = 3.0
SUBCELLS = 4
"""Colour contrast is measured this much finer than the patches, to put points on tiny objects."""


class Scene(NamedTuple):
    """Maps are rows x columns of DINOv2's patches."""

    suspicion: Floats
    """High where a patch is odd, stands out in colour and reads as litter."""
    contrast: Floats
    """For each patch, the distance in Lab of each of its subcells from their surroundings."""
    features: DeviceArray
    """For each patch, DINOv2's unit vector."""
    residuals: DeviceArray
    """For each patch, a unit vector of what sets it apart from the frame as a whole."""
    readings: DeviceArray
    """A map for each `Role`, of the probability that SigLIP gives it."""
    tokens: DeviceArray
    """SigLIP's, on its own grid."""


class SceneReader:
    def __init__(self, runtime: Runtime, siglip: Siglip) -> None:
        self._compare = runtime.fuse(partial(_compare, runtime.load(dino.dino_network(*DINO_PX))))
        self._read = runtime.fuse(partial(_read, siglip))
        self._suspect = runtime.fuse(_suspect)

    def __call__(self, image_bgr: Pixels, frame: DeviceArray, lexicon: Lexicon) -> Scene:
        """`frame` is the same picture on the device."""
        features, residuals, oddness, smoothing = self._compare(frame)
        tokens, readings = self._read(frame, lexicon.texts, lexicon.role_priors)
        # The host measures colours while the device runs the networks.
        contrast = _colour_contrast(image_bgr)
        suspicion, readings = self._suspect(oddness, smoothing, readings, contrast.max(axis=2))
        return Scene(np.asarray(suspicion), contrast, features, residuals, readings, tokens)


def _is_upright(image: DeviceArray) -> bool:
    return bool(image.shape[0] > image.shape[1])


def _compare(patch_features: Runner, frame: DeviceArray) -> tuple[DeviceArray, ...]:
    """Of each patch: features, their residual, oddness, and weights that average those alike."""
    # DINOv2 is prepared for one shape, and cares little which way is up.
    if _is_upright(frame):
        grid = patch_features(network_input(transposed(frame), *DINO_PX))[0].swapaxes(0, 1)
    else:
        grid = patch_features(network_input(frame, *DINO_PX))[0]
    features = unit(grid.reshape(-1, grid.shape[2]))
    residuals = unit(features - features.mean(axis=0))
    affinity = features @ features.T
    # Single patches are noisy, and SigLIP's bleed; averaging those that are alike mends both.
    smoothing = softmax(AFFINITY_SHARPNESS * affinity)
    unlike_frame = smoothing @ -affinity.mean(axis=1)
    # Litter that fills much of the frame is not unlike the frame, but it is unlike its border.
    to_grid = affinity.reshape(-1, *grid.shape[:2])
    sides = [to_grid[:, 0], to_grid[:, -1], to_grid[:, 1:-1, 0], to_grid[:, 1:-1, -1]]
    unlike_border = -mean_of_largest(namespace(grid).concatenate(sides, axis=1), BORDER_MATCHES)
    oddness = (standardised(unlike_frame) + standardised(unlike_border)) / 2
    return (
        features.reshape(grid.shape),
        residuals.reshape(grid.shape),
        oddness.reshape(grid.shape[:2]),
        smoothing,
    )


def _read(
    siglip: Siglip, frame: DeviceArray, texts: DeviceArray, priors: DeviceArray
) -> tuple[DeviceArray, ...]:
    """SigLIP's tokens, and a map of the probability of each role."""
    xp = namespace(frame)
    size = SIGLIP_PX[::-1] if _is_upright(frame) else SIGLIP_PX
    tokens = siglip.tokens(network_input(frame, *size))
    rows, columns = tokens.shape[1:3]
    each_alone = xp.eye(rows * columns, dtype=xp.float32)[None]
    shares = group_shares(siglip.embed(tokens, each_alone)[0], texts, priors)
    return tokens, shares.T.reshape(-1, rows, columns)


def _suspect(
    oddness: DeviceArray, smoothing: DeviceArray, readings: DeviceArray, contrast: DeviceArray
) -> tuple[DeviceArray, DeviceArray]:
    """Also gives the readings, smoothed and on DINOv2's grid."""
    xp = namespace(oddness)
    smooth = (flat(stretched(readings, *oddness.shape)) @ smoothing.T).reshape(-1, *oddness.shape)
    cues = oddness + standardised(xp.log(smooth[Role.LITTER] + 1e-3))
    cues = cues + standardised(log_contrast(contrast))
    return cues / 2 - BURNT_IN_WEIGHT * smooth[Role.BURNT_IN], smooth


def log_contrast(contrast: DeviceArray) -> DeviceArray:
    """Distances in Lab under 3 are noise."""
    return namespace(contrast).log(contrast + 3)


def _colour_contrast(image_bgr: Pixels) -> Floats:
    size_px = DINO_PX[::-1] if _is_upright(image_bgr) else DINO_PX
    columns, rows = (side // dino.PATCH_PX for side in size_px)
    width, height = columns * SUBCELLS, rows * SUBCELLS
    double = network_input(image_bgr, 2 * width, 2 * height)[0]
    lab = cv2.cvtColor(cv2.resize(double, (width, height)), cv2.COLOR_RGB2LAB)
    difference = cv2.GaussianBlur(lab, (0, 0), 0.8).astype(np.float32) - cv2.medianBlur(lab, 21)
    contrast = np.sqrt(difference**2 @ np.array([1, 4, 4], np.float32))
    by_patch = contrast.reshape(rows, SUBCELLS, columns, SUBCELLS)
    return by_patch.transpose(0, 2, 1, 3).reshape(rows, columns, SUBCELLS**2)
