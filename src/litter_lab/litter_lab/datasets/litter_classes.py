"""Which classes of a labelled set are litter: by their names, unless the user says."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from litter_lab.datasets.dataset import Dataset
from litter_perception.camera.class_names import names_no_litter
from litter_perception.errors import InputError, SettingsError
from litter_perception.segmentation import BACKGROUND

log = logging.getLogger(__name__)

SCENERY = ("wall", "seabed", "timestamp")
NOT_WILDLIFE = re.compile(
    "rov|auv|vehicle|robot|manipulator|tether|rock|stone|diver|swimmer|human|person|people"
)


def is_living(name: str) -> bool:
    """Of an animal or a plant, such as `coral` or TrashCan's `animal_crab`."""
    words = re.split(r"[\s_-]+", name.lower())
    is_other = any(NOT_WILDLIFE.fullmatch(word.removesuffix("s")) for word in words)
    return names_no_litter(name) and (words[0] == "animal" or not is_other)


def is_litter(name: str) -> bool:
    return not names_no_litter(name) and name.lower() not in SCENERY


def classes_of(names: Iterable[str], source: object) -> tuple[tuple[str, ...], frozenset[str]]:
    """Each name once, after `background`; and those that are no litter."""
    classes = tuple(dict.fromkeys([BACKGROUND, *names]))
    if len(classes) > 256:
        raise InputError(f"{source} has {len(classes) - 1} categories; the limit is 255")
    return classes, frozenset(name for name in classes[1:] if not is_litter(name))


def choose_litter(choice: str, *datasets: Dataset) -> list[Dataset]:
    """Applies `--litter-classes`, and says what then counts as litter.

    `bottle,trash_*` lists the litter; `+rov_cable,-wood` changes what the names suggest.
    """
    names = list(dict.fromkeys(name for one in datasets for name in one.classes[1:]))
    litter = set(names).difference(*(one.not_litter for one in datasets))
    terms = [term.strip() for term in choice.split(",") if term.strip()]
    if any(term[0] not in "+-" for term in terms):
        litter = set()
    for term in terms:
        pattern = (term[1:] if term[0] in "+-" else term).strip().casefold()
        meant = {n for n in names if pattern == n.casefold() or fnmatchcase(n.casefold(), pattern)}
        if not meant:
            raise SettingsError(f"--litter-classes has '{term}'; expected {', '.join(names)}")
        litter = litter - meant if term[0] == "-" else litter | meant
    for title, side in (("Litter", True), ("Not litter", False)):
        log.info(f"{title}: {', '.join(n for n in names if (n in litter) == side) or 'none'}")
    return [_with_not_litter(one, frozenset(one.classes[1:]) - litter) for one in datasets]


def _with_not_litter(dataset: Dataset, not_litter: frozenset[str]) -> Dataset:
    samples = tuple(replace(sample, not_litter=not_litter) for sample in dataset.samples)
    return Dataset(dataset.classes, not_litter, samples)
