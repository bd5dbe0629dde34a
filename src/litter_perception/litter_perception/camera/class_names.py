"""What a class's name says of it, where no model of ours does."""

import re

FAMILIES = frozenset({"animal", "plant", "bio", "rov", "auv"})
"""Data sets begin finer names with these, as in `animal_crab` and `rov_cable`."""
_NOT_LITTER = """
    algae alga anemone bird coral crab cucumber diver dolphin echinus eel fauna fish flora
    holothurian human jellyfish kelp lobster manipulator octopus penguin people person puffin ray
    robot rock scallop seagrass seal seaweed shark shell shrimp snail sponge squid starfish
    stingray stone swimmer tether turtle urchin vehicle whale
"""
NOT_LITTER = FAMILIES | frozenset(_NOT_LITTER.split())


def names_no_litter(name: str) -> bool:
    """True of `sea urchins` and `animal_etc`, not of `fish trap`: the last word is the thing."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if not words:
        return False
    singulars = {words[-1], words[-1].removesuffix("s"), words[-1].removesuffix("es")}
    return words[0] in FAMILIES or not singulars.isdisjoint(NOT_LITTER)


def is_number(name: str) -> bool:
    """Such as `3` or `class3`, which may stand for a net or a diver."""
    return re.fullmatch(r"(class)?[ _-]?\d+", name.lower()) is not None
