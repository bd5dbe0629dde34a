"""`sensor_msgs/CameraInfo`, both ways."""

import numpy as np

from litter_perception.errors import InputError
from litter_perception.fusion.camera_model import CameraModel
from litter_perception.messages.factory import Message, MessageFactory

PINHOLE_MODELS = ("", "none", "plumb_bob", "rational_polynomial", "radtan", "brown_conrady")
FISHEYE_MODELS = ("equidistant", "fisheye")


def read_camera_info(message: Message) -> CameraModel:
    """The model of the unrectified picture as it is sent: after its region and binning."""
    # ROS 1 spells the matrices in capitals.
    k, d = (message.k, message.d) if hasattr(message, "k") else (message.K, message.D)
    matrix, distortion = np.array(k, dtype=float).reshape(3, 3), np.array(d, dtype=float)
    finite = np.isfinite(matrix).all() and np.isfinite(distortion).all()
    if not finite or min(matrix[0, 0], matrix[1, 1], message.width, message.height) <= 0:
        raise InputError(
            f"camera_info holds no calibration (size {message.width}x{message.height}, "
            f"fx {matrix[0, 0]:g}, fy {matrix[1, 1]:g}); calibrate the camera"
        )
    name = message.distortion_model.lower()
    fisheye = name in FISHEYE_MODELS
    length = 4 if fisheye else 5 if len(distortion) <= 5 else 8 if len(distortion) <= 8 else 14
    if distortion[length if fisheye or name in PINHOLE_MODELS else 0 :].any():
        raise InputError(
            f"camera_info has {len(distortion)} coefficients of the distortion model '{name}'; "
            "expected plumb_bob, rational_polynomial or equidistant"
        )
    distortion = np.pad(distortion, (0, length))[:length]
    model = CameraModel(message.width, message.height, matrix, distortion, fisheye)
    roi = message.roi
    if roi.width and roi.height:
        model = model.cropped(roi.x_offset, roi.y_offset, roi.width, roi.height)
    step_x, step_y = max(message.binning_x, 1), max(message.binning_y, 1)
    width, height = max(model.width // step_x, 1), max(model.height // step_y, 1)
    return model.cropped(0, 0, width * step_x, height * step_y).resized(width, height)


def write_camera_info(make: MessageFactory, model: CameraModel, header: Message) -> Message:
    pinhole = "plumb_bob" if len(model.distortion) <= 5 else "rational_polynomial"
    return make(
        "sensor_msgs/msg/CameraInfo",
        header=header,
        width=model.width,
        height=model.height,
        distortion_model="equidistant" if model.fisheye else pinhole,
        d=model.distortion.astype(float),
        k=model.matrix.astype(float).ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([model.matrix, np.zeros(3)]).ravel(),
    )
