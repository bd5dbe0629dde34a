"""Renders what a camera sees of a scene through water."""

import cv2
import numpy as np
from numpy.random import Generator

from litter_lab.simulator.bodies import Body
from litter_lab.simulator.camera import REACH_M, Camera
from litter_lab.simulator.kinds import KINDS
from litter_lab.simulator.meshes import unit
from litter_lab.simulator.poses import rotate
from litter_lab.simulator.sand import Sand
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.textures import SIZE_PX
from litter_lab.simulator.tracing import Sighting, trace
from litter_lab.simulator.water import Water
from litter_perception.arrays import Floats, Pixels

_COARSE_PX = 4
"""The seabed's range and haze are smooth, so they are worked out for one pixel in this many."""
_SNOW_CELL_M = 4.0
"""Marine snow repeats at this distance, so that it surrounds the camera wherever that goes."""
_SNOW_DRIFT_M_S = np.array([0.02, 0.03, -0.012])
_NOISE_GREY = 1.6


class Photographer:
    """Light is linear until the last step, which applies a gamma of 2."""

    def __init__(self, scene: Scene, camera: Camera, water: Water, rng: Generator) -> None:
        self._scene, self._camera, self._water = scene, camera, water
        self._to_sun = unit(np.array([*rng.uniform(-0.45, 0.45, 2), 1]))
        self._sand = Sand(scene, self._to_sun, rng)
        self._paint_seed = int(rng.integers(2**32))
        self._textures: dict[int, list[Pixels]] = {}
        self._snow = rng.random((int(water.snow_per_m3 * _SNOW_CELL_M**3), 4))
        rows, columns = (
            np.arange(-_COARSE_PX, size + _COARSE_PX, _COARSE_PX) + (_COARSE_PX - 1) / 2
            for size in (camera.height, camera.width)
        )
        self._coarse_rays = camera.rays(rows, columns)
        noise_shape = (camera.height + 64, camera.width + 64, 3)
        self._noise = _NOISE_GREY / 255 * rng.standard_normal(noise_shape, dtype=np.float32)

    def shoot(self, world_tform_camera: Floats, rng: Generator, time_s: float = 0) -> Pixels:
        """A BGR picture."""
        light = self._seabed(world_tform_camera)
        nearest_m = np.full(light.shape[0] * light.shape[1], np.inf, np.float32)
        for sighting in trace(self._scene, self._camera, world_tform_camera, time_s, REACH_M):
            self._draw_body(light.reshape(-1, 3), nearest_m, sighting)
        self._draw_snow(light, nearest_m.reshape(light.shape[:2]), world_tform_camera, time_s)
        forward_scatter_px = 0.55 + 0.6 * self._water.turbidity
        image = cv2.GaussianBlur(np.sqrt(light, out=light), None, forward_scatter_px)
        top, left = rng.integers(64, size=2)
        image += self._noise[top : top + self._camera.height, left : left + self._camera.width]
        return cv2.convertScaleAbs(image, alpha=255)

    def _seabed(self, world_tform_camera: Floats) -> Floats:
        origin = world_tform_camera[:3, 3]
        directions = rotate(world_tform_camera, self._coarse_rays)
        range_m = self._scene.seabed.range_m(origin, directions)
        x_m, y_m = (float(origin[axis]) + range_m * directions[..., axis] for axis in (0, 1))
        gain, veil = self._water.transfer(range_m, self._coarse_rays[..., 0])
        brightness = self._sand.brightness(self._enlarge(x_m), self._enlarge(y_m))
        light = cv2.cvtColor(brightness, cv2.COLOR_GRAY2BGR)
        light *= self._enlarge(gain * self._sand.colour(x_m, y_m))
        light += self._enlarge(veil)
        return light

    def _enlarge(self, coarse: Floats) -> Floats:
        fine = cv2.resize(coarse, None, fx=_COARSE_PX, fy=_COARSE_PX)[_COARSE_PX:, _COARSE_PX:]
        return fine[: self._camera.height, : self._camera.width]

    def _draw_body(self, light: Floats, nearest_m: Floats, sighting: Sighting) -> None:
        body, pixels, range_m = sighting.body, sighting.pixels, sighting.hits.range_m
        normals, uv = body.surface_at(sighting.hits)
        facing = -np.einsum("ij,ij->i", normals, sighting.directions)
        # The world's vectors in the body's frame.
        world_rot_body = sighting.world_tform_body[:3, :3].astype(np.float32)
        up, to_sun = world_rot_body[2], self._to_sun.astype(np.float32) @ world_rot_body
        side, facing = np.sign(facing), np.abs(facing)
        sunward = side * (normals @ to_sun)
        diffuse = 0.36 + 0.2 * side * (normals @ up) + 0.4 * np.maximum(sunward, 0) + 0.16 * facing
        mirrored = 2 * facing * sunward + sighting.directions @ to_sun
        shine = KINDS[body.kind].gloss * np.exp(14 * (mirrored - 1))

        texture = self._texture(body, float(range_m.mean()))
        row, column = ((uv * (len(texture) - 1e-3)).astype(np.int32) % len(texture)).T
        texel = texture.reshape(-1, 4).take(row * len(texture) + column, axis=0) / np.float32(255)
        colour = np.square(texel[:, :3]) * diffuse[:, None] + shine[:, None]
        forward = self._camera.directions.reshape(-1, 3)[pixels, 0]
        gain, veil = self._water.transfer(range_m, forward)
        # Clear plastic shows most at its rim, where a ray crosses more of it.
        cover = (1 - (1 - texel[:, 3]) * facing) * (range_m < nearest_m[pixels])
        behind = light.take(pixels, axis=0)
        light[pixels] = behind + cover[:, None] * (colour * gain + veil - behind)
        nearest_m[pixels] = np.minimum(nearest_m[pixels], range_m)

    def _texture(self, body: Body, range_m: float) -> Pixels:
        """The copy of the body's texture that has about one texel to a pixel."""
        if body.id not in self._textures:
            copies = [KINDS[body.kind].texture(np.random.default_rng([self._paint_seed, body.id]))]
            for _ in range(4):
                copies.append(cv2.pyrDown(copies[-1]))
            self._textures[body.id] = copies
        size_px = body.extent_m.max() * self._camera.focal_px / range_m
        return self._textures[body.id][int(np.clip(np.log2(SIZE_PX / size_px) - 0.5, 0, 4))]

    def _draw_snow(
        self, light: Floats, nearest_m: Floats, world_tform_camera: Floats, time_s: float
    ) -> None:
        origin = world_tform_camera[:3, 3]
        drifted = self._snow[:, :3] * _SNOW_CELL_M + _SNOW_DRIFT_M_S * time_s
        offsets = (drifted - origin + _SNOW_CELL_M / 2) % _SNOW_CELL_M - _SNOW_CELL_M / 2
        points = offsets @ world_tform_camera[:3, :3]
        x, y, z = (offsets + origin).T
        afloat = (points[:, 0] > 0.15) & (z > self._scene.seabed.height_m(x, y))
        points, sizes = points[afloat], self._snow[afloat, 3]
        rows, columns = np.rint(self._camera.project(points)).astype(int)
        height, width = nearest_m.shape
        range_m = np.linalg.norm(points, axis=1)
        gain, veil = self._water.transfer(range_m, points[:, 0] / range_m)
        radius_px = (0.0007 + 0.002 * sizes**3) * self._camera.focal_px / range_m
        for i in np.flatnonzero((rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)):
            if range_m[i] < nearest_m[rows[i], columns[i]]:
                behind = light[rows[i], columns[i]]
                colour = behind + min(2 * radius_px[i], 0.7) * (gain[i] + veil[i] - behind)
                centre = int(columns[i]), int(rows[i])
                cv2.circle(light, centre, int(radius_px[i] + 0.4), colour.tolist(), cv2.FILLED)
