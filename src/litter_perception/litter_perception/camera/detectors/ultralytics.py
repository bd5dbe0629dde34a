"""Reads an ONNX file that Ultralytics exported: what it says of itself, and what it puts out."""

import ast
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from litter_perception.arrays import Floats
from litter_perception.errors import ModelError
from litter_perception.inference.onnx_backend import OnnxFile
from litter_perception.limits import MAX_INSTANCES

EXPORT = "`yolo export model=best.pt format=onnx`"
SAME_OBJECT_IOU = 0.7
MAX_CLASSES = 255


@dataclass(frozen=True, eq=False)
class Rows:
    """One row for each object, surest first, in the pixels of the network's input."""

    corners_px: Floats
    scores: Floats
    class_numbers: Floats
    mask_weights: Floats


@dataclass(frozen=True)
class Export:
    names: tuple[str, ...]
    width: int
    height: int
    dtype: str
    has_masks: bool
    is_final: bool
    """Whether it gives each object once, as YOLO26 and `nms=True` do, and not once an anchor."""

    @classmethod
    def read(cls, path: Path) -> "Export":
        file = OnnxFile.read(path)
        try:
            task, names = file.metadata["task"], ast.literal_eval(file.metadata["names"])
            height, width = map(int, ast.literal_eval(file.metadata["imgsz"]))
            names = tuple(str(names[number]).strip() or str(number) for number in range(len(names)))
            options = dict(ast.literal_eval(file.metadata.get("args", "{}")))
        except (KeyError, ValueError, TypeError, SyntaxError):
            raise ModelError(
                f"{path} lacks the task, class names and size that {EXPORT} writes; "
                "run any other detector as a node, and give its topic as camera_detections:="
            ) from None
        if task not in ("detect", "segment"):
            raise ModelError(f"{path} is for the task '{task}'; expected detect or segment")
        if "rtdetr" in (file.metadata.get("head") or file.metadata.get("description", "")).lower():
            raise ModelError(f"{path} is an RT-DETR; expected a YOLO, or camera_detections:=")
        expected = (1, 3, height, width)
        if len(file.shape) != 4 or any(
            size not in (None, wanted) for size, wanted in zip(file.shape, expected, strict=True)
        ):
            raise ModelError(f"{path} takes {file.shape}; expected {expected}, from {EXPORT}")
        if len(names) > MAX_CLASSES:
            raise ModelError(f"{path} has {len(names)} classes, past the limit of {MAX_CLASSES}")
        is_final = file.metadata.get("end2end") == "True" or options.get("nms") is True
        return cls(names, width, height, file.dtype, task == "segment", is_final)

    def rows(self, output: Floats, threshold: float) -> Rows:
        """Takes the first output, of one picture."""
        if self.is_final:
            kept = output[output[:, 4] >= threshold]
            kept = kept[np.argsort(-kept[:, 4], kind="stable")[:MAX_INSTANCES]]
            return Rows(kept[:, :4], kept[:, 4], kept[:, 5], kept[:, 6:])
        end = 4 + len(self.names)
        anchors = output[:, output[4:end].max(axis=0) >= threshold].T
        scores, numbers = anchors[:, 4:end].max(axis=1), anchors[:, 4:end].argmax(axis=1)
        sizes = anchors[:, 2:4]
        starts = anchors[:, :2] - sizes / 2
        # Each class is moved to a place of its own, so that a bag never suppresses the crab on it.
        apart = np.hstack([starts + 4 * max(self.width, self.height) * numbers[:, None], sizes])
        chosen = np.ravel(cv2.dnn.NMSBoxes(apart, scores, 0, SAME_OBJECT_IOU)).astype(int)
        chosen = chosen[:MAX_INSTANCES]
        corners = np.hstack([starts, starts + sizes])
        return Rows(corners[chosen], scores[chosen], numbers[chosen], anchors[chosen, end:])
