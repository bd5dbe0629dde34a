"""Which message goes into fusion, and which come out. The live node and replay both go by this."""

from collections.abc import Callable

from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import TargetList
from litter_perception.geometry.altitude import Altitude
from litter_perception.messages.camera_info import read_camera_info
from litter_perception.messages.factory import Message, MessageFactory, read_time
from litter_perception.messages.segmentation import SEGMENTATION_TYPE, read_segmentation
from litter_perception.messages.targets import write_detections_3d, write_markers, write_targets
from litter_perception.messages.transforms import read_transforms

INPUTS = {
    "tf": "tf2_msgs/msg/TFMessage",
    "tf_static": "tf2_msgs/msg/TFMessage",
    "camera_info": "sensor_msgs/msg/CameraInfo",
    "altitude": "sensor_msgs/msg/Range",
    "camera/segmentation": SEGMENTATION_TYPE,
    "sonar/segmentation": SEGMENTATION_TYPE,
}


def feed(fusion: Fusion, name: str, message: Message) -> None:
    """Gives fusion a message of one of `INPUTS`."""
    match name:
        case "tf" | "tf_static":
            fusion.add_transforms(read_transforms(message), static=name == "tf_static")
        case "camera_info":
            rectified = fusion.settings.camera_rectified
            fusion.add_camera_info(read_camera_info(message, rectified=rectified))
        case "altitude":
            # Out of bounds means no bottom lock (REP 117). Some drivers leave the bounds at zero.
            if message.min_range < message.range < (message.max_range or float("inf")):
                stamp_ns = read_time(message.header.stamp)
                fusion.add_altitude(Altitude(message.range, stamp_ns, message.header.frame_id))
        case "camera/segmentation":
            fusion.add_camera(read_segmentation(message))
        case "sonar/segmentation":
            fusion.add_sonar(read_segmentation(message))
        case _:
            raise ValueError(f"expected one of {list(INPUTS)}, got '{name}'")


TARGET_OUTPUTS: dict[str, tuple[str, Callable[[MessageFactory, TargetList], Message]]] = {
    "targets": ("litter_msgs/msg/TargetArray", write_targets),
    "detections_3d": ("vision_msgs/msg/Detection3DArray", write_detections_3d),
    "markers": ("visualization_msgs/msg/MarkerArray", write_markers),
}
"""The type and the writer of each topic that is made from `Fusion.targets`."""
