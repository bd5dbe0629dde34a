"""One object in the scene: its mesh, where it is, and where rays meet it."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from litter_lab.simulator.kinds import NOT_LITTER
from litter_lab.simulator.meshes import Mesh, unit
from litter_lab.simulator.motions import Motion
from litter_perception.arrays import Array, Floats
from litter_perception.errors import SettingsError

try:
    from embreex.mesh_construction import TriangleMesh
    from embreex.rtcore_scene import EmbreeScene
except ImportError as error:  # It is no dependency on aarch64.
    raise SettingsError(
        f"the simulator needs embreex ({error}); install it, or simulate on an x86-64 machine"
    ) from None

_SURFACE_POINTS = 8000
_BOX_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


@dataclass(frozen=True, eq=False)
class Hits:
    """The rays that met a body, and where."""

    rays: Array
    """Indices into the rays that were cast."""
    range_m: Floats
    faces: Array
    barycentric: Floats

    def where(self, keep: Array) -> Hits:
        return Hits(self.rays[keep], self.range_m[keep], self.faces[keep], self.barycentric[keep])


@dataclass(frozen=True, eq=False)
class Body:
    """Each body has its own ray-casting tree, in its own frame, so moving it costs nothing."""

    id: int
    """From 1; 0 stands for the seabed and the water."""
    kind: str
    mesh: Mesh
    """Centred on its box, with its length along x."""
    world_tform_home: Floats
    motion: Motion | None = None

    @property
    def is_litter(self) -> bool:
        return self.kind not in NOT_LITTER

    @cached_property
    def extent_m(self) -> Floats:
        low, high = self.mesh.bounds
        return high - low

    @cached_property
    def radius_m(self) -> float:
        return float(np.linalg.norm(self.extent_m)) / 2

    @cached_property
    def corners(self) -> Floats:
        return _BOX_CORNERS * self.extent_m

    @cached_property
    def surface_m(self) -> Floats:
        """Points spread evenly over the material, in the body's frame."""
        return self.mesh.sample(_SURFACE_POINTS)

    def world_tform_body(self, time_s: float = 0) -> Floats:
        if self.motion is None:
            return self.world_tform_home
        return self.world_tform_home @ self.motion.home_tform_body(time_s)

    def cast(self, origins: Floats, directions: Floats) -> Hits:
        """Casts unit rays, given in the body's frame; one origin or direction may serve all."""
        origins, directions = (
            np.ascontiguousarray(rays, np.float32)
            for rays in np.broadcast_arrays(origins.astype(np.float32), directions)
        )
        found = self._tree.run(origins, directions, output=1)
        rays = np.flatnonzero(found["geomID"] >= 0)
        u, v = found["u"][rays], found["v"][rays]
        weights = np.stack([1 - u - v, u, v], axis=-1)
        return Hits(rays, found["tfar"][rays], found["primID"][rays], weights)

    def surface_at(self, hits: Hits) -> tuple[Floats, Floats]:
        """Unit normals in the body's frame, and texture coordinates."""
        values = (hits.barycentric[:, None] @ self._corner_values.take(hits.faces, axis=0))[:, 0]
        return unit(values[:, :3]), values[:, 3:]

    @cached_property
    def _corner_values(self) -> Floats:
        return np.hstack([self.mesh.normals, self.mesh.uv]).astype(np.float32)[self.mesh.faces]

    @cached_property
    def _tree(self) -> EmbreeScene:
        tree = EmbreeScene()
        TriangleMesh(tree, self.mesh.vertices.astype(np.float32), self.mesh.faces.astype(np.int32))
        return tree
