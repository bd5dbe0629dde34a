"""Resampling of 8-bit pictures, by OpenCV on the host or by PyTorch where the picture is."""

import cv2
import numpy as np

from litter_perception.inference.device_arrays import DeviceArray


def halved(image: DeviceArray) -> DeviceArray:
    if isinstance(image, np.ndarray):
        return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    from torch.nn import functional

    return to_bytes(functional.avg_pool2d(to_planes(image), 2))[0]


def transposed(image: DeviceArray) -> DeviceArray:
    return cv2.transpose(image) if isinstance(image, np.ndarray) else image.swapaxes(0, 1)


def resized_rgb(image_bgr: DeviceArray, width: int, height: int, *, average: bool) -> DeviceArray:
    """Interpolates, or with `average` takes in all the pixels that a new one covers."""
    if isinstance(image_bgr, np.ndarray):
        method = cv2.INTER_AREA if average else cv2.INTER_LINEAR
        resized = cv2.resize(image_bgr, (width, height), interpolation=method)
        return cv2.cvtColor(resized, cv2.COLOR_BGR2RGB)
    from torch.nn import functional

    planes = functional.interpolate(
        to_planes(image_bgr), (height, width), mode="bilinear", antialias=average
    )
    return to_bytes(planes)[0].flip(2)


def to_planes(image: DeviceArray) -> DeviceArray:
    """A tensor of rows x columns x channels as PyTorch resamples it."""
    return image[None].permute(0, 3, 1, 2).float()


def to_bytes(planes: DeviceArray) -> DeviceArray:
    return (planes + 0.5).byte().permute(0, 2, 3, 1)
