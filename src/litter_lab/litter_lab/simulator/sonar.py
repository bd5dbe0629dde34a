"""An imaging sonar: each beam sums, by range, the echoes of everything in its vertical aperture."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from litter_lab.simulator.kinds import KINDS
from litter_lab.simulator.poses import rotate
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.seabed import Seabed, sample_tile
from litter_lab.simulator.tracing import Sighting, trace
from litter_perception.arrays import Array, Floats, Pixels

_ELEVATIONS = 384
_TRACED_APERTURES = 1.6
"""A beam fades outside its aperture and does not end there, so rays cover this much more."""
_SAND_ECHO = 0.045
"""The echo of sand at a grazing angle of 20°, to which levels in dB refer."""
_SAND_GREY = 108
_GREY_PER_DB = 3.7
_RINGING_M = 0.035
_COARSE_STEP = 6
"""The seabed's shape is smooth, so it is solved for one sample and beam in about this many."""


@dataclass(frozen=True, eq=False)
class LabelledPing:
    echoes: Pixels
    """`[range][beam]`, in steps of equal dB."""
    ids: NDArray[np.uint16]
    """The body whose highlight each sample shows; 0 for seabed, shadows and water."""
    kinds: dict[int, str]
    """The kind of each id in `ids`."""
    ranges_m: Floats
    bearings_rad: Floats
    """Ascending, from starboard to port."""
    aperture_rad: float


@dataclass(frozen=True)
class Sonar:
    """The defaults resemble an ARIS Explorer 3000."""

    beams: int = 128
    samples: int = 512
    fan_deg: float = 30.0
    aperture_deg: float = 14.0
    min_range_m: float = 0.7
    max_range_m: float = 5.0
    gain_db: float = 0.0
    noise_db: float = -16.0
    """The noise floor, relative to the echo of sand."""

    @cached_property
    def ranges_m(self) -> Floats:
        return np.linspace(self.min_range_m, self.max_range_m, self.samples, dtype=np.float32)

    @cached_property
    def bearings_rad(self) -> Floats:
        centres = (np.arange(self.beams, dtype=np.float32) + 0.5) / self.beams - 0.5
        return centres * float(np.radians(self.fan_deg))

    @property
    def aperture_rad(self) -> float:
        return float(np.radians(self.aperture_deg))

    @cached_property
    def directions(self) -> Floats:
        """A row for each elevation, from the lowest, and a column for each beam."""
        up, port = np.meshgrid(self._elevations_rad, self.bearings_rad, indexing="ij")
        return np.dstack([np.cos(up) * np.cos(port), np.cos(up) * np.sin(port), np.sin(up)])

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        x, y, z = points.T
        beams = (np.arctan2(y, x) / np.radians(self.fan_deg) + 0.5) * self.beams - 0.5
        # Between its corners a wide box comes nearer, and so spans more elevation, than at them.
        elevations = np.arctan2(z, np.stack([np.hypot(x, y), x]))
        return self._elevation_row(elevations), beams

    def ping(
        self, scene: Scene, world_tform_sonar: Floats, rng: Generator, time_s: float = 0
    ) -> LabelledPing:
        power, ids, blocked_m, passed = self._bodies(scene, world_tform_sonar, time_s)
        power += self._seabed(scene.seabed, world_tform_sonar, blocked_m, passed)
        kinds = {int(id): scene.body(id).kind for id in np.unique(ids[ids > 0])}
        echoes = self._receive(power / _SAND_ECHO, rng)
        return LabelledPing(echoes, ids, kinds, self.ranges_m, self.bearings_rad, self.aperture_rad)

    def ids(self, scene: Scene, world_tform_sonar: Floats, time_s: float = 0) -> NDArray[np.uint16]:
        """A ping's labels alone."""
        return self._bodies(scene, world_tform_sonar, time_s)[1]

    @property
    def _sample_m(self) -> float:
        return (self.max_range_m - self.min_range_m) / (self.samples - 1)

    @property
    def _elevation_step_rad(self) -> float:
        return self.aperture_rad * _TRACED_APERTURES / (_ELEVATIONS - 1)

    @cached_property
    def _elevations_rad(self) -> Floats:
        rows = np.arange(_ELEVATIONS, dtype=np.float32) - (_ELEVATIONS - 1) / 2
        return rows * self._elevation_step_rad

    def _elevation_row(self, elevations_rad: Floats) -> Floats:
        return elevations_rad / self._elevation_step_rad + (_ELEVATIONS - 1) / 2

    def _beam_pattern(self, elevations_rad: Floats) -> Floats:
        """Out and back: 6 dB down at the aperture's edge, and falling fast beyond it."""
        off_axis = np.square(elevations_rad * (2 / self.aperture_rad))
        return np.exp(-0.7 * np.minimum(off_axis + off_axis * off_axis, 40))

    def _bodies(
        self, scene: Scene, world_tform_sonar: Floats, time_s: float
    ) -> tuple[Floats, NDArray[np.uint16], Floats, Floats]:
        """Echo and label of each sample; where each ray is blocked, and what share goes on."""
        sightings = list(trace(scene, self, world_tform_sonar, time_s, self.max_range_m))
        blocked_m = np.full(_ELEVATIONS * self.beams, np.inf, np.float32)
        passed = np.ones_like(blocked_m)
        power = np.zeros((self.samples, self.beams), np.float32)
        strongest = np.zeros_like(power)
        ids = np.zeros(power.shape, np.uint16)
        for sighting in reversed(sightings):
            pixels, range_m = sighting.pixels, sighting.hits.range_m
            arriving = np.where(range_m > blocked_m[pixels], passed[pixels], 1)
            blocked_m[pixels] = np.minimum(blocked_m[pixels], range_m)
            passed[pixels] *= KINDS[sighting.body.kind].transmission

            beam = pixels % self.beams
            first, end = max(beam.min() - 1, 0), min(beam.max() + 2, self.beams)
            beams = np.s_[:, first:end]
            # Farther off axis than this, an echo sinks into the noise and is not labelled.
            inside = np.abs(self._elevations_rad[pixels // self.beams]) <= 0.65 * self.aperture_rad
            echo, shown = (
                self._by_range(range_m, beam - first, end - first, values)
                for values in (self._strength(sighting) * arriving, inside & (arriving > 0.1))
            )
            shown = cv2.morphologyEx((shown > 0).view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 1)))
            echo = cv2.GaussianBlur(echo, (1, 5), 0, sigmaY=0.8)
            wins = (shown > 0) & (echo >= strongest[beams])
            ids[beams][wins] = sighting.body.id
            strongest[beams][wins] = echo[wins]
            power[beams] += self._ring(echo, KINDS[sighting.body.kind].ringing)
        return power, ids, blocked_m, passed

    def _strength(self, sighting: Sighting) -> Floats:
        kind = KINDS[sighting.body.kind]
        normals, _ = sighting.body.surface_at(sighting.hits)
        facing = np.abs(np.einsum("ij,ij->i", normals, sighting.directions))
        strength = kind.scatter * (facing + 0.08) + kind.glint * np.exp(45 * (facing - 1))
        if kind.mottle_db:
            # Fixed to the faces, so that a rock looks the same from ping to ping.
            mottle = 1.4 * np.sin(np.square(sighting.hits.faces // 6 * 0.731))
            strength *= 10 ** (kind.mottle_db * mottle / 10)
        pattern = self._beam_pattern(self._elevations_rad[sighting.pixels // self.beams])
        # The gain rises with range, so a ray counts for the height of surface that it covers.
        covered = sighting.hits.range_m * (self._elevation_step_rad / self._sample_m)
        return strength * pattern * covered

    def _by_range(self, range_m: Floats, beam: Array, beams: int, values: Array) -> Floats:
        sample = np.rint((range_m - self.min_range_m) / self._sample_m).astype(int)
        heard = (sample >= 0) & (sample < self.samples)
        sums = np.bincount((sample * beams + beam)[heard], values[heard], self.samples * beams)
        return sums.reshape(self.samples, beams).astype(np.float32)

    def _ring(self, echo: Floats, share: float) -> Floats:
        if not share:
            return echo
        delay_m = np.arange(0, 4 * _RINGING_M, self._sample_m)
        tail = np.exp(-1.5 * delay_m / _RINGING_M) * np.cos(np.pi * delay_m / _RINGING_M) ** 2
        kernel = share * tail / tail.sum()
        kernel[0] = 1
        return cv2.filter2D(
            echo, -1, kernel[::-1, None], anchor=(0, len(kernel) - 1),
            borderType=cv2.BORDER_CONSTANT,
        )  # fmt: skip

    def _seabed(
        self, seabed: Seabed, world_tform_sonar: Floats, blocked_m: Floats, passed: Floats
    ) -> Floats:
        x, y, elevation, grazing_sine = self._footprint(seabed, world_tform_sonar)
        heading = np.arctan2(*world_tform_sonar[1::-1, 0]) - seabed.ripple_heading_rad
        across_crests = np.cos(self.bearings_rad + float(heading)) * float(
            np.hypot(*world_tform_sonar[:2, 0])
        )
        facing = grazing_sine + sample_tile(seabed.ripple_slope, x, y) * across_crests
        scatter = np.maximum(facing, 0.03) * np.exp(0.42 * sample_tile(seabed.coarseness, x, y))
        rows = np.clip(np.rint(self._elevation_row(elevation)), 0, _ELEVATIONS - 1).astype(np.int32)
        rays: Array = rows * self.beams + np.arange(self.beams, dtype=np.int32)
        lit = np.where(blocked_m.take(rays) < self.ranges_m[:, None], passed.take(rays), 1)
        return 0.4 * scatter * grazing_sine * self._beam_pattern(elevation) * lit

    def _footprint(self, seabed: Seabed, world_tform_sonar: Floats) -> list[Floats]:
        """Where each sample's arc meets the seabed: x, y, elevation, and the grazing angle's sine.

        That is 0 in the shadow of a rise, and where the arc does not reach the seabed.
        """
        origin = world_tform_sonar[:3, 3].tolist()
        range_m, bearings = _coarse(self.ranges_m)[:, None], _coarse(self.bearings_rad)
        level = np.stack([np.cos(bearings), np.sin(bearings), np.zeros_like(bearings)], axis=-1)
        ahead, up = rotate(world_tform_sonar, level).T, world_tform_sonar[:3, 2].tolist()
        amplitude, tilt = np.hypot(ahead[2], up[2]), np.arctan2(ahead[2], up[2])
        x, y = (origin[axis] + range_m * ahead[axis] for axis in (0, 1))
        for _ in range(5 if seabed.terrain else 2):
            descent = (origin[2] - seabed.height_m(x, y)) / range_m
            elevation = -np.arcsin(np.clip(descent / amplitude, -1, 1)) - tilt
            cosine, sine = np.cos(elevation), np.sin(elevation)
            x, y = (origin[k] + range_m * (cosine * ahead[k] + sine * up[k]) for k in (0, 1))
        # Ground is hidden until its elevation climbs past that of all the nearer ground.
        skyline = np.maximum.accumulate(elevation)
        grazing_sine = np.sin(np.arctan(range_m * np.gradient(skyline, range_m[:, 0], axis=0)))
        return [self._enlarge(one) for one in (x, y, elevation, grazing_sine)]

    def _enlarge(self, coarse: Floats) -> Floats:
        rows, columns = coarse.shape
        scale = (columns - 1) / (self.beams - 1), (rows - 1) / (self.samples - 1)
        return cv2.warpAffine(
            coarse.astype(np.float32), np.eye(2, 3) * (*scale, 0), (self.beams, self.samples),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE,
        )  # fmt: skip

    def _receive(self, power: Floats, rng: Generator) -> Pixels:
        """Adds beam width, side lobes, noise and speckle, and compresses to grey levels."""
        power = cv2.GaussianBlur(power.astype(np.float32), (5, 1), 0.65)
        power += 0.004 * cv2.blur(power, (self.beams // 3 | 1, 1)) + 10 ** (self.noise_db / 10)
        speckle = rng.standard_exponential(power.shape, dtype=np.float32)
        power *= cv2.GaussianBlur(speckle, (3, 3), 0.47, sigmaY=0.42)
        grey = _SAND_GREY + _GREY_PER_DB * (10 * np.log10(power + 1e-9) + self.gain_db)
        return np.clip(grey, 1, 255).astype(np.uint8)


def _coarse(axis: Floats) -> Floats:
    return np.linspace(axis[0], axis[-1], len(axis) // _COARSE_STEP + 2, dtype=np.float32)
