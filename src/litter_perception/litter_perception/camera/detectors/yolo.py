"""A user's YOLO as a camera model."""

from pathlib import Path

import cv2
import numpy as np

from litter_perception.arrays import Array, Floats, Pixels
from litter_perception.camera.class_names import names_no_litter
from litter_perception.camera.detectors.boxes import USUAL_THRESHOLD, Detection
from litter_perception.camera.detectors.outlines import outline_detections
from litter_perception.camera.detectors.ultralytics import Export
from litter_perception.camera.model import Hints, Look
from litter_perception.camera.outliner import Outliner
from litter_perception.camera.settings import CameraSettings
from litter_perception.inference.network import Runner
from litter_perception.inference.onnx_backend import OnnxRunner
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import BACKGROUND, Box, Region

PADDING_GREY = 114


class YoloNetwork:
    def __init__(self, settings: CameraSettings, runtime: Runtime, outliner: Outliner) -> None:
        path = Path(settings.model).expanduser()
        self.export = Export.read(path)
        # OpenVINO miscompiles the selection at the end of YOLO26, and is no faster in float32.
        self.run: Runner = (
            OnnxRunner(path, settings.threads, cuda=runtime.device == "cuda")
            if self.export.is_final
            else runtime.load_onnx(path)
        )
        self.outliner = outliner


class Yolo:
    handlings = ()
    threshold = USUAL_THRESHOLD
    every_frame = False

    def __init__(self, network: YoloNetwork, settings: CameraSettings) -> None:
        self._network, self._export = network, network.export
        self._lowest_score = settings.threshold or self.threshold
        self.classes = tuple(dict.fromkeys((BACKGROUND, *self._export.names)))
        self.not_litter = frozenset(filter(names_no_litter, self.classes[1:]))

    def look(self, image_bgr: Pixels, hints: Hints) -> Look:
        export, (height, width) = self._export, image_bgr.shape[:2]
        planes, picture = _letterboxed(image_bgr, export)
        output, *prototypes = (np.asarray(one[0], np.float32) for one in self._network.run(planes))
        rows = export.rows(output, self._lowest_score)
        scale = np.array([width / picture.width, height / picture.height])
        corners_px = (rows.corners_px - picture[:2] * 2) * np.tile(scale, 2)
        found = [
            (Detection(tuple(corners), export.names[int(number)], min(float(score), 1.0)), weights)
            for corners, number, score, weights in zip(
                corners_px.tolist(), rows.class_numbers, rows.scores, rows.mask_weights, strict=True
            )
            if export.names[int(number)] != BACKGROUND
        ]
        if not export.has_masks:
            boxes = [one for one, _ in found]
            return Look(outline_detections(self._network.outliner, image_bgr, boxes, self.classes))
        maps = prototypes[0]
        cell_px = scale * export.width / maps.shape[2]
        origin_px = -scale * picture[:2]
        return Look(
            tuple(
                one.instance(region, self.classes)
                for one, weights in found
                if (box := one.box(width, height))
                if (region := _outline(np.tensordot(weights, maps, 1), cell_px, origin_px, box))
            )
        )


def _letterboxed(image_bgr: Pixels, export: Export) -> tuple[Array, Box]:
    """The input as Ultralytics makes it, and where the picture lies between its grey bars."""
    height, width = image_bgr.shape[:2]
    scale = min(export.width / width, export.height / height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    picture = Box((export.width - size[0]) // 2, (export.height - size[1]) // 2, *size)
    canvas = np.full((export.height, export.width, 3), PADDING_GREY, np.uint8)
    canvas[picture.slices] = cv2.resize(image_bgr, size)
    planes = np.multiply(canvas.transpose(2, 0, 1)[::-1], 1 / 255, dtype=np.float32, order="C")
    return planes[None].astype(export.dtype, copy=False), picture


def _outline(logits: Floats, cell_px: Floats, origin_px: Floats, box: Box) -> Region | None:
    """Enlarges only the box's part of a coarse map whose top left corner lies at `origin_px`."""
    box_tform_map = np.column_stack([np.diag(cell_px), origin_px + (cell_px - 1) / 2 - box[:2]])
    patch = cv2.warpAffine(logits, box_tform_map, box[2:], borderMode=cv2.BORDER_REPLICATE)
    return Region.from_mask(patch > 0, box.x, box.y)
