"""Picks those of SAM's masks that look like one whole thing lying loose, whatever it is.

The weights here are round numbers, chosen on validation frames; docs/camera.md says which.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from litter_perception.arrays import Floats, Mask
from litter_perception.camera.grids import flat, grown, shrunk
from litter_perception.camera.networks.sam import MAX_FRAME_SHARE, Encoding, Sam, point_prompts
from litter_perception.camera.networks.siglip import Siglip
from litter_perception.camera.zero_shot.scene import Scene
from litter_perception.camera.zero_shot.solids import solids_of
from litter_perception.camera.zero_shot.vectors import lengths, mean_of_largest, unit
from litter_perception.inference.resident import Resident, as_float32, namespace
from litter_perception.inference.runtime import Runtime

MIN_FIRMNESS = 0.6
MAX_SHARED = 0.5
MIN_WHOLENESS = -2.5
TWIN_LIKENESS = 0.6
"""Likeness above this counts against a mask as a part of something, but not as one of many."""


@dataclass(frozen=True, eq=False)
class Outline:
    logits: Floats
    """SAM's coarse map, which spans the frame and is positive on the object."""
    objectness: float
    """Log odds, before anything is known of what the object is."""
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
        maps = scene.suspicion, scene.peculiarities, scene.oddness, scene.tokens
        judged = self._judge(logits, solids_of(np.asarray(masks)), quality, *maps)
        logits, (wholeness, objectness), clashes, glances = map(np.asarray, judged)
        return [
            Outline(logits[index], float(objectness[index]), glances[index])
            for index in _best_apart(wholeness, clashes)
        ]


def _propose(sam: Sam, *prompts_and_encoding: Resident) -> tuple[Resident, ...]:
    """The three nested masks of each point: logits, pixels (none if too many) and quality."""
    logits, quality = sam.decode(*prompts_and_encoding)
    logits = logits[:, 1:].reshape(-1, *logits.shape[2:])
    masks = logits > 0
    is_small = flat(masks).sum(axis=1) < MAX_FRAME_SHARE * flat(masks).shape[1]
    return logits, masks & is_small[:, None, None], quality[:, 1:].reshape(-1)


def _judge(
    siglip: Siglip,
    logits: Resident,
    solids: Resident,
    quality: Resident,
    suspicion: Resident,
    peculiarities: Resident,
    oddness: Resident,
    tokens: Resident,
) -> tuple[Resident, ...]:
    """Logits without strays, wholeness and objectness, which masks clash, and a glance at each."""
    xp = namespace(logits)
    logits = xp.where(solids > 0, logits, -abs(logits))
    masks = as_float32(logits > 0)
    shared = flat(masks) @ flat(masks).T
    areas = shared.diagonal()
    clashes = shared >= MAX_SHARED * xp.minimum(areas[:, None], areas)

    cover = flat(shrunk(masks, *oddness.shape))
    weights = cover / cover.sum(axis=1, keepdims=True).clip(min=1e-6)
    # Extent is measured with holes filled, or a tire would lose to the disc that covers it.
    extent = shrunk(as_float32(solids), *oddness.shape)
    coherence, likeness, clutter = _company(weights, extent, peculiarities, oddness)

    firmness = flat(logits > 1).sum(axis=1) / flat(logits > -1).sum(axis=1).clip(min=1)
    on_edge = _length_on_edge(masks) / areas.clip(min=1) ** 0.5
    flaws = on_edge + 6 * (MIN_FIRMNESS - firmness).clip(min=0)
    shape = 2 * quality + xp.log(flat(extent).mean(axis=1).clip(min=1e-6)) - flaws
    wholeness = shape + 10 * coherence - 5 * likeness + 0.5 * weights @ flat(suspicion) - 4
    objectness = 0.7 * (wholeness + 5 * (likeness - TWIN_LIKENESS).clip(min=0)) - 0.6 * clutter

    glances = siglip.embed(tokens, flat(shrunk(masks, *tokens.shape[1:3]))[None])[0]
    scores = xp.stack([xp.where(areas > 0, wholeness, -xp.inf), objectness])
    return logits, scores, clashes, glances


def _company(
    weights: Resident, extent: Resident, peculiarities: Resident, oddness: Resident
) -> tuple[Resident, Resident, Resident]:
    """How the patches of each mask relate to one another, and to the rest of the frame."""
    xp = namespace(weights)
    touched = extent > 0.1 * xp.amax(extent, axis=(1, 2), keepdims=True)
    near = flat(grown(touched, cells=1))
    around = as_float32(flat(grown(touched, cells=3)) & ~near)
    peculiarities = peculiarities.reshape(-1, peculiarities.shape[2])
    peculiarity = weights @ peculiarities
    # Low for a mask over several things.
    coherence = lengths(peculiarity)
    # High for a part of something larger, a patch of seabed, or a letter among letters.
    likeness = mean_of_largest(~near * (unit(peculiarity) @ peculiarities.T), 8)
    # High for what is mounted among the vehicle's other parts.
    clutter = around @ flat(oddness) / around.sum(axis=1).clip(min=1)
    return coherence, likeness, clutter


def _length_on_edge(masks: Resident) -> Resident:
    xp, turned = namespace(masks), masks.swapaxes(1, 2)
    sides = xp.stack([masks[:, :2], masks[:, -2:], turned[:, :2], turned[:, -2:]])
    return xp.amax(sides, axis=2).sum(axis=(0, 2))


def _best_apart(wholeness: Floats, clashes: Mask) -> list[int]:
    kept: list[int] = []
    excluded = ~(wholeness >= MIN_WHOLENESS)
    for index in np.argsort(-wholeness, kind="stable").tolist():
        if not excluded[index]:
            kept.append(index)
            excluded |= clashes[index]
    return kept
