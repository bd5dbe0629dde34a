"""Synthetic pings of natural bottoms with nothing on them, as sonars of many makes show them.

The simulator traces exact scenes on plain sand. These are cheap and varied instead: mottling,
stones, ripples, weed and ledges, behind a sonar's rings, side lobes, speckle and display curve.
All arrays are `[range][beam]`, and echoes are powers, in units of the mean bottom's.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from litter_perception.arrays import Floats, Pixels
from litter_perception.geometry.sonar import PolarGrid, SonarGeometry
from litter_perception.sonar.ping import Ping

PINGS_PER_SONAR = 12
"""Pings in a row that share one geometry, and so one tiling."""
FIELD_CELLS = 96


@dataclass(frozen=True, eq=False)
class _Fan:
    range_m: Floats
    """A column."""
    x_m: Floats
    y_m: Floats
    rng: Generator

    def field(self, size_m: float) -> Floats:
        """Smooth noise over the bottom, of about unit spread, with features of this size."""
        cells = self.rng.standard_normal((FIELD_CELLS, FIELD_CELLS), np.float32)
        turn = self.rng.uniform(0, math.pi)
        cos, sin = math.cos(turn) / size_m, math.sin(turn) / size_m
        along = (self.x_m * cos + self.y_m * sin) * self.rng.uniform(0.6, 1)
        across = self.y_m * cos - self.x_m * sin
        return 1.4 * cv2.remap(cells, along, across, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)

    def fractal(self, size_m: float, falloff: float = 0.6) -> Floats:
        weights = [falloff**octave for octave in range(4)]
        layers = [weight * self.field(size_m / 2.1**at) for at, weight in enumerate(weights)]
        return np.sum(layers, axis=0) / math.hypot(*weights)

    def streaks(self, samples: float, beams: float) -> Floats:
        """Smooth noise over the ping's own grid, with features this many samples by beams."""
        rows, columns = self.x_m.shape
        shape = int(rows / samples) + 2, int(columns / beams) + 2
        cells = self.rng.standard_normal(shape, np.float32)
        return cv2.resize(cells, (columns, rows), interpolation=cv2.INTER_CUBIC)

    def between(self, low: float, high: float) -> float:
        """Evenly spread on a logarithmic scale."""
        return math.exp(self.rng.uniform(math.log(low), math.log(high)))

    def sometimes(self, chance: float) -> bool:
        return self.rng.random() < chance


def random_bottoms(seed: int) -> Iterator[Ping]:
    """Yields pings without end."""
    rng = np.random.default_rng([seed, *b"bottoms"])
    while True:
        far_m, half_rad = rng.uniform(3, 4.9), math.radians(rng.uniform(14, 19))
        near_m = rng.uniform(0.1, 1)
        # A tile shows part of a wide fan, or all of a narrow one.
        half_rad = half_rad * 2.4 if rng.random() < 0.6 else min(half_rad, math.radians(15.9))
        ranges_m = np.linspace(near_m, far_m, rng.integers(220, 520), dtype=np.float32)
        beams = int(half_rad / math.radians(rng.uniform(0.12, 0.4)))
        bearings_rad = np.linspace(half_rad, -half_rad, beams, dtype=np.float32)
        geometry = SonarGeometry.polar(PolarGrid(ranges_m, bearings_rad), "x_forward", 0.3)
        column_m = ranges_m[:, None]
        fan = _Fan(column_m, column_m * np.cos(bearings_rad), column_m * np.sin(bearings_rad), rng)
        for _ in range(PINGS_PER_SONAR):
            echoes = _reflectivity(fan) * _lighting(fan) * _footprint(fan)
            yield Ping(_display(fan, _through_sonar(fan, echoes)), geometry)


def _reflectivity(fan: _Fan) -> Floats:
    rng = fan.rng
    level_db = fan.fractal(fan.between(0.1, 1.2), rng.uniform(0.5, 1)) * rng.uniform(0.3, 4.5)
    if fan.sometimes(0.55):  # Patches of gravel, shell or mud, with sharp edges.
        edge = fan.fractal(fan.between(0.12, 1.2), rng.uniform(0.45, 0.85)) - rng.uniform(-1, 1.3)
        level_db += np.tanh(edge * rng.uniform(1.5, 6)) * rng.uniform(-6, 6)
    if fan.sometimes(0.35):  # Weed: ragged clumps that cast no clean shadow.
        clumps = (fan.fractal(fan.between(0.2, 0.8)) - rng.uniform(0.6, 1.6)).clip(0, 0.7) / 0.7
        fronds = fan.field(fan.between(0.015, 0.06))
        behind = np.roll(clumps, rng.integers(5, 30), axis=0)
        level_db += clumps * (rng.uniform(4, 11) + 3.5 * fronds) - behind * rng.uniform(0, 6)
    return _power(level_db)


def _lighting(fan: _Fan) -> Floats:
    """How relief turns the bottom towards the sonar, and what it hides."""
    rng = fan.rng
    height_m = fan.fractal(size_m := fan.between(0.2, 1.2), 0.45) * size_m * rng.uniform(0, 0.06)
    if fan.sometimes(0.3):  # Ripples.
        wavelength_m, turn = fan.between(0.07, 0.5), rng.normal(0, 0.7)
        along_m = fan.x_m * math.cos(turn) + fan.y_m * math.sin(turn)
        phase = along_m * (2 * math.pi / wavelength_m) + 1.6 * fan.field(3 * wavelength_m)
        height_m += np.sin(phase) * (fan.field(1.5) + 1).clip(0, 1) * wavelength_m * 0.05
    if fan.sometimes(0.45):  # Beds of stones.
        size_m = fan.between(0.05, 0.3)
        stones = fan.fractal(size_m, 0.4) + 0.4 * fan.field(1.2) - rng.uniform(0.7, 1.9)
        height_m += np.sqrt(stones.clip(0)) * size_m * rng.uniform(0.15, 0.5)
    if fan.sometimes(0.2):  # Ledges.
        height_m += np.tanh(10 * fan.fractal(fan.between(1, 3), 0.4)) * rng.uniform(0.02, 0.09)
    sight = (height_m - rng.uniform(0.6, 1.8)) / (fan.range_m + 1)
    flat = (sight - height_m / (fan.range_m + 1)).mean(axis=1, keepdims=True)
    facing = np.gradient(np.maximum.accumulate(sight), axis=0) / np.gradient(flat, axis=0)
    return facing.clip(0, 12) ** rng.uniform(0.7, 1.4) + fan.between(0.01, 0.3)


def _footprint(fan: _Fan) -> Floats:
    """The water column before the first echo of the bottom, and the fading after it."""
    rng, far_m = fan.rng, float(fan.range_m[-1, 0])
    start_m = rng.uniform(-0.1, 0.6) * far_m + rng.normal(0, 0.2) * fan.y_m
    beyond_m = fan.range_m - start_m + rng.uniform(0, 0.12) * fan.fractal(0.6)
    onset = (1 + np.tanh(beyond_m / fan.between(0.02, 0.6))) / 2
    return onset * _power(-rng.uniform(0, 5) * beyond_m.clip(0))


def _through_sonar(fan: _Fan, echoes: Floats) -> Floats:
    rng, beams = fan.rng, echoes.shape[1]
    echoes = echoes / echoes.mean()
    if fan.sometimes(0.5):  # Rings: the surface, the hull and multipath, at one range in all beams.
        rings = (fan.streaks(fan.between(2, 12), 40 * beams) - rng.uniform(0.8, 2)).clip(0)
        broken = _power(rng.uniform(1, 6) * fan.streaks(fan.between(8, 60), fan.between(8, 80)))
        echoes += rings * broken * fan.between(0.5, 12)
    if fan.sometimes(0.35):  # Bubbles, small fish and ghosts: echoes with no shadow.
        specks = fan.streaks(fan.between(2, 8), fan.between(2, 12)) + 0.5 * fan.field(1)
        echoes += (specks - rng.uniform(2, 3.2)).clip(0) * fan.between(3, 40)
    if fan.sometimes(0.25):  # A bank or a quay's foot, smeared over the beam's height.
        crest = fan.field(fan.between(2, 6)) - rng.uniform(0.3, 1.5)
        grain = _power(3 * fan.streaks(fan.between(2, 8), fan.between(5, 30)))
        echoes += np.exp(-((crest / fan.between(0.02, 0.15)) ** 2)) * grain * fan.between(2, 25)
    side_lobes = cv2.blur(echoes, (beams // 2 | 1, 1)) * fan.between(0.003, 0.15)
    noise = fan.between(0.004, 0.4) * (fan.range_m / fan.range_m[-1]) ** rng.uniform(0, 2)
    spokes = _power(rng.uniform(0, 1.5) * fan.streaks(600, fan.between(1.5, 10)))
    beam_px, pulse_px = rng.uniform(0.4, 1.3), rng.uniform(0.3, 1.1)
    echoes = cv2.GaussianBlur(echoes, (0, 0), beam_px, sigmaY=pulse_px)
    waves = rng.standard_normal((*echoes.shape, 2), np.float32)
    waves = cv2.GaussianBlur(waves, (0, 0), beam_px, sigmaY=pulse_px)
    speckle = waves[..., 0] ** 2 + waves[..., 1] ** 2
    return (echoes + side_lobes + noise) * spokes * speckle ** rng.uniform(0.25, 1)


def _display(fan: _Fan, echoes: Floats) -> Pixels:
    """From linear amplitude to nearly decibels, at any gain."""
    grey = echoes ** fan.rng.uniform(0.16, 0.55)
    dark, bottom = np.quantile(grey[::5, ::5], [0.02, 0.75])
    black = dark * fan.rng.uniform(0, 1)
    return ((grey - black) / (bottom - black) * fan.between(15, 130)).clip(1, 255).astype(np.uint8)


def _power(level_db: Floats) -> Floats:
    return np.exp(level_db * (math.log(10) / 10))
