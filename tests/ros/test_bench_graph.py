"""The live benchmark's arithmetic, on a playback whose timings are known."""

import pytest

from litter_cli.live.bench.graph import graph_rows
from litter_cli.live.bench.playback import INPUTS, Playback
from litter_perception.messages.factory import write_time
from litter_perception.messages.segmentation import write_segmentation
from litter_perception.segmentation import BACKGROUND, Segmentation
from litter_perception.stamps import NS_PER_S
from litter_ros.factory import make


def playback_of(sensor, results):
    """Inputs are stamped and sent at 1 to 10 s. A result is its stamp, arrival and if carried."""
    playback = Playback(start_to_active_s=4)
    playback.sent_s[INPUTS[sensor]] = {second * NS_PER_S: second for second in range(1, 11)}
    for stamp_s, came_s, carried in results:
        result = Segmentation(2, 2, (BACKGROUND,), stamp_ns=stamp_s * NS_PER_S, carried=carried)
        playback.came[f"{sensor}/segmentation"].append((came_s, write_segmentation(make, result)))
    return playback


def figures_of(playback):
    return {row.case: row.figures for row in graph_rows(playback)}


def test_a_ping_that_no_list_names_waits_for_the_next_list():
    playback = playback_of("sonar", [(second, second + 0.1, False) for second in (1, 2, 3, 4)])
    for newest_s, came_s in ((0, 1.05), (1, 1.2), (3, 3.2)):
        targets = make("litter_msgs/msg/TargetArray")
        targets.sonar.last_look = write_time(make, newest_s * NS_PER_S)
        playback.came["targets"].append((came_s, targets))
    figures = figures_of(playback)
    assert figures["ping to segmentation"]["share"] == 0.4
    assert figures["ping to updated targets"]["mean_ms"] == pytest.approx((200 + 1200 + 200) / 3)


def test_a_slow_models_rate_and_first_output_count_only_finished_keyframes():
    carried = [(second, second + 0.01, True) for second in range(1, 11)]
    results = sorted([*carried, (1, 2.5, False), (3, 4.5, False)], key=lambda one: one[1])
    figures = figures_of(playback_of("camera", results))
    assert figures["keyframe to segmentation"]["rate_hz"] == pytest.approx(2 / 3.5)
    assert figures["all nodes"]["start_to_output_s"] == pytest.approx(4 + 1.5)
    # Only the keyframes' own results rest on a look that is under 2 s old.
    assert figures["frame to mask"]["share"] == 0.2
