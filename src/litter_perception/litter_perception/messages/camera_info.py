"""`sensor_msgs/CameraInfo` as a camera model, also from the file that drivers publish it from."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
from pydantic import ConfigDict, Field

from litter_perception.arrays import Floats
from litter_perception.errors import InputError, SettingsError
from litter_perception.geometry.lens import Lens
from litter_perception.messages.factory import Message
from litter_perception.settings import Settings

PINHOLE_MODELS = ("", "none", "plumb_bob", "rational_polynomial", "radtan", "brown_conrady")
FISHEYE_MODELS = ("equidistant", "fisheye")
FOCAL_LENGTH_WIDTHS = (0.05, 100)
"""From wider than any fisheye to a view of half a degree."""


def read_camera_info(message: Message, *, rectified: bool = False) -> Lens:
    """The model of the picture as it is sent: after its region and binning."""
    model = _rectified_model(message) if rectified else _lens_model(message)
    roi = message.roi
    if roi.width and roi.height:
        model = model.cropped(roi.x_offset, roi.y_offset, roi.width, roi.height)
    step_x, step_y = max(message.binning_x, 1), max(message.binning_y, 1)
    width, height = max(model.width // step_x, 1), max(model.height // step_y, 1)
    return model.cropped(0, 0, width * step_x, height * step_y).resized(width, height)


class _Matrix(Settings):
    model_config = ConfigDict(extra="ignore")

    data: tuple[float, ...] = ()


class _CalibrationFile(Settings):
    """As `camera_calibration` writes it and `camera_info_manager` reads it."""

    model_config = ConfigDict(extra="ignore")

    image_width: int = Field(gt=0)
    image_height: int = Field(gt=0)
    camera_matrix: _Matrix
    distortion_model: str = "plumb_bob"
    distortion_coefficients: _Matrix
    projection_matrix: _Matrix = _Matrix()


def read_calibration_file(name: str, *, rectified: bool = False) -> Lens:
    """`name` is a path, or a `file://` URL as drivers take it."""
    path = Path(name.removeprefix("file://")).expanduser()
    file = _CalibrationFile.from_yaml(path)
    needed, count = ("projection_matrix", 12) if rectified else ("camera_matrix", 9)
    if len(getattr(file, needed).data) != count:
        raise SettingsError(f"{path}: the data of '{needed}' must be {count} numbers")
    message = SimpleNamespace(
        width=file.image_width,
        height=file.image_height,
        distortion_model=file.distortion_model,
        k=file.camera_matrix.data,
        d=file.distortion_coefficients.data,
        p=file.projection_matrix.data,
    )
    try:
        return _rectified_model(message) if rectified else _lens_model(message)
    except InputError as error:
        raise SettingsError(f"{path}: {error}") from None


def _lens_model(message: Message) -> Lens:
    matrix, distortion = _numbers(message, "k").reshape(3, 3), _numbers(message, "d")
    _check_calibration(message, matrix, distortion)
    name = message.distortion_model.lower()
    fisheye = name in FISHEYE_MODELS
    length = 4 if fisheye else 5 if len(distortion) <= 5 else 8 if len(distortion) <= 8 else 14
    if distortion[length if fisheye or name in PINHOLE_MODELS else 0 :].any():
        raise InputError(
            f"camera_info has {len(distortion)} coefficients of the distortion model '{name}'; "
            "expected plumb_bob, rational_polynomial or equidistant"
        )
    distortion = np.pad(distortion, (0, length))[:length]
    return Lens(message.width, message.height, matrix, distortion, fisheye)


def _rectified_model(message: Message) -> Lens:
    matrix, baseline = np.hsplit(_numbers(message, "p").reshape(3, 4), [3])
    _check_calibration(message, matrix, baseline)
    if baseline.any():
        raise InputError(
            "camera_info is of a stereo pair's second camera, whose rectified picture is not seen "
            "from its frame; use the first camera"
        )
    return Lens(message.width, message.height, matrix)


def _numbers(message: Message, name: str) -> Floats:
    # ROS 1 spells the matrices in capitals.
    return np.array(getattr(message, name if hasattr(message, name) else name.upper()), float)


def _check_calibration(message: Message, matrix: Floats, others: Floats) -> None:
    fx, fy = matrix.diagonal()[:2]
    shortest, longest = (share * message.width for share in FOCAL_LENGTH_WIDTHS)
    finite = np.isfinite(matrix).all() and np.isfinite(others).all()
    if not (finite and message.height and shortest < min(fx, fy) and max(fx, fy) < longest):
        raise InputError(
            f"camera_info holds no calibration (size {message.width}x{message.height}, "
            f"fx {fx:g}, fy {fy:g}); calibrate the camera"
        )
