"""The picture of where a model looked."""

import cv2
import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.camera.model import Look

HEAT_OPACITY = 0.5
WHITE, RED, BLACK = (255, 255, 255), (0, 0, 255), (0, 0, 0)


def draw_attention(image_bgr: Pixels, look: Look) -> Pixels:
    """The frame under its heat map, with white dots on suspects and red ones on background."""
    height, width = image_bgr.shape[:2]
    canvas = image_bgr.copy()
    if look.heat is not None:
        levels = cv2.resize((255 * look.heat.clip(0, 1)).astype(np.uint8), (width, height))
        colours = cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)
        canvas = cv2.addWeighted(canvas, 1 - HEAT_OPACITY, colours, HEAT_OPACITY, 0)
    radius = max(2, min(width, height) // 120)
    for points_xy, colour in ((look.background_points_xy, RED), (look.points_xy, WHITE)):
        for point in points_xy.astype(int).tolist():
            cv2.circle(canvas, point, radius + 1, BLACK, cv2.FILLED, cv2.LINE_AA)
            cv2.circle(canvas, point, radius, colour, cv2.FILLED, cv2.LINE_AA)
    return canvas
