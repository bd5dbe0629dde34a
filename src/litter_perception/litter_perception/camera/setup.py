"""All that can change while the camera runs. A frame is handled under one setup throughout."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from litter_perception.camera.class_names import names_no_litter, shipped_table
from litter_perception.camera.ignore_mask import IgnoreMask
from litter_perception.camera.model import CameraModel
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.site_examples import Example
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from litter_perception.labels import Meaning
from litter_perception.limits import MAX_INSTANCES
from litter_perception.segmentation import Handling, Instance, Segmentation

MAX_CLASSES = 255


@dataclass(frozen=True, eq=False)
class Setup:
    settings: CameraSettings
    model: CameraModel
    ignore_mask: IgnoreMask | None
    examples: tuple[Example, ...] = ()
    """The site memory."""
    added_classes: tuple[str, ...] = ()
    """Those of a pilot or of another node. They follow the model's own, which keep their index."""

    @property
    def threshold(self) -> float:
        return self.settings.threshold or self.model.threshold

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.model.classes, *self.added_classes)))

    @cached_property
    def not_litter(self) -> frozenset[str]:
        added = self.classes[len(self.model.classes) :]
        named = {name.casefold() for name in self.settings.not_litter}
        return self.model.not_litter.union(
            filter(names_no_litter, added), (one for one in self.classes if one.casefold() in named)
        )

    @cached_property
    def handlings(self) -> tuple[Handling | None, ...]:
        stated = self.model.handlings
        return stated and (*stated, *[None] * (len(self.classes) - len(stated)))

    @cached_property
    def meanings(self) -> dict[str, Meaning]:
        """Of each class, by the shipped label table. All that is no litter counts as living."""
        stated = dict(zip(self.classes, self.handlings, strict=False))
        return {
            name: "living"
            if name in self.not_litter
            else shipped_table().meaning(name, stated.get(name))
            for name in self.classes[1:]
        }

    def with_classes(self, names: Iterable[str]) -> "Setup":
        """This very setup if it has them all."""
        new = tuple(name for name in dict.fromkeys(names) if name not in self.classes)
        if len(self.classes) - 1 + len(new) > MAX_CLASSES:
            raise InputError(f"the class '{new[-1]}' is past the limit of {MAX_CLASSES} classes")
        return replace(self, added_classes=(*self.added_classes, *new)) if new else self

    def report(
        self,
        frame: Frame,
        candidates: Iterable[Instance],
        *,
        carried: bool = False,
        blind: bool = False,
    ) -> Segmentation:
        """The candidates that reach the threshold, outside the ignore mask, surest first."""
        height, width = frame.image_bgr.shape[:2]
        instances = sorted(
            (one for one in candidates if one.score >= self.threshold), key=lambda one: -one.score
        )
        if self.ignore_mask:
            instances = [
                replace(one, region=region)
                for one in instances
                if (region := self.ignore_mask.trim(one.region, width, height))
            ]
        return Segmentation(
            width,
            height,
            self.classes,
            tuple(map(self.with_all_scores, instances[:MAX_INSTANCES])),
            self.not_litter,
            frame.stamp_ns,
            frame.frame_id,
            carried=carried,
            blind=blind,
            handlings=self.handlings,
        )

    def with_all_scores(self, instance: Instance) -> Instance:
        """A model gives none for the added classes."""
        missing = len(self.classes) - len(instance.class_scores)
        if not missing:
            return instance
        return replace(instance, class_scores=np.pad(instance.class_scores, (0, missing)))
