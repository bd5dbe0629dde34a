"""The simulator's true masks, spoiled as the shipped models spoil real frames and pings.

`real_errors.py` measures the camera's figures; docs/simulator.md says which others are assumed.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import ndtr

from litter_lab.simulator.dive import Dive
from litter_lab.simulator.poses import transform
from litter_lab.trials.inputs import (
    ANIMAL,
    CAMERA,
    LABELS,
    SONAR,
    WALL,
    Find,
    TimedInput,
    with_finds,
)
from litter_lab.trials.spoiling import bloat, ellipse, part, roughen
from litter_perception.arrays import Floats
from litter_perception.segmentation import Instance, Region, Segmentation


class Chance(NamedTuple):
    share: float
    """Of the looks."""
    persistence: float
    """The correlation between any two looks at one thing, of the normal variable that decides."""


QUANTILES = (0, 0.1, 0.25, 0.5, 0.75, 0.9, 1)
SCORE_PERSISTENCE = 0.63


class CameraFlaws(NamedTuple):
    """Scores are given at `QUANTILES`."""

    found: tuple[tuple[float, Chance], ...] = (
        (0.05, Chance(0.72, 0.53)),
        (0.001, Chance(0.49, 0.53)),
        (0.0005, Chance(0.2, 0.53)),
    )
    """For litter that covers at least this share of the frame. Nothing smaller is found."""
    scores: tuple[float, ...] = (0.51, 0.59, 0.69, 0.84, 0.95, 0.98, 1)
    misnamed: Chance = Chance(0.35, 0.5)
    wrong_names: tuple[str, ...] = (
        *("plastic", "fabric", "other", "paper", "rubber", "metal") * 5,
        "trap",
    )
    only_a_part: Chance = Chance(0.09, 0.97)
    too_large: Chance = Chance(0.04, 0.97)
    fish_as_litter: Chance = Chance(0.09, 0.77)
    fish_scores: tuple[float, ...] = (0.77, 0.81, 0.86, 0.91, 0.97, 0.98, 0.98)
    fish_as_animal: Chance = Chance(0.48, 0.63)
    """Of the looks in which it is not taken for litter; likewise the next."""
    litter_as_animal: Chance = Chance(0.1, 0.3)
    animal_scores: tuple[float, ...] = (0.54, 0.59, 0.67, 0.79, 0.82, 0.86, 0.89)
    false_animal_scores: tuple[float, ...] = (0.5, 0.53, 0.55, 0.57, 0.64, 0.67, 0.68)
    rock_as_litter: Chance = Chance(0.012, 0.53)
    blobs_a_frame: float = 0.02
    false_scores: tuple[float, ...] = (0.52, 0.53, 0.57, 0.61, 0.78, 0.81, 0.89)


class SonarFlaws(NamedTuple):
    found: Chance = Chance(0.6, 0.53)
    scores: tuple[float, ...] = (0.7, 0.8, 0.85, 0.89, 0.93, 0.96, 1)
    misnamed: Chance = Chance(0.3, 0.6)
    nature_as_litter: Chance = Chance(0.2, 0.8)
    """For rocks and fish, and for litter that has no class."""
    false_a_ping: float = 0.14
    """On bare, level seabed. They lie on bright patches, which stay where they are."""
    patch_as_litter: Chance = Chance(0.4, 0.53)
    patch_size_m: tuple[float, float] = (0.2, 0.6)
    patch_grey: int = 25
    false_scores: tuple[float, ...] = (0.7, 0.71, 0.71, 0.72, 0.78, 0.81, 0.85)


CAMERA_FLAWS, SONAR_FLAWS = CameraFlaws(), SonarFlaws()
_LIT_AREA_M2 = 3.1
"""Of level seabed, within the default sonar's aperture."""


def with_flaws(
    dive: Dive,
    rendered: Iterable[TimedInput],
    camera: CameraFlaws = CAMERA_FLAWS,
    sonar: SonarFlaws = SONAR_FLAWS,
) -> list[TimedInput]:
    return with_finds(rendered, {CAMERA: _Camera(dive, camera), SONAR: _Sonar(dive, sonar)})


class Dice:
    """Part of each throw belongs to the thing that it is thrown for, and stays."""

    def __init__(self, seed: int, sensor: str) -> None:
        self._key = [seed, *sensor.encode()]
        self.rng = np.random.default_rng(self._key)
        self._trait = cache(self._draw_trait)

    def happens(self, what: str, id: int, chance: Chance) -> bool:
        return self._throw(what, id, chance.persistence) < chance.share

    def score(self, id: int, scores: tuple[float, ...]) -> float:
        return float(np.interp(self._throw("score", id, SCORE_PERSISTENCE), QUANTILES, scores))

    def always(self, what: str, id: int) -> float:
        """From 0 to 1, and the same in every look."""
        return float(ndtr(self._trait(what, id)))

    def name(self, id: int, names: Iterable[str]) -> str:
        choices = list(names)
        return choices[int(self.always("name", id) * len(choices))]

    def _throw(self, what: str, id: int, persistence: float) -> float:
        kept, fresh = self._trait(what, id), self.rng.standard_normal()
        return float(ndtr(persistence**0.5 * kept + (1 - persistence) ** 0.5 * fresh))

    def _draw_trait(self, what: str, id: int) -> float:
        return float(np.random.default_rng([*self._key, id, *what.encode()]).standard_normal())


class _Camera:
    def __init__(self, dive: Dive, flaws: CameraFlaws) -> None:
        self._flaws, self._dice = flaws, Dice(dive.settings.seed, CAMERA)

    def __call__(self, bodies: Segmentation) -> tuple[Segmentation, list[Find]]:
        flaws, rng, size = self._flaws, self._dice.rng, (bodies.width, bodies.height)
        finds = [self._find(bodies.label(one), one, size) for one in bodies.instances]
        for _ in range(rng.poisson(flaws.blobs_a_frame)):
            centre_px, axes_px = rng.random(2) * size, rng.uniform(0.04, 0.15, 2) * bodies.width
            if blob := ellipse(centre_px, axes_px, size):
                score = np.interp(rng.random(), QUANTILES, flaws.false_scores)
                finds.append(Find(blob, str(rng.choice(flaws.wrong_names)), float(score)))
        return bodies, [find for find in finds if find]

    def _find(self, kind: str, body: Instance, size: tuple[int, int]) -> Find | None:
        flaws, dice, id = self._flaws, self._dice, body.id
        share = body.region.area / (size[0] * size[1])
        recall = next((chance for least, chance in flaws.found if share >= least), None)
        if recall is None or kind == "quay":
            return None
        label = LABELS[CAMERA].get(kind)
        if label is None:
            as_litter, scores = flaws.rock_as_litter, flaws.false_scores
            as_animal, animal_scores = Chance(0, 0), flaws.false_animal_scores
        elif label == ANIMAL:
            as_litter, scores = flaws.fish_as_litter, flaws.fish_scores
            as_animal, animal_scores = flaws.fish_as_animal, flaws.animal_scores
        else:
            as_litter, scores = recall, flaws.scores
            as_animal, animal_scores = flaws.litter_as_animal, flaws.false_animal_scores

        if not dice.happens("found", id, as_litter):
            if not dice.happens("animal", id, as_animal):
                return None
            label, scores = ANIMAL, animal_scores
        elif label is None or label == ANIMAL or dice.happens("misnamed", id, flaws.misnamed):
            label = dice.name(id, (name for name in flaws.wrong_names if name != label))
        region: Region | None = body.region
        if dice.happens("part", id, flaws.only_a_part):
            region = part(body.region, 2 * np.pi * dice.always("side", id))
        elif dice.happens("large", id, flaws.too_large):
            region = bloat(body.region, size)
        region = region and roughen(region, size, dice.rng)
        return Find(region, label, dice.score(id, scores)) if region else None


class _Sonar:
    def __init__(self, dive: Dive, flaws: SonarFlaws) -> None:
        self._dive, self._flaws, self._dice = dive, flaws, Dice(dive.settings.seed, SONAR)
        self._names = [name for name in LABELS[SONAR].values() if name != WALL]
        times_s = np.linspace(0, dive.settings.duration_s, 20)
        path_m = np.array([dive.world_tform_base(time_s)[:2, 3] for time_s in times_s])
        reach_m, rng = dive.sonar.max_range_m, self._dice.rng
        low_m, high_m = path_m.min(axis=0) - reach_m, path_m.max(axis=0) + reach_m
        per_m2 = flaws.false_a_ping / flaws.patch_as_litter.share / _LIT_AREA_M2
        x, y = rng.uniform(low_m, high_m, (round(per_m2 * np.prod(high_m - low_m)), 2)).T
        self._patches_m = np.column_stack([x, y, dive.scene.seabed.height_m(x, y)])
        smallest, largest = np.log(flaws.patch_size_m)
        self._sizes_m = np.exp(rng.uniform(smallest, largest, (len(x), 2)))

    def __call__(self, bodies: Segmentation) -> tuple[Segmentation, list[Find]]:
        flaws, dice, size = self._flaws, self._dice, (bodies.width, bodies.height)
        assert bodies.sonar is not None
        finds = [self._find(bodies.label(one), one, size) for one in bodies.instances]
        brighter = np.zeros(size[::-1], np.uint8)
        for index, region in self._patches(bodies):
            brighter[region.box.slices][region.mask] = flaws.patch_grey
            id = len(self._dive.scene.bodies) + 1 + index
            if dice.happens("found", id, flaws.patch_as_litter):
                score = dice.score(id, flaws.false_scores)
                finds.append(Find(region, dice.name(id, self._names), score))
        echoes = bodies.sonar.echoes
        brighter = cv2.resize(brighter, echoes.shape[::-1], interpolation=cv2.INTER_AREA)
        view = replace(bodies.sonar, echoes=cv2.add(echoes, brighter))
        return replace(bodies, sonar=view), [find for find in finds if find]

    def _find(self, kind: str, body: Instance, size: tuple[int, int]) -> Find | None:
        flaws, dice, id, label = self._flaws, self._dice, body.id, LABELS[SONAR].get(kind)
        if label == WALL:
            return Find(body.region, WALL, 1.0)
        if not dice.happens("found", id, flaws.found if label else flaws.nature_as_litter):
            return None
        score = dice.score(id, flaws.scores if label else flaws.false_scores)
        if label is None or dice.happens("misnamed", id, flaws.misnamed):
            label = dice.name(id, (name for name in self._names if name != label))
        region = roughen(body.region, size, dice.rng)
        return Find(region, label, score) if region else None

    def _patches(self, ping: Segmentation) -> Iterable[tuple[int, Region]]:
        """Those within the aperture. Shadows are ignored, but the quay hides them."""
        dive, sonar = self._dive, self._dive.sonar
        time_s = dive.time_s(ping.stamp_ns) - dive.settings.sonar_delay_s
        world_tform_sonar = dive.world_tform_sonar(time_s)
        x, y, z = transform(np.linalg.inv(world_tform_sonar), self._patches_m).T
        range_m, bearing_rad = np.sqrt(x * x + y * y + z * z), np.arctan2(y, x)
        lit = np.flatnonzero(
            (np.abs(np.arcsin(z / range_m)) <= sonar.aperture_rad / 2)
            & (np.abs(bearing_rad) <= sonar.bearings_rad[-1])
            & (sonar.min_range_m <= range_m)
            & (range_m <= sonar.max_range_m)
        )
        assert ping.sonar is not None
        rows, columns = ping.sonar.grid.pixel(range_m[lit], bearing_rad[lit])
        sample_m, beam_rad = np.ptp(sonar.ranges_m[:2]), np.ptp(sonar.bearings_rad[:2])
        for index, row, column in zip(lit.tolist(), rows, columns, strict=True):
            axes_px: Floats = self._sizes_m[index] / (range_m[index] * beam_rad, sample_m)
            region = ellipse(np.array([column, row]), axes_px, (ping.width, ping.height))
            if region and not any(_covers(one, ping.label(one), region) for one in ping.instances):
                yield index, region


def _covers(body: Instance, kind: str, patch: Region) -> bool:
    """Whether a patch lies on a body's echo, or behind the quay."""
    box = body.region.box
    if kind == "quay":
        box = box._replace(height=patch.box.y + patch.box.height)
    return box.intersection(patch.box) is not None and (
        kind == "quay" or body.region.overlap(patch) > 0
    )
