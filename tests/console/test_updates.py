"""What crosses the tether."""

import asyncio
import json
from dataclasses import replace

from litter_console.board import Board, Card, Picture, View
from litter_console.updates import Tether, Updates

CAN = Card(1, "can", "can", "", "collect", 0.9, "", "", (1.0, 2.0), {})


class Still(Board):
    crop = decide = None

    def __init__(self):
        self.cards, self.pictures = {1: CAN, 2: replace(CAN, id=2)}, {}

    def view(self):
        return View("live", "", self.cards, (), pictures=self.pictures)

    def show(self, stamp_ns):
        self.pictures = {"camera": Picture(b"jpeg", 4, 3, stamp_ns, [], 0.0)}


def receive(updates):
    update = asyncio.run(updates.next())
    return json.loads(update[4 : 4 + int.from_bytes(update[:4], "big")])


def test_a_slow_browser_gets_only_the_newest_picture_with_its_exact_stamp():
    board = Still()
    updates = Updates(board, Tether())
    for stamp_ns in (2**60, 2**60 + 1):
        board.show(stamp_ns)
    assert [one["stamp_ns"] for one in receive(updates)["pictures"]] == [str(2**60 + 1)]


def test_on_a_full_tether_pictures_wait_and_only_changed_targets_are_sent():
    board, tether = Still(), Tether()
    updates = Updates(board, tether)
    assert len(receive(updates)["changed"]) == 2
    tether.charge(10**9)
    board.show(1)
    board.cards = {1: replace(CAN, verdict="rejected")}
    update = receive(updates)
    assert update.keys() == {"changed", "gone", "pictures"} and not update["pictures"]
    assert [one["verdict"] for one in update["changed"]] == ["rejected"] and update["gone"] == [2]
