"""Keeps labelled frames on the training device, and draws augmented views of them there."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import log, radians

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from litter_lab.datasets.clean import CleanSample
from litter_lab.datasets.dataset import Sample
from litter_lab.training.camera.recipes import Augmentation
from litter_lab.training.enhancer.water import submerge, uniform
from litter_lab.transplant.batch import Transplant
from litter_perception.arrays import Array, Pixels
from litter_perception.camera.networks.pixels import network_input
from litter_perception.camera.trained.patch_model import landscape
from litter_perception.errors import InputError
from litter_perception.limits import MAX_INSTANCES
from litter_perception.segmentation import Box, Segmentation

ONLY_CLEAN = -1
"""The class of a pixel that is no litter, but may be background, an animal or the vehicle."""
UNJUDGED = -2
"""The class of a pixel of which nothing is known. The loss passes over it."""
FOCI = 8
MAX_STORED_BYTES = 16 * 2**30


@dataclass(frozen=True)
class Views:
    images: Tensor
    """(batch, height, width, 3) in uint8 RGB."""
    objects: Tensor
    """(batch, rows, columns): each pixel's object, counted from 1."""
    object_classes: Tensor
    """(batch, 256): the class of each object, and first that of the pixels in none."""

    @property
    def classes(self) -> Tensor:
        return self.object_classes.gather(1, self.objects.flatten(1)).view_as(self.objects)


class FrameStore:
    """Every frame is turned to landscape and squashed to one size; its aspect is remembered."""

    def __init__(self, samples: Sequence[Sample], width: int, height: int, device: str) -> None:
        if 4 * width * height * len(samples) > MAX_STORED_BYTES:
            raise InputError(
                f"{len(samples):,} frames are too many to keep in memory; "
                f"the limit at this size is {MAX_STORED_BYTES // (4 * width * height):,}"
            )
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            frames = list(pool.map(lambda sample: _stored(sample, width, height), samples))
        self._images, self._objects, self._classes, self._foci, self._aspects = (
            torch.from_numpy(np.stack(column)).to(device) for column in zip(*frames, strict=True)
        )
        self.device = device

    def __len__(self) -> int:
        return len(self._images)

    def draw(self, count: int) -> Tensor:
        return torch.randint(len(self), (count,), device=self.device)

    def views(
        self,
        frames: Tensor,
        size: tuple[int, int],
        augmentation: Augmentation,
        *,
        label_stride: int = 1,
        keep_aspect: bool = False,
    ) -> Views:
        """A view spans its frame at zoom 1: squashed, or with `keep_aspect` padded with black."""
        width, height = size
        frame_tform_view = self._random_warps(frames, width / height, augmentation, keep_aspect)

        def warp(pictures: Tensor, stride: int, mode: str) -> Tensor:
            shape = [len(frames), 1, height // stride, width // stride]
            grid = functional.affine_grid(frame_tform_view, shape, align_corners=False)
            padding = "zeros" if keep_aspect else "reflection"
            return functional.grid_sample(pictures.float(), grid, mode, padding, False)

        images = warp(self._images[frames].permute(0, 3, 1, 2), 1, "bilinear") / 255
        images = _relight(_blur(images, augmentation.blur_px).permute(0, 2, 3, 1), augmentation)
        objects = warp(self._objects[frames, None], label_stride, "nearest")[:, 0]
        return Views((images * 255).round().byte(), objects.long(), self._classes[frames])

    def _random_warps(
        self, frames: Tensor, view_aspect: float, augmentation: Augmentation, keep_aspect: bool
    ) -> Tensor:
        def between(low: float, high: float, columns: int = 1) -> Tensor:
            return low + (high - low) * torch.rand(len(frames), columns, device=self.device)

        zoom = between(log(augmentation.min_zoom), log(augmentation.max_zoom)).exp()
        span = between(-augmentation.stretch, augmentation.stretch, 2).exp() / zoom
        if keep_aspect:
            wider = self._aspects[frames, None] / view_aspect
            span = span * torch.cat([1 / wider, wider], dim=1).clamp(min=1)
        angle = between(-1, 1) * radians(augmentation.rotation_deg)
        angle = angle * (between(0, 1) < augmentation.rotated_share)
        cos, sin, mirror = angle.cos(), angle.sin(), between(-1, 1).sign()
        rotation = [cos * mirror, -sin / view_aspect, sin * view_aspect * mirror, cos]
        linear = span[:, :, None] * torch.cat(rotation, dim=1).view(-1, 2, 2)
        # The focus goes anywhere in the middle of the view, so the crop always shows it.
        focus = self._foci[frames, torch.randint_like(frames, FOCI)]
        focus = torch.where(between(0, 1) < augmentation.focused_share, focus, between(-1, 1, 2))
        middle = focus + (linear @ between(-0.7, 0.7, 2)[:, :, None])[:, :, 0]
        slack = (1 - span).abs()
        return torch.cat([linear, middle.clamp(-slack, slack)[:, :, None]], dim=2)


def read_checked(sample: Sample) -> tuple[Pixels, Segmentation]:
    image, truth = sample.image(), sample.truth()
    if image.shape[:2] != (truth.height, truth.width):
        raise InputError(
            f"{sample.path} is {image.shape[1]}x{image.shape[0]}, "
            f"but its labels are {truth.width}x{truth.height}"
        )
    return image, truth


def _stored(sample: Sample, width: int, height: int) -> tuple[Array, ...]:
    image, truth = read_checked(sample)
    # Small objects are painted last, so that a can in the vehicle's gripper stays a can.
    instances = sorted(truth.instances, key=lambda one: -one.region.area)[:MAX_INSTANCES]
    objects = np.zeros((truth.height, truth.width), np.uint8)
    classes = np.zeros(MAX_INSTANCES + 1, np.int64)
    beneath = sample.background if isinstance(sample, Transplant) else sample
    classes[0] = ONLY_CLEAN if isinstance(beneath, CleanSample) else 0
    for number, instance in enumerate(instances, start=1):
        objects[instance.region.box.slices][instance.region.mask] = number
        classes[number] = instance.class_index
    boxes = np.array(
        [one.region.box for one in instances] or [Box(0, 0, truth.width, truth.height)]
    )
    foci = (2 * boxes[:, :2] + boxes[:, 2:]) / (truth.width, truth.height) - 1
    foci = foci[np.arange(FOCI) * len(foci) // FOCI]
    return (
        network_input(landscape(image), width, height)[0],
        cv2.resize(landscape(objects), (width, height), interpolation=cv2.INTER_NEAREST_EXACT),
        classes,
        (foci[:, ::-1] if truth.height > truth.width else foci).astype(np.float32),
        np.array(max(objects.shape) / min(objects.shape), np.float32),
    )


def _blur(images: Tensor, max_sigma_px: float) -> Tensor:
    """A Gaussian of its own for each picture; most are slight."""
    sigma = 0.1 + max_sigma_px * torch.rand(len(images), 1, device=images.device) ** 3
    taps = (-0.5 * (torch.arange(-3, 4, device=images.device) / sigma) ** 2).softmax(1)
    blurred = functional.pad(images, (3, 3, 3, 3), "replicate")
    for axis in (2, 3):
        shifted = [blurred.narrow(axis, start, images.shape[axis]) for start in range(7)]
        blurred = sum(one * tap.view(-1, 1, 1, 1) for one, tap in zip(shifted, taps.T, strict=True))
    return blurred


def _relight(images: Tensor, augmentation: Augmentation) -> Tensor:
    """Water, exposure, colour, contrast and noise, on RGB from 0 to 1 with the channels last."""
    if augmentation.submerged_share:
        red, green, _ = images.mean((1, 2), keepdim=True).split(1, dim=3)
        chosen = (red > 0.9 * green) & (uniform(images, 0, 1) < augmentation.submerged_share)
        images = torch.where(chosen, submerge(images.clamp(0, 1).flip(3))[0].flip(3), images)
    gain = uniform(images, -1, 1) * augmentation.exposure
    images = images * (gain + uniform(images, -1, 1, 3) * augmentation.colour).exp()
    mean = images.mean((1, 2), keepdim=True)
    images = mean + (images - mean) * (uniform(images, -1, 1) * augmentation.contrast).exp()
    noise = augmentation.noise * uniform(images, 0, 1) ** 2 * torch.randn_like(images)
    return (images + noise).clamp(0, 1)
