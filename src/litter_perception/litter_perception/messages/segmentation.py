"""A Segmentation as `litter_msgs/Segmentation` and back, and as the standard vision messages."""

from typing import get_args

import numpy as np
from numpy.typing import NDArray

from litter_perception.arrays import Array, Mask
from litter_perception.errors import InputError
from litter_perception.geometry.sonar import Axes, FanGrid, PolarGrid, SonarView
from litter_perception.limits import MAX_INSTANCES, MAX_MASK_PIXELS, check_image_size
from litter_perception.messages.factory import (
    Message,
    MessageFactory,
    read_time,
    write_header,
    write_time,
)
from litter_perception.segmentation import Box, Instance, Region, Segmentation

SEGMENTATION_TYPE = "litter_msgs/msg/Segmentation"
DETECTIONS_TYPE = "vision_msgs/msg/Detection2DArray"
LABELS_TYPE = "vision_msgs/msg/LabelInfo"


def write_segmentation(make: MessageFactory, segmentation: Segmentation) -> Message:
    return make(
        SEGMENTATION_TYPE,
        header=write_header(make, segmentation.stamp_ns, segmentation.frame_id),
        width=segmentation.width,
        height=segmentation.height,
        classes=list(segmentation.classes),
        not_litter=sorted(segmentation.not_litter),
        carried=segmentation.carried,
        blind=segmentation.blind,
        instances=[_write_instance(make, instance) for instance in segmentation.instances],
        sonar=[_write_view(make, segmentation.sonar)] if segmentation.sonar else [],
        handlings=[handling or "" for handling in segmentation.handlings],
    )


def read_segmentation(message: Message) -> Segmentation:
    check_image_size(int(message.width), int(message.height))
    _check_masks_size(message.instances)
    frame = Box(0, 0, int(message.width), int(message.height))
    try:
        return Segmentation(
            width=frame.width,
            height=frame.height,
            classes=tuple(message.classes),
            instances=tuple(_read_instance(one, frame) for one in message.instances),
            not_litter=frozenset(message.not_litter),
            stamp_ns=read_time(message.header.stamp),
            frame_id=message.header.frame_id,
            carried=bool(message.carried),
            blind=bool(message.blind),
            sonar=_read_view(message.sonar[0], frame) if message.sonar else None,
            handlings=tuple(handling or None for handling in message.handlings),
        )
    except ValueError as error:
        raise InputError(f"the segmentation is malformed: {error}") from None


def write_detections(make: MessageFactory, segmentation: Segmentation) -> Message:
    """A box for each piece of litter. Walls and animals are only in the masks."""
    header = write_header(make, segmentation.stamp_ns, segmentation.frame_id)
    detections = []
    for instance in segmentation.litter:
        x, y, width, height = map(float, instance.region.box)
        centre = make("vision_msgs/msg/Point2D", x=x + width / 2, y=y + height / 2)
        hypothesis = make(
            "vision_msgs/msg/ObjectHypothesis",
            class_id=segmentation.label(instance),
            score=float(instance.score),
        )
        detections.append(
            make(
                "vision_msgs/msg/Detection2D",
                header=header,
                results=[make("vision_msgs/msg/ObjectHypothesisWithPose", hypothesis=hypothesis)],
                bbox=make(
                    "vision_msgs/msg/BoundingBox2D",
                    center=make("vision_msgs/msg/Pose2D", position=centre),
                    size_x=width,
                    size_y=height,
                ),
                id=str(instance.id or ""),
            )
        )
    return make(DETECTIONS_TYPE, header=header, detections=detections)


def write_labels(
    make: MessageFactory, classes: tuple[str, ...], header: Message, threshold: float = 0.0
) -> Message:
    class_map = [
        make("vision_msgs/msg/VisionClass", class_id=index, class_name=name)
        for index, name in enumerate(classes)
    ]
    return make(LABELS_TYPE, header=header, class_map=class_map, threshold=float(threshold))


def encode_runs(mask: Mask) -> NDArray[np.uint32]:
    """Row by row, the lengths of the runs that are outside, inside, outside, …"""
    changes = np.flatnonzero(np.diff(mask.reshape(-1), prepend=False))
    return np.diff(changes, prepend=0, append=mask.size).astype(np.uint32)


def decode_runs(runs: Array, width: int, height: int) -> Mask:
    if (total := int(runs.sum(dtype=np.uint64))) != width * height:
        raise ValueError(f"the runs of a {width}x{height} mask sum to {total}")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width)


def _write_instance(make: MessageFactory, instance: Instance) -> Message:
    return make(
        "litter_msgs/msg/Instance",
        id=int(instance.id),
        class_index=int(instance.class_index),
        score=float(instance.score),
        class_scores=instance.class_scores.astype(np.float32),
        looked=write_time(make, instance.looked_ns),
        carried=bool(instance.carried),
        kind=instance.kind,
        pointed_out=bool(instance.pointed_out),
        mask_runs=encode_runs(instance.region.mask),
        **{name: int(value) for name, value in instance.region.box._asdict().items()},
    )


def _check_masks_size(instances: list[Message]) -> None:
    """A few bytes of run lengths can stand for gigabytes."""
    pixels = sum(int(one.width) * int(one.height) for one in instances)
    if len(instances) > MAX_INSTANCES or pixels > MAX_MASK_PIXELS:
        raise InputError(
            f"the segmentation has {len(instances)} instances with {pixels:,} pixels in their "
            f"boxes, past the limit of {MAX_INSTANCES} with {MAX_MASK_PIXELS:,}"
        )


def _read_instance(message: Message, frame: Box) -> Instance:
    box = Box(int(message.x), int(message.y), int(message.width), int(message.height))
    if frame.intersection(box) != box:
        raise ValueError(f"{box} leaves the {frame.width}x{frame.height} frame")
    mask = decode_runs(np.asarray(message.mask_runs, np.uint32), box.width, box.height)
    if not mask.any():
        raise ValueError(f"the mask in {box} is empty")
    return Instance(
        region=Region(box, mask),
        class_index=int(message.class_index),
        score=float(message.score),
        class_scores=np.asarray(message.class_scores, np.float32),
        looked_ns=read_time(message.looked),
        carried=bool(message.carried),
        id=int(message.id),
        kind=message.kind,
        pointed_out=bool(message.pointed_out),
    )


def _write_view(make: MessageFactory, view: SonarView) -> Message:
    grid: dict[str, object]
    if isinstance(view.grid, PolarGrid):
        grid = {
            "ranges_m": view.grid.ranges_m.astype(np.float64),
            "bearings_rad": view.grid.bearings_rad.astype(np.float64),
            "beam_major": view.grid.beam_major,
        }
    else:
        grid = {
            name: value if isinstance(value, bool) else float(value)
            for name, value in vars(view.grid).items()
        }
    return make(
        "litter_msgs/msg/SonarView",
        axes=view.axes,
        aperture_rad=float(view.aperture_rad),
        echoes=view.echoes.reshape(-1),
        echo_columns=view.echoes.shape[1],
        range_limits_m=np.array(view.range_limits_m, np.float64),
        bearing_limits_rad=np.array(view.bearing_limits_rad, np.float64),
        **grid,
    )


def _read_view(message: Message, frame: Box) -> SonarView:
    if message.axes not in get_args(Axes):
        raise ValueError(f"the axes are {message.axes!r}; expected one of {get_args(Axes)}")
    near_m, far_m = map(float, message.range_limits_m)
    starboard_rad, port_rad = map(float, message.bearing_limits_rad)
    if not np.isfinite([near_m, far_m, starboard_rad, port_rad, message.aperture_rad]).all():
        raise ValueError("the sonar's limits and aperture are not all finite")
    return SonarView(
        grid=_read_grid(message, frame),
        axes=message.axes,
        aperture_rad=float(message.aperture_rad),
        echoes=np.asarray(message.echoes, np.uint8).reshape(-1, message.echo_columns),
        range_limits_m=(near_m, far_m),
        bearing_limits_rad=(starboard_rad, port_rad),
    )


def _read_grid(message: Message, frame: Box) -> PolarGrid | FanGrid:
    if len(message.ranges_m) == 0:
        return FanGrid(
            message.apex_x_px,
            message.apex_y_px,
            message.metres_per_px,
            bool(message.apex_at_top),
            bool(message.mirrored),
        )
    ranges_m, bearings_rad = np.asarray(message.ranges_m), np.asarray(message.bearings_rad)
    expected = (frame.width, frame.height) if message.beam_major else (frame.height, frame.width)
    if (len(ranges_m), len(bearings_rad)) != expected:
        raise ValueError(
            f"{len(ranges_m)} ranges and {len(bearings_rad)} bearings do not fit a "
            f"{frame.width}x{frame.height} ping"
        )
    return PolarGrid(ranges_m, bearings_rad, bool(message.beam_major))
