"""Follows the nodes while a browser watches, and subscribes to nothing otherwise."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from rclpy.node import Node

from litter_console.board import Board, Card, Picture, PilotAction, View
from litter_console.live.crops import Crop, Crops
from litter_console.live.health import DIAGNOSTICS_TYPE, Diagnoses
from litter_console.live.pictures import picture_of
from litter_console.live.services import Service
from litter_console.live.vehicle import VehiclePose
from litter_perception.configuration import Configuration
from litter_perception.drawing import as_fan_with
from litter_perception.errors import InputError
from litter_perception.fusion.target import SensorStatus, Target, TargetList
from litter_perception.inputs import INPUT_TYPES
from litter_perception.messages.factory import Message
from litter_perception.messages.previews import PREVIEW_TYPE, read_preview, small_jpeg
from litter_perception.messages.targets import read_targets
from litter_ros.inputs import FOLLOW_PERIOD_S, FollowedTopic
from litter_ros.segmenter_outputs import TARGETS_LIFE_S, TARGETS_TYPE

SENSORS = ("camera", "sonar")
LINGER_S = 3.0
"""So that a reload does not wait for discovery."""


class LiveBoard(Board):
    """The node's thread replaces whole values, and the server's thread only reads them."""

    def __init__(self, node: Node, configuration: Configuration) -> None:
        self._node, self._configuration = node, configuration
        self._decider = Service(
            node, configuration.resolve("decide_target"), "litter_msgs/srv/DecideTarget", "fusion"
        )
        self._pose, self._crops = VehiclePose(configuration.fusion), Crops()
        self._inputs: list[FollowedTopic] = []
        self._list: TargetList | None = None
        self._listed_s = self._watched_s = -math.inf
        self._targets: dict[int, Target] = {}
        self._cards: dict[int, Card] = {}
        self._crops_shown: dict[int, dict[str, Crop]] = {}
        self._pictures: dict[str, Picture] = {}
        self._classes: dict[str, tuple[str, ...]] = dict.fromkeys(SENSORS, ())
        self._diagnoses = Diagnoses(configuration)
        self._vehicle: tuple[float, float, float] | None = None
        self._z_down = False
        self._listen("targets/preview", [TARGETS_TYPE], self._take_targets, depth=1)
        self._listen("/diagnostics", [DIAGNOSTICS_TYPE], self._diagnoses.take)
        for sensor in SENSORS:
            self._listen(
                f"{sensor}/preview", [PREVIEW_TYPE], partial(self._take_preview, sensor), depth=1
            )
        for role, topic in self._pose.topics.items():
            self._listen(topic, INPUT_TYPES[role], partial(self._pose.feed, role))
        node.create_timer(FOLLOW_PERIOD_S, self._follow)

    def view(self) -> View:
        targets = self._list
        statuses = {one: getattr(targets, one, SensorStatus("silent")) for one in SENSORS}
        heard = time.monotonic() - self._listed_s < TARGETS_LIFE_S
        silence = f"No targets arrive from {self._configuration.resolve('fusion')}."
        return View(
            "live",
            self._configuration.namespace,
            self._cards,
            tuple(dict.fromkeys(self._classes["camera"] + self._classes["sonar"])),
            self._diagnoses.health(statuses) if heard else (),
            alarm="" if heard else silence,
            sensors=tuple(one for one in SENSORS if statuses[one].state != "off"),
            pictures=self._pictures,
            vehicle=self._vehicle,
            z_down=self._z_down,
        )

    def crop(self, target_id: int, sensor: str) -> bytes | None:
        crop = self._crops_shown.get(target_id, {}).get(sensor)
        return crop.jpeg if crop else None

    async def decide(self, target_id: int, action: PilotAction, label: str) -> str:
        return await self._decider.ask(id=target_id, action=action, label=label)

    def _listen(
        self, topic: str, typenames: Sequence[str], take: Callable[[Message], None], depth: int = 30
    ) -> None:
        def take_or_skip(message: Message) -> None:
            try:
                take(message)
            except InputError as error:
                self._node.get_logger().warning(f"{topic}: {error}", throttle_duration_sec=10)

        name = self._configuration.resolve(topic)
        self._inputs.append(
            FollowedTopic(
                self._node, name, typenames, take_or_skip, wanted=self._wanted, depth=depth
            )
        )

    def _wanted(self) -> bool:
        return time.monotonic() - self._watched_s < LINGER_S

    def _follow(self) -> None:
        if self.watchers:
            self._watched_s = time.monotonic()
        for source in self._inputs:
            source.follow()
        if self._list and self._wanted():
            self._vehicle = self._pose.in_frame(self._list.frame_id)

    def _take_targets(self, message: Message) -> None:
        listed = read_targets(message)
        self._targets = {one.id: one for one in (*listed.targets, *listed.rejected)}
        crops = self._crops_shown = {one.id: self._crops.of(one) for one in self._targets.values()}
        self._cards = {one.id: _card(one, crops[one.id]) for one in self._targets.values()}
        if listed.targets:
            # The sensors look down at the litter, whichever way Z points.
            self._z_down = bool(sum(one.bearing[2] for one in listed.targets) > 0)
        self._list, self._listed_s = listed, time.monotonic()

    def _take_preview(self, sensor: str, message: Message) -> None:
        preview = read_preview(message)
        result, jpeg, image = preview.segmentation, preview.jpeg, cache(preview.image)
        targets = [self._targets.get(one) for one in preview.target_ids]
        if sensor == "sonar":
            fan, result, targets = as_fan_with(image(), result, targets)
            jpeg, image = small_jpeg(sensor, fan), cache(lambda: fan)
        else:
            self._crops.remember(preview)
        self._pictures = self._pictures | {sensor: picture_of(jpeg, result, targets)}
        self._crops.offer(sensor, image, result, targets)
        litter = tuple(one for one in result.classes[1:] if one not in result.not_litter)
        self._classes = self._classes | {sensor: litter}


def _card(target: Target, crops: Mapping[str, Crop]) -> Card:
    x, y, _ = (round(float(one), 2) for one in target.position_m)
    rejected = target.status == "rejected"
    return Card(
        id=target.id,
        label=target.label,
        model_label=target.model_label,
        kind=target.kind,
        handling=target.handling,
        score=round(target.score, 2),
        verdict="rejected" if rejected else "confirmed" if target.approved else "",
        note="" if rejected else target.reason,
        position_m=(x, y) if target.range_known else None,
        pictures={sensor: crop.version for sensor, crop in crops.items()},
        origin=str(target.first_seen_ns),
    )
