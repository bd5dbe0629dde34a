"""CLIP's similarity map gives points, SAM gives masks, and Algorithm 1 merges them."""

from dataclasses import dataclass, replace

import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.model import Hints, Look
from litter_perception.camera.paper.algorithm import post_process, prompt_points, similarity_map
from litter_perception.camera.paper.networks import Clip, OriginalSam
from litter_perception.camera.regions import region_from_logits
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.vocabulary import Vocabulary, read_vocabulary
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import BACKGROUND, Instance, Region

PAPER_CLASSES = {
    "net": ("a fishing net",),
    "trap": ("a fish trap",),
    "glass": ("glass",),
    "metal": ("metal",),
    "plastic": ("plastic",),
    "wood": ("wood",),
    "rope": ("a rope",),
    "rubber": ("rubber",),
}
TEMPLATE = "a photo of {}"


class PaperNetworks:
    def __init__(self, settings: CameraSettings, runtime: Runtime) -> None:
        self.sam = OriginalSam(settings.paper_sam, runtime)
        self.clip = Clip(settings.paper_clip, runtime)


@dataclass(frozen=True, eq=False)
class SamMask:
    region: Region
    class_index: int
    quality: float
    similarity: float
    """Of its class's best patch, before scaling. It decides between the classes of merged masks."""


class Paper:
    not_litter: frozenset[str] = frozenset()
    threshold = 0.0
    every_frame = False
    handlings = ()

    def __init__(self, networks: PaperNetworks, settings: CameraSettings) -> None:
        classes: dict[str, tuple[str, ...]] = dict(PAPER_CLASSES)
        if settings.prompts:
            classes = Vocabulary.of_prompts(settings.prompts).classes
        elif settings.vocabulary:
            classes = read_vocabulary(settings).classes
        self.classes = (BACKGROUND, *classes)
        self._networks = networks
        self._settings = settings
        phrases = [TEMPLATE.format(phrase) for group in classes.values() for phrase in group]
        starts = np.cumsum([0, *map(len, classes.values())])[:-1]
        texts = np.add.reduceat(networks.clip.texts(phrases), starts)
        self._texts = texts / np.linalg.norm(texts, axis=1, keepdims=True)

    def look(self, image_bgr: Pixels, hints: Hints) -> Look:
        masks, look = self.sam_masks(image_bgr)
        frame_px = image_bgr.shape[0] * image_bgr.shape[1]
        return replace(look, candidates=tuple(self.merged(masks, frame_px, self._settings)))

    def sam_masks(self, image_bgr: Pixels) -> tuple[list[SamMask], Look]:
        """Three masks for each class, and the map and points of the class that fits best."""
        height, width = image_bgr.shape[:2]
        sam = self._networks.sam
        similarities = (self._networks.clip.patches(image_bgr) @ self._texts.T).transpose(2, 0, 1)
        peaks: Floats = similarities.max(axis=(1, 2))
        encoding = sam.encode(image_bgr)
        masks, look = [], Look()
        for index, grid in enumerate(np.ascontiguousarray(similarities)):
            itsm = similarity_map(grid, width, height)
            object_xy, background_xy = prompt_points(itsm, *grid.shape)
            if index == peaks.argmax():
                look = Look((), itsm, object_xy, background_xy)
            if not len(object_xy):
                continue
            decoded = sam.decode(encoding, (width, height), object_xy, background_xy)
            masks += [
                SamMask(region, index + 1, float(quality.clip(0, 1)), float(peaks[index]))
                for logits, quality in zip(*decoded, strict=True)
                if (region := region_from_logits(logits, width, height))
            ]
        return masks, look

    def merged(
        self, masks: list[SamMask], frame_px: int, settings: CameraSettings
    ) -> list[Instance]:
        instances = []
        for region, members in post_process(
            [mask.region for mask in masks],
            settings.paper_min_area * frame_px,
            settings.paper_max_area * frame_px,
            settings.paper_overlap,
        ):
            best = max((masks[i] for i in members), key=lambda one: (one.similarity, one.quality))
            class_scores = np.zeros(len(self.classes), np.float32)
            class_scores[[0, best.class_index]] = 1 - best.quality, best.quality
            instances.append(Instance(region, best.class_index, best.quality, class_scores))
        return instances
