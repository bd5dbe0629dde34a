"""What the benchmarks run on: real test splits where they are given, and simulated scenes."""

from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from litter_lab.datasets.load import load_dataset
from litter_lab.recordings.images import read_grey_image
from litter_lab.simulator.camera import Camera
from litter_lab.simulator.kinds import DIVE_LITTER
from litter_lab.simulator.photographer import Photographer
from litter_lab.simulator.poses import pose
from litter_lab.simulator.random_pings import random_pings
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.seabed import Seabed
from litter_lab.simulator.sonar import Sonar
from litter_lab.simulator.water import Water
from litter_perception.frame import Frame
from litter_perception.geometry.sonar import PolarGrid, SonarGeometry
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.tiling import model_view

SEED = 7000
"""Nothing was trained or tuned on the scenes from this seed on."""
RENDERED_WIDTH = 1280
SIMULATED_INPUTS = 6


def simulated_frames(width: int, height: int, objects: int) -> list[Frame]:
    """Larger frames than 720p are enlarged, since only their size matters."""
    rng = np.random.default_rng(SEED + objects)
    scene = Scene(Seabed(rng))
    for kind in rng.choice(DIVE_LITTER, objects):
        scene.drop(rng, str(kind), rng.uniform(-1.3, 1.3, (20, 2)))
    shrink = min(1.0, RENDERED_WIDTH / width)
    camera = Camera(round(width * shrink), round(height * shrink))
    photographer = Photographer(scene, camera, Water(), rng)
    viewpoints = [
        pose(pitch=0.7, yaw=heading) @ pose((-2.4, 0, 0)) for heading in range(SIMULATED_INPUTS)
    ]
    return [Frame(cv2.resize(photographer.shoot(one, rng), (width, height))) for one in viewpoints]


def simulated_pings(beams: int, samples: int, fan_deg: float) -> list[Ping]:
    sonar = Sonar(beams=beams, fan_deg=fan_deg)
    ranges_m = np.linspace(sonar.ranges_m[0], sonar.ranges_m[-1], samples)
    grid = PolarGrid(ranges_m, sonar.bearings_rad)
    geometry = SonarGeometry.polar(grid, "x_forward", sonar.aperture_rad)
    pings = islice(random_pings(SEED, sonar=sonar), 2 * SIMULATED_INPUTS)
    return [Ping(cv2.resize(ping.echoes, (beams, samples)), geometry) for ping in pings]


def still_frames(data: Path | None) -> tuple[str, list[Frame]]:
    """Shuffled, so that a slow baseline's few calls are a fair sample."""
    if data is None:
        return "simulated 480x270", simulated_frames(480, 270, 5)
    samples = load_dataset(data / "trashcan", "test").samples
    order = np.random.default_rng(SEED).permutation(len(samples))
    return "TrashCan test", [Frame(samples[index].image()) for index in order]


def fan_pictures(data: Path | None) -> tuple[str, list[Ping]]:
    if data is None:
        pings = simulated_pings(128, 512, 30)
        return "simulated 320x480 fans", [Ping(model_view(ping)[0]) for ping in pings]
    samples = load_dataset(data / "fls", "paper_split/test").samples
    return "fls test", [Ping(read_grey_image(sample.path)) for sample in samples]
