"""Tells by its name whether a class is no litter, where no model of ours says so."""

import re
from functools import cache

from litter_perception.labels import LabelTable

UNNAMED = "other"
"""For litter that neither a model nor the pilot has named."""
FAMILY = re.compile(r"(animal|plant|bio|rov|auv)(_|$)", re.IGNORECASE)
"""Data sets begin finer names so, as in `animal_crab` and `rov_cable`."""
_OTHERS = """
    alga bird cucumber echinus fauna flora holothurian people penguin puffin scallop stingray
    auv manipulator robot rov tether vehicle rock stone
"""
OTHERS = frozenset(_OTHERS.split())
"""Beside the label table's living things."""


def names_no_litter(name: str) -> bool:
    """True of `sea urchins` and `animal_etc`, not of `fish trap`: the last word is the thing."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if not words or FAMILY.match(name):
        return bool(words)
    singulars = {words[-1], words[-1].removesuffix("s"), words[-1].removesuffix("es")}
    return any(one in OTHERS or shipped_table().meaning(one) == "living" for one in singulars)


@cache
def shipped_table() -> LabelTable:
    return LabelTable.load()
