"""Lays a world's litter, rocks and fish along the vehicle's route."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from litter_lab.simulator.bodies import Body
from litter_lab.simulator.kinds import KINDS
from litter_lab.simulator.motions import Sway
from litter_lab.simulator.poses import pose
from litter_lab.simulator.routes import Route
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.shapes import QUAY_BLOCK_M
from litter_lab.simulator.worlds import World
from litter_perception.arrays import Floats

ROCK_SPACING_M = 0.75
FISH_SPACING_M = 3.2
QUAY_Y_M = 2.45
"""Where its face stands."""
_NEIGHBOUR_GAP_M = 0.03
_CAN_BE_BURIED = ("bottle", "can", "tire")
_CAN_HANG = ("bottle", "can", "bag")
_NEIGHBOURS = ("bottle", "can", "standing bottle")


@dataclass(frozen=True)
class Layout:
    """Litter lies in a strip as wide as the sonar's fan, and the rest in wider ones."""

    scene: Scene
    world: World
    route: Route
    surge: Sway | None
    rng: Generator

    def lay(self, litter: bool) -> None:
        scene, world, rng = self.scene, self.world, self.rng
        if self._at_quay:
            self._build_quay()
        kinds: list[str] = []
        for places_m in self._stations(world.litter_spacing_m, 0.55) if litter else []:
            # Dealt like cards, so that even a short dive meets every kind.
            kinds = kinds or rng.permutation(world.litter).tolist()
            self._lay_litter(kinds.pop(), places_m)
        for places_m in self._stations(ROCK_SPACING_M, 1.1):
            scene.drop(rng, "rock", places_m)
        for places_m in self._stations(FISH_SPACING_M, 0.4):
            # A circuit is up to 0.9 m in radius, and must clear the quay.
            scene.release_fish(rng, np.minimum(places_m[0], (np.inf, QUAY_Y_M - 1.1)))
        for places_m in self._stations(1 / world.stones_per_m, 1.0) if world.stones_per_m else []:
            scene.drop(rng, "stone", places_m)
        if world.hovering_fish_per_m:
            for places_m in self._stations(1 / world.hovering_fish_per_m, 0.55):
                scene.hover_fish(rng, places_m[0])

    @property
    def _at_quay(self) -> bool:
        return self.world.route == "along a quay"

    def _stations(self, spacing_m: float, half_width_m: float) -> list[Floats]:
        """Places to choose from, at even steps from the first look ahead to the last."""
        first_m, beyond_m = (1.0, 0.3) if self._at_quay else (2.3, 1.5)
        last_m = max(self.route.length_m + beyond_m, first_m)
        steps_m = np.linspace(first_m, last_m, int((last_m - first_m) / spacing_m) + 2)
        xs = steps_m[:, None] + self.rng.uniform(-0.25, 0.25, (len(steps_m), 30))
        offsets_m = self.rng.uniform(-1, 1, xs.shape) * half_width_m
        if self._at_quay:
            return list(np.dstack([xs, QUAY_Y_M - 0.25 - np.abs(offsets_m)]))
        return list(np.dstack([xs, self.route.y_m(xs) + offsets_m]))

    def _build_quay(self) -> None:
        for x in np.arange(-2, self.route.length_m + 7, QUAY_BLOCK_M):
            block = KINDS["quay"].shape(self.rng)
            self.scene.add("quay", block, pose((x, QUAY_Y_M, QUAY_BLOCK_M / 2 - 0.1)))

    def _lay_litter(self, kind: str, places_m: Floats) -> None:
        scene, world, rng = self.scene, self.world, self.rng
        if self._at_quay and kind in _CAN_HANG and rng.random() < 0.6:
            self._hang(kind, places_m[0, 0])
            return
        if self._at_quay:
            # As near to the foot as there is room for.
            places_m = np.column_stack([places_m[:, 0], QUAY_Y_M - np.linspace(0.1, 0.9, 30)])
        body = scene.drop(rng, kind, places_m, buried=self._burial(kind))
        if self.surge and kind == "bag" and rng.random() < 0.7:
            reach_m = self.surge.reach_m * rng.uniform(0.25, 0.75) @ body.world_tform_home[:3, :3]
            scene.bodies[-1] = replace(body, motion=replace(self.surge, reach_m=reach_m))
        for _ in range(rng.integers(world.neighbours + 1) if world.neighbours else 0):
            self._lay_neighbour(body)

    def _lay_neighbour(self, body: Body) -> None:
        """Half of them are of the same kind, which is the hardest to tell apart."""
        alike = body.kind in _NEIGHBOURS and self.rng.random() < 0.5
        kind = body.kind if alike else str(self.rng.choice(_NEIGHBOURS))
        angle = self.rng.uniform(0, 2 * np.pi, 60)
        offsets_m = np.linspace(0.1, 0.7, 60) * (np.cos(angle), np.sin(angle))
        places_m = body.world_tform_home[:2, 3] + offsets_m.T
        self.scene.drop(self.rng, kind, places_m, buried=self._burial(kind), gap_m=_NEIGHBOUR_GAP_M)

    def _burial(self, kind: str) -> float | None:
        share = self.world.half_buried
        if share and kind in _CAN_BE_BURIED and self.rng.random() < share:
            return self.rng.uniform(0.35, 0.55)
        return None

    def _hang(self, kind: str, x_m: float) -> None:
        """Flat against the quay, as if caught on its growth."""
        mesh = KINDS[kind].shape(self.rng)
        thickness_m = np.ptp(mesh.bounds, axis=0)[2]
        centre_m = x_m, QUAY_Y_M - thickness_m / 2 - 0.005, self.rng.uniform(0.28, 0.45)
        spin = pose(yaw=self.rng.uniform(0, 2 * np.pi))
        self.scene.add(kind, mesh, pose(centre_m, roll=np.pi / 2) @ spin)
