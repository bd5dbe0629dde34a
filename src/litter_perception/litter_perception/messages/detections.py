"""Another node's `vision_msgs/Detection2DArray`."""

import math

from litter_perception.camera.detectors.boxes import Detection, Detections
from litter_perception.errors import InputError
from litter_perception.messages.factory import Message, read_time


def read_detections(message: Message) -> Detections:
    return Detections(read_time(message.header.stamp), tuple(map(_read, message.detections)))


def _read(detection: Message) -> Detection:
    """Takes its likeliest class, and the upright box around a turned one."""
    if not len(detection.results):
        raise InputError("a detection has no results; expected a class_id and a score for each")
    best = max((one.hypothesis for one in detection.results), key=lambda one: one.score)
    box = detection.bbox
    x, y, turn_rad = box.center.position.x, box.center.position.y, box.center.theta
    if not all(map(math.isfinite, (x, y, turn_rad, box.size_x, box.size_y))):
        raise InputError("a detection's box is not finite")
    if 0 < max(x, y, box.size_x, box.size_y) <= 1:
        raise InputError("a detection's box lies between 0 and 1; expected the image's pixels")
    if not 0 <= best.score <= 1 or not best.class_id.strip():
        raise InputError("expected a class_id, and a score from 0 to 1, in each detection")
    cos, sin = abs(math.cos(turn_rad)), abs(math.sin(turn_rad))
    right, down = (
        (cos * box.size_x + sin * box.size_y) / 2,
        (sin * box.size_x + cos * box.size_y) / 2,
    )
    corners_px = x - right, y - down, x + right, y + down
    return Detection(corners_px, best.class_id.strip(), float(best.score))
