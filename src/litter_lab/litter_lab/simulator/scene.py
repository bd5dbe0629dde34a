"""The one world that both sensors look at, and how things are put in it."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from litter_lab.simulator.bodies import Body
from litter_lab.simulator.kinds import KINDS
from litter_lab.simulator.meshes import Mesh, unit
from litter_lab.simulator.motions import Circuit, Motion, Sway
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
        self, kind: str, mesh: Mesh, world_tform_home: Floats, motion: Motion | None = None
    ) -> Body:
        """Puts the centre of the mesh's box at a pose."""
        centred = mesh.moved(pose(-mesh.bounds.mean(axis=0)))
        self.bodies.append(Body(len(self.bodies) + 1, kind, centred, world_tform_home, motion))
        return self.bodies[-1]

    def drop(
        self,
        rng: Generator,
        kind: str,
        places_m: Floats,
        yaw_rad: float | None = None,
        buried: float | None = None,
        gap_m: float = _GAP_M,
    ) -> Body:
        """Lays a new object at the first of the (x, y) places with room, or else the roomiest."""
        mesh = KINDS[kind].shape(rng)
        mesh = mesh.moved(pose(-mesh.bounds.mean(axis=0)))
        length_m, _, height_m = np.ptp(mesh.bounds, axis=0)
        room_m = np.minimum(self._clearance_m(places_m), length_m / 2 + gap_m)
        x, y = places_m[np.argmax(room_m)]
        roll = rng.uniform(0, 2 * np.pi) if kind in ("bottle", "can") else 0
        yaw = rng.uniform(0, 2 * np.pi) if yaw_rad is None else yaw_rad
        up = self.seabed.normal(x, y, length_m)
        ground = pose((x, y, self.seabed.height_m(x, y)), -np.arcsin(up[1]), np.arctan2(*up[::2]))
        lift_m = height_m * (0.5 - (buried or KINDS[kind].buried))
        world_tform_body = ground @ pose((0, 0, lift_m), roll, 0, yaw)
        if KINDS[kind].limp and self.seabed.terrain:
            under_m = transform(ground @ pose(yaw=yaw), mesh.vertices * (1, 1, 0))
            rise_m = self.seabed.height_m(under_m[:, 0], under_m[:, 1]) - under_m[:, 2]
            mesh = replace(mesh, vertices=mesh.vertices + np.outer(rise_m, (0, 0, 1)))
        return self.add(kind, mesh, world_tform_body @ pose(mesh.bounds.mean(axis=0)))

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

    def hover_fish(self, rng: Generator, place_m: Floats) -> Body:
        """Adds a fish that holds its place, to within 1 to 6 cm."""
        x, y = place_m
        z = self.seabed.height_m(x, y) + rng.uniform(0.1, 0.35)
        reach_m = unit(rng.normal(0, (1, 1, 0.3))) * rng.uniform(0.01, 0.06)
        sway = Sway(reach_m, rng.uniform(5, 12), rng.uniform(0, 2 * np.pi))
        home = pose((x, y, z), yaw=rng.uniform(0, 2 * np.pi))
        return self.add("fish", KINDS["fish"].shape(rng), home, sway)

    def _clearance_m(self, places_m: Floats) -> Floats:
        clearance_m = np.full(len(places_m), np.inf)
        points = np.column_stack([places_m, np.zeros(len(places_m))])
        for body in self.bodies:
            if body.kind != "fish":
                points[:, 2] = body.world_tform_home[2, 3]
                local = transform(np.linalg.inv(body.world_tform_home), points)
                outside = np.maximum(np.abs(local) - body.extent_m / 2, 0)
                clearance_m = np.minimum(clearance_m, np.linalg.norm(outside, axis=1))
        return clearance_m
