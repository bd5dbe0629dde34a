"""Random meshes at true size, each lying as it would on the seabed, with its length along x.

Silhouettes matter more than polygons: a model tells a bottle from a pipe by its neck.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from litter_lab.simulator.meshes import Mesh, merge, revolve, surface, tube, unit_square
from litter_lab.simulator.noise import blotches, creases
from litter_lab.simulator.poses import pose, rotate
from litter_perception.arrays import Floats

# Profiles as (share of the length, share of the radius), from the base to the top.
PLASTIC_BOTTLE = (
    (0.02, 0), (0, 0.6), (0.015, 0.88), (0.06, 1), (0.13, 1), (0.15, 0.93), (0.17, 1), (0.21, 1),
    (0.23, 0.93), (0.25, 1), (0.3, 1), (0.32, 0.97), (0.58, 0.97), (0.6, 1), (0.66, 1),
    (0.72, 0.93), (0.78, 0.77), (0.84, 0.52), (0.88, 0.35), (0.905, 0.33), (0.91, 0.46),
    (0.92, 0.33), (0.93, 0.4), (0.935, 0.41), (0.995, 0.41), (1, 0.36), (1, 0),
)  # fmt: skip
LONG_NECKED_BOTTLE = (
    (0.03, 0), (0, 0.8), (0.01, 0.96), (0.04, 1), (0.3, 1), (0.55, 1), (0.6, 0.96), (0.65, 0.8),
    (0.7, 0.56), (0.75, 0.45), (0.92, 0.36), (0.93, 0.43), (0.96, 0.43), (0.97, 0.38),
    (0.995, 0.42), (1, 0.36), (1, 0),
)  # fmt: skip
CAN = (
    (0.07, 0), (0.05, 0.45), (0, 0.72), (0.01, 0.8), (0.06, 0.98), (0.08, 1), (0.2, 1), (0.35, 1),
    (0.5, 1), (0.65, 1), (0.86, 1), (0.88, 0.99), (0.96, 0.82), (0.97, 0.85), (1, 0.85), (1, 0.79),
    (0.96, 0.77), (0.96, 0.7), (0.96, 0),
)  # fmt: skip
BUCKET = ((0, 0), (0, 0.8), (0.01, 0.81), (0.5, 0.9), (0.93, 0.98), (0.94, 1.03), (1, 1.03), (1, 0))
QUAY_BLOCK_M = 2.0
BAG_OPENINGS = ((1.0, 0.5, 0.3, 0.24), (0.85, 0.125, 0.105, 0.05), (0.85, 0.875, 0.105, 0.05))
"""The mouth and the handles, as centres and half axes in shares of the length and the width."""


def bottle(rng: Generator) -> Mesh:
    profile = np.array(PLASTIC_BOTTLE if rng.random() < 0.7 else LONG_NECKED_BOTTLE)
    length_m = rng.uniform(0.22, 0.33)
    radius_m = length_m * rng.uniform(0.13, 0.155)
    return _vessel(profile[:, 0], revolve(profile[:, 0] * length_m, profile[:, 1] * radius_m, 25))


def standing_bottle(rng: Generator) -> Mesh:
    return bottle(rng).moved(pose(pitch=-np.pi / 2))


def bucket(rng: Generator) -> Mesh:
    """With its lid on. Most stand, and some lie on their side."""
    along, radius = np.array(BUCKET).T
    points = revolve(along * rng.uniform(0.25, 0.35), radius * rng.uniform(0.11, 0.15), 41)
    return _vessel(along, points).moved(pose(pitch=-np.pi / 2 if rng.random() < 0.6 else 0))


def can(rng: Generator) -> Mesh:
    along, radius = np.array(CAN).T
    dents = 1 - rng.uniform(0, 0.07) * np.outer(
        (along > 0.1) & (along < 0.8), np.sin(np.linspace(0, 2 * np.pi, 25) * rng.integers(1, 4))
    )
    length_m = rng.choice([0.116, 0.135, 0.168])
    points = revolve(along * length_m, radius[:, None] * dents * 0.033, 25)
    # The lid takes the texture's last tenth, so that its opening can be drawn.
    return _vessel(np.concatenate([along[:-3] * 0.9, [0.91, 0.92, 1]]), points)


def _vessel(texture_rows: Floats, points: Floats) -> Mesh:
    rows, columns = unit_square(*points.shape[:2])
    rows[:] = texture_rows[:, None]
    return surface(points, np.stack([rows, columns], axis=-1))


def carton(rng: Generator) -> Mesh:
    along = np.array([0, 0, 0.01, 0.4, 0.79, 0.8, 0.94, 1])
    thickness = np.array([0, 1, 1, 1, 1, 1, 0.04, 0.03])
    points = revolve(along * rng.uniform(0.13, 0.24), np.sign(thickness), 33)
    square = np.clip(points[..., 1:] * 1.5, -1, 1) * rng.uniform(0.026, 0.04, 2)
    square[..., 1] *= thickness[:, None]
    return _vessel(along, np.dstack([points[..., 0], square]))


def tire(rng: Generator) -> Mesh:
    radius_m = rng.uniform(0.2, 0.29)
    width_m = radius_m * rng.uniform(0.48, 0.62)
    # The section is a rounded box, open towards the hub.
    angle = np.linspace(-2.65, 2.65, 29)
    outwards = np.sign(np.cos(angle)) * np.abs(np.cos(angle)) ** 0.55
    along = np.sign(np.sin(angle)) * np.abs(np.sin(angle)) ** 0.7
    blocks = (np.arange(161) % 4 == 0) * (np.abs(angle[:, None]) < 1.15)
    radius = (0.79 + 0.21 * outwards)[:, None] - 0.025 * blocks
    mesh = surface(revolve(along * width_m / 2, radius * radius_m, 161))
    return mesh.moved(pose(pitch=np.pi / 2 + rng.uniform(-0.08, 0.08)))


def rope(rng: Generator) -> Mesh:
    radius_m = rng.uniform(0.011, 0.016)
    if rng.random() < 0.6:
        share = np.linspace(0, 1, 360)
        angle = share * 2 * np.pi * rng.uniform(1.8, 3.2)
        coil_m = rng.uniform(0.12, 0.17) * (1 + 0.16 * blotches(rng, (1, 360), (1, 9))[0])
        coil_m += rng.uniform(0.05, 0.15) * np.clip(share * 10 - 9, 0, 1) ** 2
        path = np.stack([1.25 * coil_m * np.cos(angle), coil_m * np.sin(angle), share * 0.03], -1)
    else:
        path = _meander(rng, rng.uniform(0.8, 1.1), 360, bend_rad=1.35)
    length_m = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    along, around = unit_square(len(path), 10)
    twist = along * length_m / (radius_m * 3.2) + 3 * around
    strands_m = radius_m * (1 + 0.16 * np.cos(2 * np.pi * twist))
    strands_m[[0, -1]] = 0
    mesh = tube(_along_x(path), strands_m, sides=10)
    return replace(mesh, uv=np.stack([twist.ravel(), along.ravel()], axis=-1))


def chain(rng: Generator) -> Mesh:
    wire_m = rng.uniform(0.0065, 0.009)
    pitch_m = 7.5 * wire_m
    angle = np.linspace(0, 2 * np.pi, 17) + np.pi / 16
    oval = np.stack([np.cos(angle), np.sin(angle), 0 * angle], axis=-1) * 2.6 * wire_m
    oval[:, 0] += np.sign(np.cos(angle)) * 2.15 * wire_m
    link = tube(oval, wire_m, sides=7)
    count = int(rng.uniform(0.65, 0.95) / pitch_m)
    joints = _along_x(_meander(rng, count * pitch_m, count + 1, bend_rad=1.0))
    links = []
    for index, step in enumerate(np.diff(joints, axis=0)):
        roll = (-1) ** index * rng.uniform(0.55, 0.85)
        links.append(link.moved(pose(joints[index] + step / 2, roll, 0, np.arctan2(*step[1::-1]))))
    return merge(links)


def _meander(rng: Generator, length_m: float, count: int, bend_rad: float) -> Floats:
    phase = np.linspace(0, 2 * np.pi * rng.uniform(0.6, 1.4), count) + rng.uniform(0, 2 * np.pi)
    heading = bend_rad * rng.uniform(0.6, 1) * np.sin(phase)
    steps = np.stack([np.cos(heading), np.sin(heading), 0 * heading], axis=-1)
    return np.cumsum(steps, axis=0) * length_m / (count - 1)


def _along_x(path: Floats) -> Floats:
    x, y = np.linalg.eigh(np.cov(path[:, :2].T))[1][:, -1]
    return rotate(pose(yaw=-np.arctan2(y, x)), path)


def bag(rng: Generator) -> Mesh:
    """A carrier bag with two handles, crumpled and partly filled with water."""
    shape = (56, 44)
    along, across = unit_square(*shape)
    keep = np.ones(shape, bool)
    for row, column, half_rows, half_columns in BAG_OPENINGS:
        distance = np.hypot((along - row) / half_rows, (across - column) / half_columns)
        keep &= distance >= 1
        # Points in an opening move to its rim, which would otherwise be a staircase.
        push = 1 / np.clip(distance, 1e-3, 1)
        along, across = row + (along - row) * push, column + (across - column) * push
    side = 2 * across - 1
    belly = np.sqrt(np.abs(np.sin(np.pi * np.minimum(along / 0.8, 1)) * (1 - side**2)))
    folds = creases(rng, shape, (4, 9)) + 0.6 * creases(rng, shape, (11, 14))
    length_m = rng.uniform(0.36, 0.48)
    width_m = length_m * rng.uniform(0.62, 0.75) * (1 - 0.18 * along**2)
    x = along * length_m + 0.012 * blotches(rng, shape, (4, 5))
    y = (across - 0.5) * width_m + 0.012 * blotches(rng, shape, (6, 3))
    z = belly * rng.uniform(0.05, 0.09) + 0.006 * folds + 0.02 * along
    return surface(np.dstack([x, y, z]), np.dstack([along, across]), keep)


def sheet(rng: Generator) -> Mesh:
    """An empty bag or a wrapper, pressed flat to about 2 cm."""
    shape = (24, 18)
    along, across = unit_square(*shape)
    length_m = rng.uniform(0.2, 0.42)
    x = along * length_m + 0.008 * blotches(rng, shape, (3, 4))
    y = across * length_m * rng.uniform(0.55, 0.8) + 0.008 * blotches(rng, shape, (4, 3))
    z = 0.014 * np.sin(np.pi * along) * np.sin(np.pi * across) + 0.002 * creases(rng, shape, (5, 6))
    return surface(np.dstack([x, y, z]))


def stone(rng: Generator) -> Mesh:
    """A rock of the size of a can or a bottle."""
    mesh = rock(rng)
    scale = rng.uniform(0.06, 0.22) / np.ptp(mesh.bounds, axis=0).max()
    return replace(mesh, vertices=mesh.vertices * scale)


def rock(rng: Generator) -> Mesh:
    """A ball cut by random planes and roughened."""
    latitude = np.linspace(0.01, np.pi - 0.01, 36)
    ball = revolve(np.cos(latitude), np.sin(latitude), 56)
    cuts = rng.standard_normal((3, rng.integers(10, 26)))
    cuts /= np.linalg.norm(cuts, axis=0) * rng.uniform(0.6, 0.95, cuts.shape[1])
    radius = 1 / np.maximum((ball @ cuts).max(axis=-1), 0.95)
    for waves, height in ((3, 0.035), (8, 0.014), (18, 0.007)):
        phases = ball @ rng.normal(0, waves, (3, 6)) + rng.uniform(0, 6, 6)
        radius += height * np.sin(phases).sum(axis=-1) / 1.7
    size_m = 0.06 * 3.8 ** rng.random() * np.array([1.2, *rng.uniform((0.75, 0.55), (1.1, 0.9))])
    return surface(ball * radius[..., None] * size_m)


def fish(rng: Generator) -> Mesh:
    """Heads along +x. The texture is its side view, with the nose at the left."""
    along = np.linspace(0, 1, 30) ** 1.4 * 0.8
    depth = rng.uniform(0.13, 0.2)
    half = depth * np.interp(
        along, (0, 0.02, 0.08, 0.18, 0.32, 0.48, 0.64, 0.76, 0.8),
        (0, 0.22, 0.55, 0.85, 1, 0.9, 0.52, 0.22, 0.22),
    )  # fmt: skip
    grids = [revolve(along, half, 17) * (1, 0.42, 1)]
    outwards, across = unit_square(4, 13)
    flat = np.zeros_like(across)
    spread = 2 * across - 1
    tail_x = 0.77 + outwards * (0.12 + 0.11 * np.abs(spread))
    grids.append(np.dstack([tail_x, flat, spread * (0.2 * depth + 0.13 * outwards)]))
    for start, end, height in ((0.24, 0.66, 0.075), (0.54, 0.68, -0.07), (0.28, 0.36, -0.07)):
        root = start + across * (end - start)
        edge = np.sign(height) * 0.9 * np.interp(root, along, half)
        rise = outwards * height * np.interp(across, (0, 0.2, 0.85, 1), (0.1, 1.2, 0.8, 0.3))
        grids.append(np.dstack([root + 0.05 * outwards, flat, edge + rise]))
    length_m, bend = rng.uniform(0.24, 0.42), rng.uniform(-0.12, 0.12)
    return merge(
        [
            surface(
                np.dstack([-x, y + bend * x**2, z]) * length_m, np.dstack([0.5 - z / 0.6, x * 0.99])
            )
            for x, y, z in (np.moveaxis(grid, -1, 0) for grid in grids)
        ]
    )


def quay_block(rng: Generator) -> Mesh:
    """A square of upright wall, whose edges meet those of the next."""
    along, up = unit_square(40, 40)
    face_m = 0.004 * blotches(rng, along.shape, (15, 15)) * np.sin(np.pi * along)
    return surface(np.dstack([along * QUAY_BLOCK_M, face_m, up * QUAY_BLOCK_M]))


def wall(rng: Generator) -> Mesh:
    """A low wall, which may lean."""
    along, up = unit_square(160, 24)
    face_m = 0.004 * blotches(rng, along.shape, (60, 12)) + rng.uniform(0, 0.3) * up
    return surface(np.dstack([along * 8, face_m, up * 1.5]))
