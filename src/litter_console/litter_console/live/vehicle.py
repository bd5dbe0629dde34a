"""Where the vehicle is, for the map."""

import math

from litter_perception.fusion.stage import Fusion
from litter_perception.geometry.transforms import TransformError
from litter_perception.node_settings import FusionNodeSettings
from litter_perception.settings import OFF
from litter_perception.wiring import FusionInputs


class VehiclePose:
    """Reads TF and a pose as the fusion node does, through a `Fusion` that sees nothing."""

    def __init__(self, settings: FusionNodeSettings) -> None:
        # The calibration file may be only on the vehicle.
        settings = settings.model_copy(update={"camera_calibration": OFF})
        self._vehicle_frame, self._fusion = settings.vehicle_frame, Fusion(settings)
        self.feed = FusionInputs(self._fusion, settings).feed
        topics = {"pose": settings.pose_topic}
        if settings.tf_topic != OFF:
            topics |= {"tf": settings.tf_topic, "tf_static": f"{settings.tf_topic}_static"}
        self.topics = {role: topic for role, topic in topics.items() if topic != OFF}
        """What to `feed` it, by role."""

    def in_frame(self, frame_id: str) -> tuple[float, float, float] | None:
        """X, Y and heading, rounded so that a vehicle at rest sends nothing new."""
        try:
            pose = self._fusion.transforms.lookup(frame_id, self._vehicle_frame, None)
        except TransformError:
            return None
        heading_rad = math.atan2(pose[1, 0], pose[0, 0])
        return round(pose[0, 3], 2), round(pose[1, 3], 2), round(heading_rad, 2)
