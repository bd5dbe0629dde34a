"""How the seabed looks to a camera: grain, ripples, and the shadows of what lies on it."""

import cv2
import numpy as np
from numpy.random import Generator

from litter_lab.simulator import noise
from litter_lab.simulator.bodies import Body
from litter_lab.simulator.poses import rotate, transform
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.seabed import TILE_M, sample_tile
from litter_perception.arrays import Floats

_GRAIN_PX = 1600
_SHADOW_PX_M = 0.01
_SHADOW_MARGIN_M = 0.35
_BAND_ROWS = 32


class Sand:
    def __init__(self, scene: Scene, to_sun: Floats, rng: Generator) -> None:
        self._seabed, self._to_sun = scene.seabed, to_sun
        self._colour = rng.uniform(0.38, 0.5) * rng.uniform((0.55, 0.85, 1), (0.72, 0.92, 1))
        self._grain = [_grain(scene.seabed.ripple_slope, rng)]
        for _ in range(3):
            finer = self._grain[-1]
            self._grain.append(
                cv2.resize(finer, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            )

        resting = [body for body in scene.bodies if body.motion is None]
        places_m = np.array([body.world_tform_home[:2, 3] for body in resting] or [np.zeros(2)])
        border_m = max((body.extent_m.max() for body in resting), default=0) + _SHADOW_MARGIN_M
        self._corner_m = places_m.min(axis=0) - border_m
        columns, rows = (np.ptp(places_m, axis=0) + 2 * border_m) / _SHADOW_PX_M + 1
        self._light = np.ones((int(rows), int(columns)), np.float32)
        for body in resting:
            self._cast_shadow(body, to_sun)

    def colour(self, x_m: Floats, y_m: Floats) -> Floats:
        """Linear BGR, which varies slowly enough to be sampled coarsely."""
        patches = sample_tile(self._seabed.coarseness, x_m * 0.37, y_m * 0.37)[..., None]
        sunlit = self._seabed.normal(x_m, y_m) @ self._to_sun / self._to_sun[2]
        tint = np.maximum(1 - patches * (0.11, 0.085, 0.08), 0.1)
        return (self._colour * tint * sunlit[..., None]).astype(np.float32)

    def brightness(self, x_m: Floats, y_m: Floats) -> Floats:
        """The fine detail, about 1 on average, at the places that an image's pixels show."""
        corner_x, corner_y = self._corner_m.tolist()
        columns, rows = (x_m - corner_x) / _SHADOW_PX_M, (y_m - corner_y) / _SHADOW_PX_M
        light = cv2.remap(self._light, columns, rows, cv2.INTER_LINEAR, borderValue=1)
        middle = x_m.shape[1] // 2
        row_step_m = np.hypot(np.gradient(x_m[:, middle]), np.gradient(y_m[:, middle]))
        # Far rows take a coarser copy of the grain, which would otherwise flicker.
        levels = np.clip(np.log2(row_step_m * _GRAIN_PX / TILE_M + 1e-6) - 0.5, 0, 3).astype(int)
        for top in range(0, len(light), _BAND_ROWS):
            band = slice(top, top + _BAND_ROWS)
            light[band] *= sample_tile(self._grain[levels[band].max()], x_m[band], y_m[band])
        return light

    def _cast_shadow(self, body: Body, to_sun: Floats) -> None:
        corners = transform(body.world_tform_home, body.corners)
        low, high = (
            ((edge - self._corner_m) / _SHADOW_PX_M).astype(int)
            for edge in (
                corners[:, :2].min(axis=0) - _SHADOW_MARGIN_M,
                corners[:, :2].max(axis=0) + _SHADOW_MARGIN_M,
            )
        )
        light = self._light[low[1] : high[1], low[0] : high[0]]
        rows, columns = np.indices(light.shape)
        ground = np.dstack([columns + low[0], rows + low[1], 0 * rows]) * _SHADOW_PX_M
        ground[..., :2] += self._corner_m
        ground[..., 2] = self._seabed.height_m(ground[..., 0], ground[..., 1])
        body_tform_world = np.linalg.inv(body.world_tform_home)
        origins = transform(body_tform_world, ground.reshape(-1, 3))
        # The sun's shadow, and the softer one of the whole sky.
        for to_light, depth, blur_px in ((to_sun, 0.4, 1.2), (np.array([0.0, 0, 1]), 0.45, 2.2)):
            blocked = np.zeros(light.shape, np.float32)
            blocked.flat[body.cast(origins, rotate(body_tform_world, to_light)).rays] = depth
            light *= 1 - cv2.GaussianBlur(blocked, None, blur_px)


def _grain(ripple_slope: Floats, rng: Generator) -> Floats:
    """A tile of lit ripples, grains, grit and bits of shell."""
    fx, fy = noise.frequencies(_GRAIN_PX, TILE_M)
    grain = 0.085 * noise.tile(rng, (np.hypot(fx, fy) + 8) ** -0.6)
    for x, y, size, tone in rng.random((5000, 4)):
        axes = (int(1 + 2.6 * size**6), int(1 + 1.5 * size**6))
        centre = (int(x * _GRAIN_PX), int(y * _GRAIN_PX))
        cv2.ellipse(grain, centre, axes, tone * 3600, 0, 360, 0.9 * tone - 0.5, cv2.FILLED)
    steps_m = (np.arange(_GRAIN_PX, dtype=np.float32) + 0.5) * (TILE_M / _GRAIN_PX)
    ripples = sample_tile(ripple_slope, *np.meshgrid(steps_m, steps_m))
    return np.exp(grain + 1.7 * ripples)
