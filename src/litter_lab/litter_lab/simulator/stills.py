"""Pictures of random scenes in widely varied water and light.

`python -m litter_lab.simulator.stills FOLDER` writes those on which camera networks are
calibrated for int8, which are kept in `litter_perception/data/calibration`.
"""

from pathlib import Path

import cv2
import numpy as np
import typer

from litter_lab.simulator.camera import Camera
from litter_lab.simulator.photographer import Photographer
from litter_lab.simulator.poses import pose
from litter_lab.simulator.random_pings import MIXED, random_scene
from litter_lab.simulator.water import Water
from litter_perception.arrays import Pixels
from litter_perception.image_codec import encode_image

WATERS = {
    "coast": Water(),
    "deep": Water(0.1, veil=(0.02, 0.012, 0.004), daylight=(0.02, 0.01, 0), lamp=2.0),
    "ocean": Water(0.05, (0.02, 0.1, 0.45), veil=(0.45, 0.16, 0.01), daylight=(1.5, 0.8, 0.25)),
    "shallows": Water(0, (0.01, 0.01, 0.03), veil=(0.4, 0.4, 0.2), daylight=(1.6, 1.45, 1.35)),
    "lake": Water(0.6, (0.4, 0.05, 0.2), veil=(0.05, 0.24, 0.1), daylight=(0.4, 1, 0.6)),
    "abyss": Water(0.3, (0.02, 0.1, 0.5), (0.06, 0.03, 0.005), (0.1, 0.04, 0), lamp=1.1),
    "harbour": Water(0.9, (0.3, 0.1, 0.08), (0.09, 0.17, 0.18), (0.4, 0.6, 0.6), lamp=0.6),
}
_DISTANCES_M = (0.55, 1.0, 1.8, 0.75)
_CALIBRATION_STILLS = 14


def random_still(seed: int, water: Water, distance_m: float, camera: Camera) -> Pixels:
    """Looks at one of the scene's objects from about this far."""
    rng = np.random.default_rng([seed, *b"still"])
    kinds = [kind for kind in MIXED if kind != "wall"]
    scene = random_scene(rng, kinds, most=int(rng.choice([12, 26, 44])))
    aim = scene.bodies[0].world_tform_body()[:3, 3] + rng.normal(0, 0.05, 3)
    depression = rng.uniform(0.25, 0.6) / min(distance_m, 1)
    viewpoint = pose(aim, 0, depression, rng.uniform(0, 2 * np.pi)) @ pose((-distance_m, 0, 0))
    return Photographer(scene, camera, water, rng).shoot(viewpoint, rng)


def write_calibration_stills(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(_CALIBRATION_STILLS):
        name = list(WATERS)[index % len(WATERS)]
        distance_m = _DISTANCES_M[index % len(_DISTANCES_M)]
        image = random_still(index, WATERS[name], distance_m, Camera(576, 384))
        jpeg = encode_image(image, ".jpg", (cv2.IMWRITE_JPEG_QUALITY, 78))
        (folder / f"{index:02}_{name}.jpg").write_bytes(jpeg)


if __name__ == "__main__":
    typer.run(write_calibration_stills)
