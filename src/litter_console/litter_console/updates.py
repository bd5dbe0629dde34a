"""What one browser has yet to see, paced for a tether.

A browser asks for each update once it has drawn the last. So a slow one skips pictures, and nothing
queues up for it.
"""

import asyncio
import json
import struct
import time
from dataclasses import asdict

from litter_console.board import Board, Card, Picture, View

TETHER_BITS_PER_S = 1.75e6
"""Leaves room in 2 Mbit/s for the headers of TCP and IP."""
POLL_S = 0.03
HEARTBEAT_S = 0.5


class Tether:
    """One budget for all browsers. Pictures wait for it; the rest only counts against it."""

    def __init__(self) -> None:
        self._free_s = 0.0

    @property
    def is_free(self) -> bool:
        return time.monotonic() >= self._free_s

    def charge(self, size_bytes: int) -> None:
        self._free_s = max(self._free_s, time.monotonic()) + 8 * size_bytes / TETHER_BITS_PER_S


class Updates:
    def __init__(self, board: Board, tether: Tether) -> None:
        self._board, self._tether = board, tether
        self._fields: dict[str, object] = {}
        self._cards: dict[int, Card] = {}
        self._pictures: dict[str, Picture] = {}

    async def next(self) -> bytes:
        """The length of a JSON text, that text, and the JPEGs that it lists."""
        asked_s = time.monotonic()
        while True:
            view = self._board.view()
            changes, pictures = self._changes(view), self._new_pictures(view)
            if changes or pictures or time.monotonic() - asked_s > HEARTBEAT_S:
                break
            await asyncio.sleep(POLL_S)
        changes["pictures"] = [_describe(*one, asked_s) for one in pictures.items()]
        text = json.dumps(changes, default=asdict, separators=(",", ":")).encode()
        jpegs = (picture.jpeg for picture in pictures.values())
        update = b"".join([struct.pack(">I", len(text)), text, *jpegs])
        self._tether.charge(len(update))
        return update

    def _changes(self, view: View) -> dict[str, object]:
        fields = {key: one for key, one in vars(view).items() if key not in ("cards", "pictures")}
        changes = {
            key: one
            for key, one in fields.items()
            if key not in self._fields or self._fields[key] != one
        }
        if view.cards != self._cards:
            changed = (one for one in view.cards.values() if self._cards.get(one.id) != one)
            changes["changed"] = [{**asdict(one), "revision": one.revision} for one in changed]
            changes["gone"] = list(self._cards.keys() - view.cards.keys())
        self._fields, self._cards = fields, dict(view.cards)
        return changes

    def _new_pictures(self, view: View) -> dict[str, Picture]:
        if not self._tether.is_free:
            return {}
        new = {key: one for key, one in view.pictures.items() if self._pictures.get(key) is not one}
        self._pictures |= new
        return new


def _describe(sensor: str, picture: Picture, asked_s: float) -> dict[str, object]:
    return {
        "sensor": sensor,
        "bytes": len(picture.jpeg),
        "width": picture.width,
        "height": picture.height,
        "stamp_ns": str(picture.stamp_ns),  # JavaScript's numbers would round it.
        "shapes": picture.shapes,
        # As of the browser's request, so that time on the link counts and no clocks need agree.
        "age_s": round(asked_s - picture.arrival_s, 3),
    }
