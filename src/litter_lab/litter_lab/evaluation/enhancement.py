"""PSNR and SSIM of an enhancer against reference pictures, beside two baselines."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from litter_lab.datasets.pairs import Pair, water_of
from litter_perception.arrays import Array, Pixels
from litter_perception.enhance.enhancer import Enhancer
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.frame import Frame

MAX_PSNR_DB = 60.0
"""What identical pictures count as, so that one of them cannot swamp a mean."""

Scores = dict[str, dict[str, float]]


def score_enhancer(pairs: Sequence[Pair], settings: EnhancerSettings) -> Scores:
    """Means over the pairs at their own size, for `all` and for each water among them."""
    enhancer = Enhancer(settings, prepare=True)
    methods: dict[str, Callable[[Pixels], Pixels]] = {
        "raw": lambda raw_bgr: raw_bgr,
        "stretch": stretch_each_channel,
        "enhanced": lambda raw_bgr: enhancer(Frame(raw_bgr)),
    }
    rows: dict[str, list[dict[str, float]]] = defaultdict(list)
    for pair in pairs:
        raw_bgr, reference_bgr = pair.read()
        row = {}
        for name, method in methods.items():
            result_bgr = method(raw_bgr)
            row[f"{name}_psnr_db"] = psnr_db(result_bgr, reference_bgr)
            row[f"{name}_ssim"] = ssim(result_bgr, reference_bgr)
        rows["all"].append(row)
        rows[water_of(raw_bgr).value].append(row)
    return {
        water: {"pairs": len(group)}
        | {name: float(np.mean([row[name] for row in group])) for name in group[0]}
        for water, group in sorted(rows.items())
    }


def format_scores(scores: Scores) -> str:
    """A Markdown table whose cells read PSNR / SSIM."""
    lines = ["| Water | Pairs | Raw | Per-channel stretch | Enhanced |", "|---|---|---|---|---|"]
    for water, row in scores.items():
        cells = [
            f"{row[f'{name}_psnr_db']:.2f} dB / {row[f'{name}_ssim']:.3f}"
            for name in ("raw", "stretch", "enhanced")
        ]
        lines.append(f"| {water} | {row['pairs']} | {' | '.join(cells)} |")
    return "\n".join(lines)


def stretch_each_channel(image_bgr: Pixels) -> Pixels:
    """The baseline: each channel's 0.5th and 99.5th percentiles become black and white."""
    low, high = np.percentile(image_bgr, (0.5, 99.5), axis=(0, 1))
    return (
        (255 * (image_bgr - low) / np.maximum(high - low, 1)).round().clip(0, 255).astype(np.uint8)
    )


def psnr_db(image: Pixels, reference: Pixels) -> float:
    return min(float(cv2.PSNR(image, reference)), MAX_PSNR_DB)


def ssim(image: Pixels, reference: Pixels) -> float:
    """Structural similarity (Wang et al., 2004) with its Gaussian window, over all channels."""

    def local_mean(values: Array) -> Array:
        return cv2.GaussianBlur(values, (11, 11), 1.5)

    x, y = image.astype(np.float32) / 255, reference.astype(np.float32) / 255
    mean_x, mean_y = local_mean(x), local_mean(y)
    product, squares = mean_x * mean_y, mean_x**2 + mean_y**2
    luminance = (2 * product + 0.01**2) / (squares + 0.01**2)
    covariance, variances = local_mean(x * y) - product, local_mean(x**2 + y**2) - squares
    similarity = luminance * (2 * covariance + 0.03**2) / (variances + 0.03**2)
    whole_windows = similarity[5:-5, 5:-5] if min(image.shape[:2]) > 10 else similarity
    return float(whole_windows.mean())
