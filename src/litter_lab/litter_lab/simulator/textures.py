"""Painted surfaces for the meshes of `shapes`: BGR and opacity, from 0 to 255."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from litter_lab.simulator.meshes import unit_square
from litter_lab.simulator.noise import blotches
from litter_perception.arrays import Array, Pixels

Colour = tuple[int, int, int]
T = TypeVar("T")

SIZE_PX = 512
WHITE, BLACK, SILVER = (245, 245, 245), (32, 30, 30), (205, 203, 200)
RED, ORANGE, YELLOW = (35, 30, 225), (25, 125, 250), (40, 215, 250)
GREEN, BLUE = (60, 160, 25), (200, 90, 20)
PRINTS = (
    (RED, WHITE), (RED, WHITE), (BLUE, WHITE), (GREEN, WHITE), (ORANGE, BLUE), (YELLOW, RED),
    (WHITE, RED), (WHITE, BLUE),
)  # fmt: skip
"""Pairs of ground and ink."""


def bottle(rng: Generator) -> Pixels:
    tint, opacity = _pick(
        rng, [((250, 238, 228), 170)] * 2 + [((250, 205, 150), 200), ((70, 160, 45), 235)]
    )
    texture = _canvas(tint, opacity)
    ground, ink = _pick(rng, PRINTS)
    _band(texture, 0.41, 0.69, ground)
    _band(texture, 0.42, 0.44, ink)
    _wave(texture, 0.645, 0.015, ink, 9)
    _print(texture, _pick(rng, ["WATER", "Cola", "AQUA", "Soda"]), ink, 0.47, 0.6, repeats=2)
    _band(texture, 0, 0.075, _pick(rng, [BLUE, RED, WHITE, BLUE]))
    return _weather(rng, texture[::-1], 0.04)


def can(rng: Generator) -> Pixels:
    ground, ink = _pick(rng, PRINTS)
    word = _pick(rng, ["Cola", "SODA", "BEER", "Fizz"])
    # The name runs along the can, as on most.
    sideways = _canvas(ground)
    for top in (0.03, 0.36, 0.69):
        _print(sideways, word, ink, top, top + 0.19, left=0.2, right=0.74)
        _wave(sideways, top + 0.255, 0.02, ink, 7)
    texture = np.rot90(sideways).copy()
    _band(texture, 0, 0.17, SILVER)
    _band(texture, 0.94, 1, SILVER)
    texture[12:34, 60:170, :3] = BLACK
    texture[:26, 335:400, :3] = (140, 140, 140)
    return _weather(rng, texture[::-1], 0.04)


def carton(rng: Generator) -> Pixels:
    texture = _canvas(WHITE)
    ink = _pick(rng, [BLUE, GREEN, ORANGE, RED])
    _band(texture, 0.62, 1, ink)
    _band(texture, 0, 0.2, ink)
    _print(texture, _pick(rng, ["MILK", "JUICE"]), ink, 0.3, 0.45, repeats=4)
    return _weather(rng, np.roll(texture[::-1], SIZE_PX // 8, axis=1), 0.05)


def bucket(rng: Generator) -> Pixels:
    ground, ink = _pick(rng, PRINTS)
    texture = _canvas(ground)
    _print(texture, "PAINT  ", ink, 0.35, 0.6, repeats=3)
    _band(texture, 0, 0.07, ink)
    return _weather(rng, texture[::-1], 0.06)


def tire(rng: Generator) -> Pixels:
    grey = int(rng.integers(48, 66))
    texture = _canvas((grey, grey, grey))
    for row in (0.39, 0.485, 0.58):
        _band(texture, row, row + 0.025, (18, 18, 18))
    texture[150:362, np.arange(SIZE_PX) * 40 / SIZE_PX % 1 < 0.16, :3] = 22
    for row in (0.07, 0.23, 0.76, 0.92):
        _band(texture, row, row + 0.012, (grey - 18,) * 3)
    for top in (0.11, 0.81):
        _print(texture, "RADIAL 175/70     ", (grey + 45,) * 3, top, top + 0.07, repeats=2)
    return _weather(rng, texture[:, ::-1], 0.08)


def rope(rng: Generator) -> Pixels:
    """A row for each place across one strand."""
    colour = _pick(rng, [(215, 130, 40), (40, 130, 245), (150, 200, 225), (60, 205, 235)])
    across, _ = unit_square(SIZE_PX, SIZE_PX)
    lay = 0.4 + 0.6 * np.abs(np.cos(np.pi * across)) ** 0.6
    return _weather(rng, _shade(_canvas(colour), lay), 0.05)


def chain(rng: Generator) -> Pixels:
    return _weather(rng, _canvas(_pick(rng, [(50, 72, 125), (95, 95, 100), (48, 58, 80)])), 0.1)


def bag(rng: Generator) -> Pixels:
    ground, ink = _pick(
        rng, [(WHITE, RED), (WHITE, BLUE), ((245, 175, 90), WHITE), (BLACK, YELLOW), (YELLOW, RED)]
    )
    texture = _canvas(ground, 240)
    for line, word in enumerate(_pick(rng, [("THANK", "YOU"), ("SUPER", "MARKET")])):
        _print(texture, word, ink, 0.46 + 0.17 * line, 0.58 + 0.17 * line, left=0.22, right=0.78)
    return _weather(rng, texture[::-1, ::-1], 0.02)


def rock(rng: Generator) -> Pixels:
    blue, green, red = (rng.uniform(85, 150) * rng.uniform((0.78, 0.95, 1), (1, 1, 1.12))).tolist()
    texture = _canvas((int(blue), int(green), int(red)))
    weed = blotches(rng, texture.shape[:2], (14, 22)) + blotches(rng, texture.shape[:2], (70, 90))
    texture[weed > rng.uniform(0.8, 2.5), :3] = (58, 92, 84)
    return _weather(rng, texture, 0.13)


def fish(rng: Generator) -> Pixels:
    back = _pick(rng, [(150, 125, 95), (45, 190, 225), (60, 110, 225), (120, 130, 120)])
    down, along = unit_square(SIZE_PX, SIZE_PX)
    belly = np.clip((down - 0.42) * 3.5, 0, 0.85)[..., None] * (along < 0.78)[..., None]
    texture = _canvas(back)
    texture[..., :3] = texture[..., :3] * (1 - belly) + np.array(WHITE) * belly
    stripes = (np.sin(along * rng.uniform(45, 65)) > 0.45) & (along > 0.22) & (along < 0.76)
    scales = 0.06 * np.sin(along * 230) * np.sin(down * 140)
    texture = _shade(texture, 0.94 + scales - rng.choice([0.15, 0.55]) * stripes)
    cv2.ellipse(texture, (55, 260), (48, 105), 0, -65, 65, (70, 70, 70, 255), 3)
    cv2.ellipse(texture, (42, 228), (14, 23), 0, 0, 360, (*WHITE, 255), cv2.FILLED)
    cv2.ellipse(texture, (42, 228), (9, 15), 0, 0, 360, (5, 5, 5, 255), cv2.FILLED)
    return texture


def _pick(rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def _canvas(colour: Colour, opacity: int = 255) -> Pixels:
    return np.full((SIZE_PX, SIZE_PX, 4), (*colour, opacity), np.uint8)


def _band(texture: Pixels, top: float, bottom: float, colour: Colour) -> None:
    texture[round(top * SIZE_PX) : round(bottom * SIZE_PX)] = (*colour, 255)


def _wave(texture: Pixels, row: float, height: float, colour: Colour, thickness_px: int) -> None:
    x = np.linspace(0, 1, 60)
    points = np.column_stack([x, row + height * np.sin(4 * np.pi * x)]) * SIZE_PX
    cv2.polylines(texture, [points.astype(np.int32)], False, (*colour, 255), thickness_px)


def _print(
    texture: Pixels,
    words: str,
    ink: Colour,
    top: float,
    bottom: float,
    left: float = 0,
    right: float = 1,
    repeats: int = 1,
) -> None:
    """Stretches bold words over a part of the texture."""
    font = cv2.FONT_HERSHEY_DUPLEX
    (width, height), _ = cv2.getTextSize(words, font, 2, 5)
    stencil = np.zeros((height + 8, width + 24), np.uint8)
    cv2.putText(stencil, words, (12, height + 2), font, 2, 255, 5)
    y0, y1, x0, x1 = (round(share * SIZE_PX) for share in (top, bottom, left, right))
    inked = cv2.resize(np.tile(stencil, repeats), (x1 - x0, y1 - y0)) > 127
    texture[y0:y1, x0:x1, :3][inked] = ink


def _shade(texture: Pixels, factor: Array) -> Pixels:
    shaded = texture.copy()
    shaded[..., :3] = np.clip(texture[..., :3] * factor[..., None], 0, 255)
    return shaded


def _weather(rng: Generator, texture: Pixels, amount: float) -> Pixels:
    stains = sum(blotches(rng, texture.shape[:2], (cells, cells)) for cells in (8, 40, 150))
    return _shade(texture, np.asarray(1 + amount / 1.5 * stains))
