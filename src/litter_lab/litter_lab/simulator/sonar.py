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
            beams = np.s_[:, max(beam.min() - 1, 0) : beam.max() + 2]
            strength = self._strength(sighting) * arriving
            echo = self._by_range(sighting, strength)[beams]
            # Farther off axis than this, an echo sinks into the noise and is not labelled.
            inside = np.abs(self._elevations_rad[pixels // self.beams]) <= 0.65 * self.aperture_rad
            shown = self._by_range(sighting, inside & (arriving > 0.1))[beams] > 0
            shown = cv2.morphologyEx(shown.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 1)))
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

    def _by_range(self, sighting: Sighting, values: Array) -> Floats:
        sample = np.rint((sighting.hits.range_m - self.min_range_m) / self._sample_m).astype(int)
        heard = (sample >= 0) & (sample < self.samples)
        cells = (sample * self.beams + sighting.pixels % self.beams)[heard]
        sums = np.bincount(cells, values[heard], self.samples * self.beams)
        return sums.reshape(self.samples, self.beams).astype(np.float32)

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
        """Solves for the one elevation at which each sample's arc meets the seabed."""
        origin = world_tform_sonar[:3, 3].tolist()
        bearings, range_m = self.bearings_rad, self.ranges_m[:, None]
        level = np.stack([np.cos(bearings), np.sin(bearings), np.zeros_like(bearings)], axis=-1)
        ahead, up = rotate(world_tform_sonar, level).T, world_tform_sonar[:3, 2].tolist()
        amplitude, tilt = np.hypot(ahead[2], up[2]), np.arctan2(ahead[2], up[2])
        x, y = (origin[axis] + range_m * ahead[axis] for axis in (0, 1))
        for _ in range(2):
            grazing_sine = (origin[2] - seabed.height_m(x, y)) / range_m
            elevation = -np.arcsin(np.clip(grazing_sine / amplitude, -1, 1)) - tilt
            cosine, sine = np.cos(elevation), np.sin(elevation)
            x, y = (origin[k] + range_m * (cosine * ahead[k] + sine * up[k]) for k in (0, 1))

        heading = seabed.ripple_heading_rad
        across_crests = ahead[0] * float(np.cos(heading)) + ahead[1] * float(np.sin(heading))
        facing = grazing_sine + sample_tile(seabed.ripple_slope, x, y) * across_crests
        scatter = np.maximum(facing, 0.03) * np.exp(0.42 * sample_tile(seabed.coarseness, x, y))
        rows = np.clip(np.rint(self._elevation_row(elevation)), 0, _ELEVATIONS - 1).astype(int)
        rays = rows * self.beams + np.arange(self.beams)
        lit = np.where(blocked_m[rays] < range_m, passed[rays], 1) * (grazing_sine < amplitude)
        return 0.4 * scatter * grazing_sine * self._beam_pattern(elevation) * lit

    def _receive(self, power: Floats, rng: Generator) -> Pixels:
        """Adds beam width, side lobes, noise and speckle, and compresses to grey levels."""
        power = cv2.GaussianBlur(power.astype(np.float32), (5, 1), 0.65)
        power += 0.004 * cv2.blur(power, (self.beams // 3 | 1, 1)) + 10 ** (self.noise_db / 10)
        speckle = rng.standard_exponential(power.shape, dtype=np.float32)
        power *= cv2.GaussianBlur(speckle, (3, 3), 0.47, sigmaY=0.42)
        grey = _SAND_GREY + _GREY_PER_DB * (10 * np.log10(power + 1e-9) + self.gain_db)
        return np.clip(grey, 1, 255).astype(np.uint8)
