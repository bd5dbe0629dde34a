"""Times the live graph, from each sensor message's sending to its results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from litter_cli.live.bench.playback import INPUTS, Playback, play_dive, prepared_graph
from litter_lab.bench.dives import Dives
from litter_lab.bench.timing import Row
from litter_perception.messages.factory import read_time
from litter_perception.messages.segmentation import read_segmentation
from litter_perception.stamps import NS_PER_S

FRESH_NS = 2 * NS_PER_S
KEYFRAMES = "keyframe to segmentation"
EAGER_PAPER = ("camera_model:=paper", "camera_segmenter.device:=torch")


def time_graph(assignments: Sequence[str], dives: Dives, *, baselines: bool) -> Iterator[Row]:
    configuration = prepared_graph(*assignments)
    ours = {row.case: row for row in graph_rows(play_dive(dives.whole, configuration))}
    yield from ours.values()
    for row in graph_rows(play_dive(dives.wide_fan, configuration)):
        yield replace(row, case=f"wide fan: {row.case}")
    if not baselines or KEYFRAMES not in ours:
        return
    theirs = _camera_rows(play_dive(dives.whole, prepared_graph(*assignments, *EAGER_PAPER)))
    if paper := next((row for row in theirs if row.case == KEYFRAMES), None):
        ratio = ours[KEYFRAMES].figures["rate_hz"] / paper.figures["rate_hz"]
        yield Row(f"paper, eager PyTorch: {KEYFRAMES}", paper.figures | {"times_ours": ratio})
    else:
        yield Row("paper, eager PyTorch: no keyframe within the dive")


def graph_rows(playback: Playback) -> Iterator[Row]:
    figures = {
        "start_to_active_s": playback.start_to_active_s,
        "start_to_output_s": playback.start_to_active_s + _slowest_first_look_s(playback),
        "memory_mb": playback.memory_mb,
    }
    yield Row("all nodes", figures)
    if playback.came["sonar/segmentation"]:
        yield from _sonar_rows(playback)
    if playback.came["camera/segmentation"]:
        yield from _camera_rows(playback)


def _slowest_first_look_s(playback: Playback) -> float:
    """From a sensor's first message to the first result of its model."""
    waits_s = [0.0]
    for sensor, topic in INPUTS.items():
        looks_s = (at_s for at_s, one in playback.came[f"{sensor}/segmentation"] if not one.carried)
        if first_s := next(looks_s, None):
            waits_s.append(first_s - min(playback.sent_s[topic].values()))
    return max(waits_s)


def _sonar_rows(playback: Playback) -> Iterator[Row]:
    sent_s = playback.sent_s[INPUTS["sonar"]]
    came_s = {
        read_time(one.header.stamp): at_s for at_s, one in playback.came["sonar/segmentation"]
    }
    latencies_s = [at_s - sent_s[stamp_ns] for stamp_ns, at_s in came_s.items()]
    yield Row.of("ping to segmentation", latencies_s, share=len(came_s) / len(sent_s))
    # A ping has arrived with the first list that rests on it or on a later one.
    lists = playback.came["targets"]
    newest_ns = np.maximum.accumulate([read_time(one.sonar.last_look) for _, one in lists])
    latencies_s = [
        lists[index][0] - sent_s[stamp_ns]
        for stamp_ns in came_s
        if (index := int(np.searchsorted(newest_ns, stamp_ns))) < len(lists)
    ]
    if latencies_s:
        yield Row.of("ping to updated targets", latencies_s)


def _camera_rows(playback: Playback) -> Iterator[Row]:
    sent_s = playback.sent_s[INPUTS["camera"]]
    looked_ns, looked_s, fresh = 0, 0.0, set()
    carried_s: list[float] = []
    keyframes_s: list[float] = []
    for at_s, message in playback.came["camera/segmentation"]:
        result = read_segmentation(message)
        (carried_s if result.carried else keyframes_s).append(at_s - sent_s[result.stamp_ns])
        if not result.carried:
            looked_ns, looked_s = result.stamp_ns, at_s
        if result.stamp_ns - looked_ns < FRESH_NS:
            fresh.add(result.stamp_ns)
    if keyframes_s:
        # Up to the last that was finished, or a slow model would be charged for one left undone.
        rate_hz = len(keyframes_s) / (looked_s - min(sent_s.values()))
        yield Row.of(KEYFRAMES, keyframes_s, rate_hz=rate_hz)
    yield Row.of("frame to mask", carried_s or keyframes_s, share=len(fresh) / len(sent_s))
