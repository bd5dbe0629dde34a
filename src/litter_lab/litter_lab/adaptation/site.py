"""What `litter adapt` knows of the user's water, and how that is dealt into folds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from litter_lab.adaptation.boxes import outline_boxes
from litter_lab.adaptation.reviewed import NO_LITTER
from litter_lab.datasets.clean import load_clean
from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.datasets.litter_classes import choose_litter
from litter_lab.datasets.relabel import relabel, unused_classes
from litter_lab.datasets.taco import class_map_for
from litter_lab.transplant.batch import cut_out, require_cutouts
from litter_lab.transplant.paste import Cutout
from litter_perception.errors import InputError
from litter_perception.inference.runtime import Runtime

MAX_FRAMES = 3000
FOLDS = 4


@dataclass(frozen=True)
class Site:
    """All with one list of classes."""

    labelled: Dataset
    clean: Dataset
    borrowed: Sequence[Cutout]
    """Litter from elsewhere, to transplant."""

    @classmethod
    def load(
        cls,
        labelled: Dataset | None,
        clean: Sequence[Path],
        litter: Dataset | None,
        runtime: Runtime,
        class_map: str = "",
        topic: str | None = None,
        litter_classes: str = "",
    ) -> "Site":
        sets = [one for one in (labelled, litter) if one]
        if not labelled and not (clean and litter):
            raise InputError("adapt needs labelled DATA, or both --clean and --litter")
        if labelled and len(labelled.samples) > MAX_FRAMES:
            raise InputError(
                f"adapt takes up to {MAX_FRAMES:,} frames, but got {len(labelled.samples):,}; "
                "use `litter train camera`"
            )
        sets = [outline_boxes(one, runtime) for one in sets]
        unused = unused_classes(sets)
        names = [name for one in sets for name in one.classes[1:] if name not in unused]
        renames = class_map_for([one for one in names if one != NO_LITTER], class_map) | unused
        sets = choose_litter(litter_classes, *relabel(sets, renames))
        nothing = replace(sets[0], samples=())
        return cls(
            sets[0] if labelled else nothing,
            replace(nothing, samples=tuple(load_clean(clean, nothing, topic))),
            require_cutouts(cut_out(sets[-1].samples)) if litter else (),
        )

    @property
    def is_partly_judged(self) -> bool:
        """Whether the labelled frames come from a review, so that no label means nothing."""
        return NO_LITTER in self.labelled.classes

    def classes_to_learn(self) -> Dataset:
        """With no samples. An `animal` that no frame shows would take over the bare seabed."""
        truths = (sample.truth() for sample in self.labelled.samples)
        shown = {truth.label(one) for truth in truths for one in truth.instances} - {NO_LITTER}
        dropped = self.labelled.not_litter - shown
        classes = tuple(name for name in self.labelled.classes if name not in dropped)
        return Dataset(classes, self.labelled.not_litter - dropped, ())

    def folds(self, seed: int) -> list[list[Sample]]:
        """Frames that resemble each other share a fold, and each fold gets some of every sort."""
        groups = _groups(self.labelled.samples) + _groups(self.clean.samples)
        if len(groups) < 2:
            raise InputError("one frame is too few; one more is needed to set the threshold")
        shuffled = [groups[index] for index in np.random.default_rng(seed).permutation(len(groups))]
        shuffled.sort(key=lambda group: not any(sample.truth().litter for sample in group))
        count = min(FOLDS, len(groups))
        return [
            [one for group in shuffled[start::count] for one in group] for start in range(count)
        ]


def _groups(samples: Sequence[Sample]) -> list[list[Sample]]:
    """By video if there are enough of them, and else in runs of neighbouring pictures."""
    keys: list[object] = [sample.group for sample in samples]
    if len(set(keys)) < FOLDS:
        originals = list(dict.fromkeys(sample.original for sample in samples))
        runs = {name: FOLDS * place // len(originals) for place, name in enumerate(originals)}
        keys = [runs[sample.original] for sample in samples]
    groups = defaultdict(list)
    for key, sample in zip(keys, samples, strict=True):
        groups[key].append(sample)
    return list(groups.values())
