"""The Kalman filter of a resting object's position, for many tracks at once.

Each measurement is three offsets in metres, along the directions in which the sensor's range,
bearing and elevation grow. One that was not measured has a vast variance, and so no effect.
"""

from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion.sightings import (
    RANGE,
    Look,
    metres_per_unit,
    spherical_axes,
    to_spherical,
)

UNMEASURED_M2 = 1e6
NEAREST_M = 0.05


@dataclass(frozen=True, eq=False)
class Innovation:
    """A row for each pairing of a track and a sighting."""

    axes: Floats
    """The measurement matrix: three directions in the map, as rows."""
    offsets_m: Floats
    """From the track to the sighting, along each of them."""
    metres_per_unit: Floats
    """Turns sigmas of range, bearing and elevation into metres at the track."""
    covariance_m2: Floats
    """The track's, in the map."""

    def __getitem__(self, rows: Array) -> "Innovation":
        return Innovation(*(column[rows] for column in vars(self).values()))

    def spread_m2(self, noise_m2: Floats) -> Floats:
        projected = self.axes @ self.covariance_m2 @ self.axes.transpose(0, 2, 1)
        return projected + noise_m2[:, None] * np.eye(3)

    def correct(self, noise_m2: Floats) -> tuple[Floats, Floats]:
        """The step of each position, and its new covariance."""
        cross_m2 = self.axes @ self.covariance_m2
        gain = np.linalg.solve(self.spread_m2(noise_m2), cross_m2).transpose(0, 2, 1)
        covariance_m2 = self.covariance_m2 - gain @ cross_m2
        symmetric_m2 = (covariance_m2 + covariance_m2.transpose(0, 2, 1)) / 2
        return (gain @ self.offsets_m[..., None])[..., 0], symmetric_m2


def innovate(
    look: Look,
    position_m: Floats,
    covariance_m2: Floats,
    ranged: Mask,
    spherical: Floats,
    assumed: Mask,
) -> Innovation:
    """Pairs tracks with sightings, row by row.

    A track that has no range yet is too vague to linearise about. It is measured across the
    sighting's own ray instead, which is exact: that is triangulation.
    """
    in_sensor_m = look.to_sensor(position_m)
    predicted = to_spherical(in_sensor_m)
    predicted[:, RANGE] = predicted[:, RANGE].clip(NEAREST_M)
    seen = np.where(assumed, predicted, spherical)
    seen[ranged, RANGE] = predicted[ranged, RANGE]
    seen_axes = spherical_axes(seen)
    axes = np.where(ranged[:, None, None], spherical_axes(predicted), seen_axes)
    offsets_m = axes @ (seen[:, :1] * seen_axes[:, RANGE] - in_sensor_m)[..., None]
    scale = metres_per_unit(seen)
    offsets_m = offsets_m[..., 0] + (spherical - seen) * scale
    return Innovation(axes @ look.rotation.T, offsets_m, scale, covariance_m2)


def distance2_in_plane(offsets_m: Floats, spread_m2: Floats, first: int, second: int) -> Floats:
    """The squared Mahalanobis distance over two of the three offsets."""
    x, y = offsets_m[:, first], offsets_m[:, second]
    xx, xy, yy = (
        spread_m2[:, first, first],
        spread_m2[:, first, second],
        spread_m2[:, second, second],
    )
    return (x * x * yy - 2 * x * y * xy + y * y * xx) / (xx * yy - xy * xy)


def initiate(look: Look, spherical: Floats, sigma: Floats) -> tuple[Floats, Floats]:
    """The position and covariance that one sighting gives."""
    sigma_m = sigma * metres_per_unit(spherical)
    scaled_m = (spherical_axes(spherical) @ look.rotation.T) * sigma_m[..., None]
    return look.to_map(spherical), scaled_m.transpose(0, 2, 1) @ scaled_m
