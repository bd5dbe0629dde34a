"""Triangle meshes, and the few ways in which all shapes are made."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from litter_lab.simulator.poses import rotate, transform
from litter_perception.arrays import Array, Floats, Mask


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats
    normals: Floats
    """Of either sign; a ray takes the side that faces it."""
    uv: Floats
    """Each vertex's row and column in the texture, from 0 to 1."""
    faces: Array

    def moved(self, new_tform_old: Floats) -> Mesh:
        return replace(
            self,
            vertices=transform(new_tform_old, self.vertices),
            normals=rotate(new_tform_old, self.normals),
        )

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner of its box."""
        return np.stack([self.vertices.min(axis=0), self.vertices.max(axis=0)])

    def sample(self, count: int) -> Floats:
        """Random points, as dense on large faces as on small ones."""
        rng, corners = np.random.default_rng(0), self.vertices[self.faces]
        areas = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1)
        chosen = rng.choice(len(corners), count, p=areas / areas.sum())
        return np.einsum("ij,ijk->ik", rng.dirichlet(np.ones(3), count), corners[chosen])


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-30)[..., None]


def unit_square(rows: int, columns: int) -> Floats:
    """Row and column coordinates from 0 to 1, shaped (2, rows, columns)."""
    return np.stack(np.meshgrid(np.linspace(0, 1, rows), np.linspace(0, 1, columns), indexing="ij"))


def surface(points: Floats, uv: Floats | None = None, keep: Mask | None = None) -> Mesh:
    """Joins a grid of points into triangles, leaving out those with no corner in `keep`."""
    rows, columns = points.shape[:2]
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    if keep is not None:
        faces = faces[keep.ravel()[faces].any(axis=1)]
    if uv is None:
        uv = np.moveaxis(unit_square(rows, columns), 0, -1)
    normals = unit(np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1)))
    return Mesh(points.reshape(-1, 3), normals.reshape(-1, 3), uv.reshape(-1, 2), faces)


def revolve(along_m: Floats, radius_m: Floats, sides: int) -> Floats:
    """The points of a profile turned about x. The radius may vary around it, in columns."""
    angle = np.linspace(0, 2 * np.pi, sides)
    radius_m = radius_m.reshape(len(along_m), -1)
    coordinates = along_m[:, None], radius_m * np.cos(angle), radius_m * np.sin(angle)
    return np.stack(np.broadcast_arrays(*coordinates), axis=-1)


def tube(path: Floats, radius_m: ArrayLike, sides: int = 9) -> Mesh:
    """A round section swept along a path that is nowhere vertical."""
    tangent = unit(np.gradient(path, axis=0))
    across = unit(np.cross(tangent, (0, 0, 1)))
    up = np.cross(across, tangent)
    angle = np.linspace(0, 2 * np.pi, sides)[:, None]
    ring = across[:, None] * np.cos(angle) + up[:, None] * np.sin(angle)
    return surface(path[:, None] + ring * np.asarray(radius_m)[..., None])


def merge(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.uv for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]),
    )
