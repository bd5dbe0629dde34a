"""What the enhancers' speed is compared with. Each takes and gives a BGR picture."""

from collections.abc import Callable

import cv2
import numpy as np
import torch

from litter_perception.arrays import Pixels
from litter_perception.enhance.learned import LATENT_SHAPE
from litter_perception.enhance.puie import FULL_WIDTH, PuieNetwork


def full_frame_puie(seed: int = 0) -> Callable[[Pixels], Pixels]:
    """One sample of full-width P-UIE over every pixel, as published, in eager float32.

    Its weights are random, since speed does not depend on them. Sides must divide by 8.
    """
    torch.manual_seed(seed)
    network, noise = PuieNetwork(FULL_WIDTH).eval(), torch.randn(1, *LATENT_SHAPE)

    def enhance(image_bgr: Pixels) -> Pixels:
        with torch.inference_mode():
            images = torch.tensor(image_bgr[None])
            restored = network(images, noise).apply(images)[0]
            return (255 * restored.clamp(0, 1)).round().byte().numpy()

    return enhance


def clahe_in_lab(image_bgr: Pixels) -> Pixels:
    """OpenCV's adaptive histogram equalisation of lightness."""
    lab = cv2.cvtColor(image_bgr, cv2.COLOR_BGR2Lab)
    lab[..., 0] = cv2.createCLAHE(2.0, (8, 8)).apply(np.ascontiguousarray(lab[..., 0]))
    return cv2.cvtColor(lab, cv2.COLOR_Lab2BGR)
