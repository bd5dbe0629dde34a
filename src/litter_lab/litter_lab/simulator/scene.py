"""The one world that both sensors look at, and how things are put in it."""

import numpy as np
from numpy.random import Generator

from litter_lab.simulator.bodies import Body, Circuit
from litter_lab.simulator.kinds import KINDS
from litter_lab.simulator.meshes import Mesh
from litter_lab.simulator.poses import pose, transform
from litter_lab.simulator.seabed import Seabed
from litter_perception.arrays import Floats

_GAP_M = 0.08


class Scene:
    """A seabed and the bodies on and over it. The world's z points up."""

    def __init__(self, seabed: Seabed) -> None:
        self.seabed = seabed
        self.bodies: list[Body] = []

    def body(self, id: int) -> Body:
        return self.bodies[id - 1]

    def add(
        self, kind: str, mesh: Mesh, world_tform_home: Floats, circuit: Circuit | None = None
    ) -> Body:
        """Puts the centre of the mesh's box at a pose."""
        centred = mesh.moved(pose(-mesh.bounds.mean(axis=0)))
        self.bodies.append(Body(len(self.bodies) + 1, kind, centred, world_tform_home, circuit))
        return self.bodies[-1]

    def drop(
        self, rng: Generator, kind: str, places_m: Floats, yaw_rad: float | None = None
    ) -> Body:
        """Lays a new object at the first of the (x, y) places with room, or else the roomiest."""
        mesh = KINDS[kind].shape(rng)
        length_m, _, height_m = np.ptp(mesh.bounds, axis=0)
        room_m = np.minimum(self._clearance_m(places_m), length_m / 2 + _GAP_M)
        x, y = places_m[np.argmax(room_m)]
        z = self.seabed.height_m(x, y) + height_m * (0.5 - KINDS[kind].buried)
        roll = rng.uniform(0, 2 * np.pi) if kind in ("bottle", "can") else 0
        yaw = rng.uniform(0, 2 * np.pi) if yaw_rad is None else yaw_rad
        return self.add(kind, mesh, pose((x, y, z), roll, 0, yaw))

    def release_fish(self, rng: Generator, place_m: Floats) -> Body:
        """Adds a fish that circles over an (x, y) place."""
        x, y = place_m
        home = pose((x, y, self.seabed.height_m(x, y) + rng.uniform(0.22, 0.4)), yaw=rng.normal())
        circuit = Circuit(
            half_length_m=rng.uniform(0.35, 0.55),
            half_width_m=rng.uniform(0.6, 0.9),
            rate_rad_s=rng.choice([-1, 1]) * rng.uniform(0.25, 0.5),
            phase_rad=rng.uniform(0, 2 * np.pi),
        )
        return self.add("fish", KINDS["fish"].shape(rng), home, circuit)

    def _clearance_m(self, places_m: Floats) -> Floats:
        clearance_m = np.full(len(places_m), np.inf)
        points = np.column_stack([places_m, np.zeros(len(places_m))])
        for body in self.bodies:
            if body.circuit is None:
                points[:, 2] = body.world_tform_home[2, 3]
                local = transform(np.linalg.inv(body.world_tform_home), points)
                outside = np.maximum(np.abs(local) - body.extent_m / 2, 0)
                clearance_m = np.minimum(clearance_m, np.linalg.norm(outside, axis=1))
        return clearance_m
