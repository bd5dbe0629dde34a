"""Pictures of results, for people."""

import colorsys
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import cv2
import numpy as np

from litter_perception.arrays import Array, Pixels
from litter_perception.fusion.target import Target
from litter_perception.segmentation import Region, Segmentation
from litter_perception.sonar.top_view import as_fan

MASK_OPACITY = 0.4
HANDLING_RGB = {"collect": (0.2, 0.9, 0.3), "hazard": (1.0, 0.25, 0.2), "inspect": (1.0, 0.8, 0.1)}
REJECTED_BGR, UNLISTED_BGR = (160, 160, 160), (255, 225, 170)


class Tag(NamedTuple):
    """How an instance is shown, in an overlay and on the console alike."""

    region: Region
    caption: str
    colour_bgr: tuple[int, int, int]
    target: Target | None

    @property
    def rejected(self) -> bool:
        return self.target is not None and self.target.status == "rejected"

    def outlines(self) -> Sequence[Array]:
        mask, corner = self.region.mask.astype(np.uint8), self.region.box[:2]
        return cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner)[0]


def label_colour_bgr(label: str) -> tuple[int, int, int]:
    """The same bright colour for a label in every picture, whichever model gave it."""
    hue = zlib.crc32(label.encode()) % 360 / 360
    red, green, blue = colorsys.hsv_to_rgb(hue, 0.75, 1.0)
    return round(blue * 255), round(green * 255), round(red * 255)


def target_colour_bgr(target: Target) -> tuple[int, int, int]:
    if target.status == "rejected":
        return REJECTED_BGR
    red, green, blue = (round(255 * part) for part in HANDLING_RGB[target.handling])
    return blue, green, red


def target_caption(target: Target) -> str:
    """Its range is that from the sensor at its last sighting."""
    if target.status == "rejected":
        return f"#{target.id} rejected"
    range_m = np.linalg.norm(target.position_m - target.bearing_origin_m)
    distance = f"{range_m:.1f} m " if target.range_known else "range unknown "
    # What is only counted, as in a plain video, has not even a bearing.
    located = np.isfinite(target.bearing).all()
    return f"#{target.id} {target.label} {distance if located else ''}{target.handling}"


def tag_instances(segmentation: Segmentation, targets: Sequence[Target | None] = ()) -> list[Tag]:
    """`targets` has the target that each instance shows, if it shows one."""
    tags = []
    for instance, target in zip_longest(segmentation.instances, targets):
        if target:
            tags.append(
                Tag(instance.region, target_caption(target), target_colour_bgr(target), target)
            )
        else:
            label = segmentation.label(instance)
            # Beside targets, a colour means a handling.
            colour = UNLISTED_BGR if targets else label_colour_bgr(label)
            tags.append(Tag(instance.region, f"{label} {instance.score:.2f}", colour, None))
    return tags


def draw_overlay(
    image: Pixels, segmentation: Segmentation, targets: Sequence[Target | None] = ()
) -> Pixels:
    """A BGR copy of a grey or BGR input, with each instance tinted, outlined and named.

    What a pilot has rejected is crossed out instead of tinted.
    """
    canvas = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()
    scale = max(0.4, min(canvas.shape[:2]) / 1000)
    thickness, tags = max(1, round(scale * 2)), tag_instances(segmentation, targets)
    for tag in tags:
        box, mask, colour = tag.region.box, tag.region.mask, tag.colour_bgr
        patch = canvas[box.slices]
        if tag.rejected:
            cv2.line(patch, (0, 0), (box.width, box.height), colour, thickness)
            cv2.line(patch, (box.width, 0), (0, box.height), colour, thickness)
        else:
            patch[mask] = patch[mask] * (1 - MASK_OPACITY) + np.multiply(colour, MASK_OPACITY)
        cv2.drawContours(canvas, tag.outlines(), -1, colour, thickness)
    for tag in tags:
        draw_caption(canvas, tag.caption, tag.region.box[:2], tag.colour_bgr, scale)
    return canvas


def as_fan_with(
    echoes: Pixels, segmentation: Segmentation, targets: Sequence[Target | None]
) -> tuple[Pixels, Segmentation, list[Target | None]]:
    """`as_fan`, and the targets of those instances that are large enough to show in the fan."""
    numbered = tuple(replace(one, id=index) for index, one in enumerate(segmentation.instances))
    picture, fan = as_fan(echoes, replace(segmentation, instances=numbered))
    kept = [one.id for one in fan.instances]
    instances = tuple(replace(one, id=segmentation.instances[one.id].id) for one in fan.instances)
    shown = [targets[index] for index in kept] if targets else []
    return picture, replace(fan, instances=instances), shown


def draw_caption(
    canvas: Pixels,
    text: str,
    corner: tuple[int, int],
    colour_bgr: tuple[int, int, int],
    scale: float = 0.4,
) -> None:
    """Writes dark text on a coloured tag above `corner`, kept inside the picture."""
    font = cv2.FONT_HERSHEY_SIMPLEX
    (width, height), baseline = cv2.getTextSize(text, font, scale, 1)
    x = max(0, min(corner[0], canvas.shape[1] - width))
    y = max(corner[1], height + baseline)
    cv2.rectangle(canvas, (x, y - height - baseline), (x + width, y), colour_bgr, cv2.FILLED)
    cv2.putText(canvas, text, (x, y - baseline + 1), font, scale, (0, 0, 0), 1, cv2.LINE_AA)


def shrink(picture: Array, side_px: int) -> Array:
    """So that neither side is longer."""
    height, width = picture.shape[:2]
    scale = side_px / max(height, width)
    if scale >= 1:
        return picture
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
