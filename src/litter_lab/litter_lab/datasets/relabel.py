"""Renames the classes of data sets, and joins sets so that they number their classes alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.datasets.litter_classes import is_litter
from litter_perception.arrays import Pixels
from litter_perception.errors import InputError
from litter_perception.segmentation import BACKGROUND, Segmentation


@dataclass(frozen=True, eq=False)
class RelabelledSample(Sample):
    source: Sample
    indices: tuple[int, ...]
    """The new index of each of the source's classes; 0 drops its objects."""

    def image(self) -> Pixels:
        return self.source.image()

    def truth(self) -> Segmentation:
        truth = self.source.truth()
        instances = tuple(
            self._instance(one.region, index)
            for one in truth.instances
            if (index := self.indices[one.class_index])
        )
        return Segmentation(truth.width, truth.height, self.classes, instances, self.not_litter)


def relabel(datasets: Sequence[Dataset], class_map: Mapping[str, str]) -> list[Dataset]:
    """The same sets with one list of classes. A name that the map lacks stays as it is."""

    def renamed(name: str) -> str:
        return class_map.get(name, name)

    classes = tuple(dict.fromkeys(renamed(name) for one in datasets for name in one.classes))
    if not 2 <= len(classes) <= 256:
        raise InputError(f"the labels have {len(classes) - 1} classes; expected 1 to 255")
    not_litter = frozenset(
        {renamed(name) for one in datasets for name in one.not_litter}
        | {new for old, new in class_map.items() if old != new and not is_litter(new)}
    ).intersection(classes[1:])
    if len(not_litter) == len(classes) - 1:
        raise InputError(f"none of the classes is litter: {', '.join(classes[1:])}")
    relabelled = []
    for dataset in datasets:
        indices = tuple(classes.index(renamed(name)) for name in dataset.classes)
        samples = tuple(
            RelabelledSample(one.name, one.path, one.group, classes, not_litter, one, indices)
            for one in dataset.samples
        )
        relabelled.append(Dataset(classes, not_litter, samples))
    return relabelled


def join(datasets: Sequence[Dataset]) -> Dataset:
    """One set from several that `relabel` gave together."""
    samples = tuple(sample for dataset in datasets for sample in dataset.samples)
    return Dataset(datasets[0].classes, datasets[0].not_litter, samples)


def unused_classes(datasets: Sequence[Dataset]) -> dict[str, str]:
    """A class map that drops the classes which a labelling tool listed but nobody used."""
    truths = (sample.truth() for dataset in datasets for sample in dataset.samples)
    used = {truth.label(instance) for truth in truths for instance in truth.instances}
    if not used:
        raise InputError("the labels outline no object; frames with no litter go in --clean")
    listed = {name for dataset in datasets for name in dataset.classes}
    return dict.fromkeys(listed - used, BACKGROUND)
