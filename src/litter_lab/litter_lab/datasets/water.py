"""The kinds of water that an enhancer is scored in, and that its training can leave out."""

from enum import Enum


class Water(str, Enum):
    GREEN = "green"
    TEAL = "teal"
    BLUE = "blue"
