"""Objects placed in 3D by the camera alone, from the parallax of the vehicle's motion."""

import numpy as np

from litter_lab.calibration.fitting import OFFSET, rotation_of
from litter_lab.calibration.observations import Observations
from litter_perception.arrays import Array, Floats

MIN_RAYS = 4
MIN_PARALLAX_RAD = np.radians(6)
RAY_NOISE_RAD = 0.002


class Landmarks:
    """The objects that the camera saw often enough, and from far enough apart."""

    def __init__(self, observed: Observations) -> None:
        rays = observed.path.at(observed.ray_times_s)[0].apply(observed.rays)
        usable = np.zeros(len(rays), bool)
        for one in np.unique(observed.ray_objects):
            own = rays[members := observed.ray_objects == one]
            usable[members] = len(own) >= MIN_RAYS and (own @ own.T).min() < np.cos(
                MIN_PARALLAX_RAD
            )
        self._survey = observed
        self._rays, self._times_s = observed.rays[usable], observed.ray_times_s[usable]
        ids, self.objects = np.unique(observed.ray_objects[usable], return_inverse=True)
        self.count = len(ids)

    def positions_m(self, correction: Floats) -> Floats:
        return self._intersect(correction)[0]

    def misses_rad(self, correction: Floats) -> Floats:
        """By how much each ray passes its object."""
        return self._intersect(correction)[1]

    def disagreement(self, correction: Floats, chosen: Array) -> float:
        """A cost of the `chosen` objects' misses, in which a few bad masks count for little."""
        misses_rad = self.misses_rad(correction)[np.isin(self.objects, chosen)]
        return float(np.log1p((misses_rad / RAY_NOISE_RAD) ** 2).mean())

    def _intersect(self, correction: Floats) -> tuple[Floats, Floats]:
        """The point nearest to each object's rays, by angle and with little regard for strays."""
        rotations, positions_m = self._survey.path.at(self._times_s + correction[OFFSET])
        rays = (rotations * rotation_of(correction)).apply(self._rays)
        origins_m = positions_m + rotations.apply(self._survey.camera_m)
        across = np.eye(3) - rays[:, :, None] * rays[:, None, :]
        weights = np.ones(len(rays))
        for _ in range(5):
            weighted = across * weights[:, None, None]
            normal, right = np.zeros((self.count, 3, 3)), np.zeros((self.count, 3, 1))
            np.add.at(normal, self.objects, weighted)
            np.add.at(right, self.objects, weighted @ origins_m[..., None])
            points_m = np.linalg.solve(normal, right)[..., 0]
            offsets_m = points_m[self.objects] - origins_m
            ranges_m = np.linalg.norm(offsets_m, axis=1).clip(0.05)
            misses_rad = np.linalg.norm(np.cross(offsets_m, rays), axis=1) / ranges_m
            weights = 1 / (ranges_m**2 * (1 + (misses_rad / RAY_NOISE_RAD) ** 2))
        return points_m, misses_rad
