"""Picks those of SAM's masks that look like one whole thing lying loose, whatever it is."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from litter_perception.arrays import Floats, Mask
from litter_perception.camera.grids import flat, grown, shrunk
from litter_perception.camera.networks.sam import MAX_FRAME_SHARE, Encoding, Sam, point_prompts
from litter_perception.camera.networks.siglip import Siglip
from litter_perception.camera.zero_shot import evidence
from litter_perception.camera.zero_shot.lexicon import Role
from litter_perception.camera.zero_shot.scene import Scene, log_contrast
from litter_perception.camera.zero_shot.solids import solids_of
from litter_perception.camera.zero_shot.vectors import lengths, mean_of_largest, unit
from litter_perception.inference.device_arrays import DeviceArray, as_float32, namespace
from litter_perception.inference.runtime import Runtime

MAX_SHARED = 0.5
MIN_OBJECTNESS = -3.0
MAX_ON_EDGE = 2.0
LIKENESS_MATCHES = 8
"""A mask is compared with this many patches, those most like it."""


@dataclass(frozen=True, eq=False)
class Outline:
    logits: Floats
    """SAM's coarse map, which spans the frame and is positive on the object."""
    objectness: float
    """Log odds, before anything is known of what the object is."""
    vehicle: float
    """The share of it that reads as a part of the vehicle."""
    glance: Floats
    """SigLIP's embedding of what it covers, seen with the whole frame around it."""


class Outliner:
    def __init__(self, runtime: Runtime, siglip: Siglip) -> None:
        sam = Sam(runtime)
        self.encode = runtime.fuse(sam.encode)
        self._propose = runtime.fuse(partial(_propose, sam))
        self._judge = runtime.fuse(partial(_judge, siglip))

    def __call__(self, encoding: Encoding, points: Floats, scene: Scene) -> list[Outline]:
        """The most object-like first. None is mostly within another."""
        if not len(points):
            return []
        logits, masks, quality = self._propose(*point_prompts(points), *encoding)
        maps = scene.suspicion, scene.contrast.max(axis=2), scene.features, scene.readings
        judged = self._judge(logits, solids_of(np.asarray(masks)), quality, *maps, scene.tokens)
        logits, (area, vehicle, *cues), clashes, glances = map(np.asarray, judged)
        objectness = np.where(area > 0, evidence.objectness(evidence.Cues(*cues)), -np.inf)
        return [
            Outline(logits[index], float(objectness[index]), float(vehicle[index]), glances[index])
            for index in _best_apart(objectness, clashes)
        ]


def _propose(sam: Sam, *prompts_and_encoding: DeviceArray) -> tuple[DeviceArray, ...]:
    """The three nested masks of each point: logits, pixels (none if too many) and quality."""
    logits, quality = sam.decode(*prompts_and_encoding)
    logits = logits[:, 1:].reshape(-1, *logits.shape[2:])
    masks = logits > 0
    is_small = flat(masks).sum(axis=1) < MAX_FRAME_SHARE * flat(masks).shape[1]
    return logits, masks & is_small[:, None, None], quality[:, 1:].reshape(-1)


def _judge(
    siglip: Siglip,
    logits: DeviceArray,
    solids: DeviceArray,
    quality: DeviceArray,
    suspicion: DeviceArray,
    contrast: DeviceArray,
    features: DeviceArray,
    readings: DeviceArray,
    tokens: DeviceArray,
) -> tuple[DeviceArray, ...]:
    """Logits without strays, measures of each mask, which ones clash, and a glance at each."""
    xp = namespace(logits)
    logits = xp.where(solids > 0, logits, -abs(logits))
    masks = as_float32(logits > 0)
    shared = flat(masks) @ flat(masks).T
    areas = shared.diagonal()
    clashes = shared >= MAX_SHARED * xp.minimum(areas[:, None], areas)

    inside = _summing_to_one(flat(shrunk(masks, *suspicion.shape)))
    extent = shrunk(as_float32(solids), *suspicion.shape)
    touched = extent > 0.1 * xp.amax(extent, axis=(1, 2), keepdims=True)
    near = flat(grown(touched, cells=1))
    around = _summing_to_one(as_float32(flat(grown(touched, cells=3)) & ~near))
    features = features.reshape(-1, features.shape[2])
    mean_features = inside @ features
    # Look-alikes that read as litter themselves do not count, or a heap would hide its pieces.
    is_seabed = ~near & (flat(readings[Role.LITTER]) < 0.5)
    cues = evidence.Cues(
        quality=quality,
        log_area=xp.log(flat(extent).mean(axis=1).clip(min=1e-6)),
        on_edge=(_length_on_edge(masks) / areas.clip(min=1) ** 0.5).clip(max=MAX_ON_EDGE),
        coherence=lengths(mean_features),
        prominence=(inside - around) @ flat(suspicion),
        likeness=mean_of_largest(is_seabed * (unit(mean_features) @ features.T), LIKENESS_MATCHES),
        clutter=around @ flat(log_contrast(contrast)),
    )
    glances = siglip.embed(tokens, flat(shrunk(masks, *tokens.shape[1:3]))[None])[0]
    vehicle = inside @ flat(readings[Role.VEHICLE])
    return logits, xp.stack([areas, vehicle, *cues]), clashes, glances


def _summing_to_one(weights: DeviceArray) -> DeviceArray:
    return weights / weights.sum(axis=1, keepdims=True).clip(min=1e-6)


def _length_on_edge(masks: DeviceArray) -> DeviceArray:
    xp, turned = namespace(masks), masks.swapaxes(1, 2)
    sides = xp.stack([masks[:, :2], masks[:, -2:], turned[:, :2], turned[:, -2:]])
    return xp.amax(sides, axis=2).sum(axis=(0, 2))


def _best_apart(objectness: Floats, clashes: Mask) -> list[int]:
    kept: list[int] = []
    excluded = ~(objectness >= MIN_OBJECTNESS)
    for index in np.argsort(-objectness, kind="stable").tolist():
        if not excluded[index]:
            kept.append(index)
            excluded |= clashes[index]
    return kept
