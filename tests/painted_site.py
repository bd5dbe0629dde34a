"""A painted seabed with red crates (litter) and yellow starfish (not), whose labels are exact."""

import json

import cv2
import numpy as np

from litter_lab.datasets.coco_writer import LABELS_FILE, CocoWriter
from litter_lab.recordings.images import save_image
from litter_perception.segmentation import Instance, Region, Segmentation

CLASSES = ("background", "crate", "animal")


def seabed(seed, width=320, height=240):
    grain = cv2.GaussianBlur(
        np.random.default_rng(seed).normal(0, 30, (height, width)), (0, 0), 1.5
    )
    return (grain[..., None] + (110, 120, 70)).clip(0, 255).astype(np.uint8)


def instance(mask, class_index, score=1.0, class_scores=None):
    scores = np.eye(len(CLASSES))[class_index] if class_scores is None else np.array(class_scores)
    return Instance(Region.from_mask(mask.astype(bool)), class_index, score, scores)


def scene(seed, width=320, height=240):
    random = np.random.default_rng(seed)
    image = seabed(seed, width, height)
    crate, star = np.zeros((2, height, width), np.uint8)
    x, y = random.integers(10, width // 2 - 70), random.integers(10, height - 70)
    crate[y : y + 44, x : x + 60] = 1
    middle = (
        int(random.integers(width // 2 + 30, width - 30)),
        int(random.integers(30, height - 30)),
    )
    cv2.drawMarker(star, middle, 1, cv2.MARKER_STAR, 44, 4)
    if seed % 2:
        crate, star = crate[:, ::-1], star[:, ::-1]
    image[crate > 0], image[star > 0] = (30, 30, 220), (40, 210, 230)
    instances = (instance(crate, 1), instance(star, 2))
    return image, Segmentation(width, height, CLASSES, instances, frozenset({"animal"}))


def write_site(folder, frames, *, boxes_only=False, **size):
    writer = CocoWriter(folder, "painted")
    for seed in range(frames):
        writer.add(f"{seed}.png", *scene(seed, **size))
    writer.save()
    if boxes_only:
        document = json.loads((folder / LABELS_FILE).read_text())
        for annotation in document["annotations"]:
            annotation["segmentation"] = []
        (folder / LABELS_FILE).write_text(json.dumps(document))
    return folder


def write_clean(folder, frames):
    for seed in range(frames):
        save_image(folder / f"{seed}.png", seabed(100 + seed))
    return folder
