"""Checks a vehicle's topics in a bag. A live graph is checked by recording some seconds of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from litter_lab.doctor.finding import Finding, Level
from litter_lab.doctor.mirroring import MirrorCheck
from litter_lab.doctor.timing import SLOWEST_HZ, check_timing
from litter_lab.recordings.bags import BagReader
from litter_lab.replay.feed import Excerpt, Feed, Rejections
from litter_lab.replay.inputs import SENSORS, choose_topics, list_unused
from litter_lab.replay.order import Arrival
from litter_perception import wiring
from litter_perception.camera.blind import is_blind
from litter_perception.configuration import Configuration
from litter_perception.fusion.stage import Fusion
from litter_perception.messages.images import read_frame
from litter_perception.messages.pings import read_ping
from litter_perception.messages.video import AWAITS_KEY_FRAME
from litter_perception.segmentation import BACKGROUND, Segmentation
from litter_perception.settings import OFF
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import HIGHLIGHTS_MODEL

NOTABLE_SHARE = 0.25


def check_bag(
    path: Path,
    configuration: Configuration,
    start_s: float,
    duration_s: float,
    *,
    as_live: bool = False,
) -> Iterator[Finding]:
    with BagReader(path) as bag:
        topics = choose_topics(bag, configuration, as_live=as_live)
        if not as_live:
            yield from _check_choice(bag, configuration, topics)
        excerpt = Excerpt(start_s, start_s + duration_s)
        yield from _check(bag, configuration.for_camera(topics.get("camera")), topics, excerpt)


def _check_choice(
    bag: BagReader, configuration: Configuration, topics: Mapping[str, str]
) -> Iterator[Finding]:
    for role in (*SENSORS, "altitude"):
        if role not in topics and configuration.topic(role).name != OFF:
            cure = f"name its topic with {role}:=, or pass {role}:=none"
            yield Finding("warning", role, f"there is none; {cure}")
    for unused in list_unused(bag, configuration, topics):
        yield Finding("note", "topics", str(unused))


def _check(
    bag: BagReader, configuration: Configuration, topics: Mapping[str, str], excerpt: Excerpt
) -> Iterator[Finding]:
    dry_run, rejections = _DryRun(configuration), Rejections()
    times_ns = defaultdict(list)
    feed = Feed(bag, topics, configuration, rejections, excerpt)
    for arrival in feed:
        if feed.start_ns < arrival.log_ns < feed.end_ns:
            times_ns[arrival.role].append((arrival.stamp_ns, arrival.log_ns))
        with rejections.counting(arrival.role):
            dry_run.take(arrival)

    for loss in bag.damage:
        yield Finding("warning", "bag", loss)
    for role in filter(times_ns.get, SLOWEST_HZ):
        yield from check_timing(role, topics[role], times_ns[role])
    for role, causes in rejections.counts.items():
        for cause, count in causes.most_common(3):
            level: Level = "warning" if cause == AWAITS_KEY_FRAME and times_ns[role] else "error"
            yield Finding(level, role, f"{count} messages of {topics[role]} rejected: {cause}")
    yield from dry_run.findings()


class _DryRun:
    """Runs fusion on empty results, so that it says what it would hold against each sensor."""

    def __init__(self, configuration: Configuration) -> None:
        self._fusion = Fusion(configuration.fusion)
        self._inputs = wiring.FusionInputs(self._fusion, configuration.fusion)
        self._sonar = SonarSegmenter(
            configuration.sonar_segmenter.model_copy(update={"model": HIGHLIGHTS_MODEL})
        )
        self._mirroring = MirrorCheck(self._fusion.transforms, configuration.fusion.target_frame)
        self._reasons: dict[str, Counter[str]] = defaultdict(Counter)

    def take(self, arrival: Arrival) -> None:
        role, fusion = arrival.role, self._fusion
        if role == "camera":
            frame = read_frame(arrival.message)
            height, width = frame.image_bgr.shape[:2]
            empty = Segmentation(width, height, (BACKGROUND,), blind=is_blind(frame.image_bgr))
            fusion.add_camera(replace(empty, stamp_ns=frame.stamp_ns, frame_id=frame.frame_id))
        elif role == "sonar":
            ping = self._sonar(read_ping(arrival.message, self._sonar.profile))
            fusion.add_sonar(replace(ping, instances=()))
            self._mirroring.add(ping)
        else:
            self._inputs.feed(role, arrival.message)
        if role in SENSORS:
            self._reasons[role][getattr(fusion.targets(fusion.now_ns), role).reason] += 1

    def findings(self) -> Iterator[Finding]:
        for sensor, reasons in self._reasons.items():
            usable = reasons.pop("", 0)
            if reasons.total() > NOTABLE_SHARE * (usable + reasons.total()):
                yield Finding(
                    "error", sensor, f"fusion cannot use it: {reasons.most_common(1)[0][0]}"
                )
                continue
            frame = self._fusion.settings.target_frame
            yield Finding("ok", sensor, f"its geometry and TF place it in '{frame}'")
            if sensor == "sonar":
                yield self._mirroring.finding()
        for problem in self._inputs.problems():
            yield Finding("warning", "fusion", problem)
