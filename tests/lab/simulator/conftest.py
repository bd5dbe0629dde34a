import numpy as np
import pytest

from litter_lab.simulator.meshes import revolve, surface
from litter_lab.simulator.poses import pose
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.seabed import Seabed


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def scene():
    """A level, empty seabed at z = 0."""
    return Scene(Seabed(np.random.default_rng(0), relief_m=0))


@pytest.fixture
def add_ball(scene):
    def add(centre_m, radius_m, kind="rock"):
        latitude = np.linspace(0, np.pi, 40)
        mesh = surface(revolve(np.cos(latitude), np.sin(latitude), 61) * radius_m)
        return scene.add(kind, mesh, pose(centre_m))

    return add
