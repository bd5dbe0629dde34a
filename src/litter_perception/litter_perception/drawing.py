"""Pictures of results, for people."""

import colorsys
import zlib

import cv2
import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.segmentation import Segmentation

MASK_OPACITY = 0.4


def label_colour_bgr(label: str) -> tuple[int, int, int]:
    """The same bright colour for a label in every picture, whichever model gave it."""
    hue = zlib.crc32(label.encode()) % 360 / 360
    red, green, blue = colorsys.hsv_to_rgb(hue, 0.75, 1.0)
    return round(blue * 255), round(green * 255), round(red * 255)


def draw_overlay(image: Pixels, segmentation: Segmentation) -> Pixels:
    """A BGR copy of a grey or BGR input, with each instance tinted, outlined and named."""
    canvas = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()
    scale = max(0.4, min(canvas.shape[:2]) / 1000)
    for instance in segmentation.instances:
        colour = label_colour_bgr(segmentation.label(instance))
        patch, mask = canvas[instance.region.box.slices], instance.region.mask
        patch[mask] = patch[mask] * (1 - MASK_OPACITY) + np.multiply(colour, MASK_OPACITY)
        outlines, _ = cv2.findContours(
            mask.astype(np.uint8),
            cv2.RETR_LIST,
            cv2.CHAIN_APPROX_SIMPLE,
            offset=instance.region.box[:2],
        )
        cv2.drawContours(canvas, outlines, -1, colour, max(1, round(scale * 2)))
    for instance in segmentation.instances:
        label, box = segmentation.label(instance), instance.region.box
        draw_caption(
            canvas, f"{label} {instance.score:.2f}", (box.x, box.y), label_colour_bgr(label), scale
        )
    return canvas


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
