"""`litter segment`'s folder: class masks, their names, COCO detections and overlays."""

import json
from dataclasses import asdict
from pathlib import Path

from litter_lab.datasets.coco import Json, encode_region
from litter_lab.datasets.writers import YoloWriter
from litter_lab.recordings.images import save_image
from litter_perception.arrays import Pixels
from litter_perception.drawing import draw_overlay
from litter_perception.segmentation import Instance, Segmentation
from litter_perception.sonar.measurement import measure
from litter_perception.sonar.top_view import as_fan

FORMAT_VERSION = 1
DESCRIPTION = "Model-labelled by litter"


class SegmentOutput:
    def __init__(
        self, folder: Path, *, is_sonar: bool, overlays: bool = True, yolo: bool = False
    ) -> None:
        self._yolo = YoloWriter(folder, DESCRIPTION) if yolo else None
        self.images: list[Json] = []
        self.annotations: list[Json] = []
        self._folder, self._is_sonar, self._overlays = folder, is_sonar, overlays
        self._classes: tuple[str, ...] = ()
        self._not_litter: frozenset[str] = frozenset()

    def add(self, stem: str, file_name: str, picture: Pixels, result: Segmentation) -> None:
        self._classes, self._not_litter = result.classes, result.not_litter
        save_image(self._folder / "masks" / f"{stem}.png", result.class_mask())
        if self._overlays:
            shown = as_fan(picture, result) if self._is_sonar else (picture, result)
            save_image(self._folder / "overlays" / f"{stem}.jpg", draw_overlay(*shown))
        if self._yolo is not None:
            self._yolo.add(f"{stem}.png", picture, result)
        size = {"width": result.width, "height": result.height}
        self.images.append({"id": len(self.images) + 1, "file_name": file_name, **size})
        for instance in result.litter:
            self.annotations.append(self._annotation(result, instance))

    def finish(self) -> None:
        if self._yolo is not None:
            self._yolo.save()
        document = {
            "info": {"description": DESCRIPTION, "format_version": FORMAT_VERSION},
            "images": self.images,
            "categories": [
                {"id": index, "name": name, "supercategory": "litter"}
                for index, name in enumerate(self._classes)
                if index and name not in self._not_litter
            ],
            "annotations": self.annotations,
        }
        (self._folder / "detections.json").write_text(json.dumps(document) + "\n")
        (self._folder / "labels.json").write_text(json.dumps(self._classes) + "\n")

    def _annotation(self, result: Segmentation, instance: Instance) -> Json:
        annotation = {
            "id": len(self.annotations) + 1,
            "image_id": len(self.images),
            "category_id": int(instance.class_index),
            "score": round(float(instance.score), 5),
            **encode_region(instance.region, result.width, result.height),
        }
        if self._is_sonar:
            measurement = measure(result, instance)
            annotation["measurement"] = asdict(measurement) if measurement else None
        if instance.kind:
            annotation["kind"] = instance.kind
        if instance.id:
            annotation |= {"track_id": instance.id, "carried": instance.carried}
        return annotation
