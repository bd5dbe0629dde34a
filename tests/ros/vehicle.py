"""Publishes what a vehicle and both segmenters would, for the fusion node."""

import numpy as np

from litter_perception import wiring
from litter_perception.geometry.transforms import Transform
from litter_perception.messages.segmentation import write_segmentation
from litter_perception.messages.transforms import read_xyz, write_transforms
from litter_ros.factory import make
from litter_ros.outputs import LATCHED
from perception.fusion import tank
from perception.fusion.tank import same
from ros.live import wait_for

TOPICS = {
    "tf": "/tf",
    "camera_info": "/camera/camera_info",
    "sonar/segmentation": "/litter/sonar/segmentation",
    "camera/segmentation": "/litter/camera/segmentation",
}
HERE_M = (0, 0, 1)


class Vehicle:
    """Hovers over the balls. Its stamps are years from the wall clock, as an old bag's are."""

    def __init__(self, probe, balls, *, mounted=True):
        self.balls, self.time_s = balls, 0.0
        # Each of these edits what a source sends, or is None if it sends nothing.
        self.odometry = self.camera_info = self.camera = self.sonar = same
        self._out = {name: probe.publisher(TOPICS[name], wiring.INPUTS[name]) for name in TOPICS}
        if mounted:
            static = probe.publisher("/tf_static", wiring.INPUTS["tf"], LATCHED)
            static.publish(write_transforms(make, tank.mountings()))

    def step(self):
        self.time_s += 0.25
        stamp_ns = tank.stamp_ns(self.time_s)
        if self.odometry:
            pose = self.odometry(Transform("odom", "base_link", HERE_M, (0, 0, 0, 1), stamp_ns))
            self._out["tf"].publish(write_transforms(make, [pose]))
        if self.camera_info:
            model = self.camera_info(tank.CAMERA)
            size = {"width": model.width, "height": model.height}
            info = make(wiring.INPUTS["camera_info"], k=model.matrix.ravel(), **size)
            self._out["camera_info"].publish(info)
        for name, see in ("sonar", tank.ping), ("camera", tank.frame):
            if edit := getattr(self, name):
                result = edit(see(self.balls, HERE_M, self.time_s))
                self._out[f"{name}/segmentation"].publish(write_segmentation(make, result))


def await_targets(lists, vehicle, balls, origin_m=(0, 0, 0)):
    """The first list that has a grasp or a hazard for each of the balls, and no other target."""

    def complete():
        targets = lists[-1].targets if lists else []
        settled = all(one.grasp_valid or one.handling == "hazard" for one in targets)
        return len(targets) == len(balls) and settled and lists[-1]

    found = wait_for(complete, "the targets", vehicle.step)
    places = sorted((read_xyz(target.position) + origin_m).tolist() for target in found.targets)
    np.testing.assert_allclose(places, sorted(ball.position_m for ball in balls), atol=0.06)
    return found
