import numpy as np
import pytest

from litter_lab.replay.feed import MAX_CAUSES, Rejections
from litter_lab.replay.result import list_rejections
from litter_lab.replay.timeline import MAX_POINTS, Percentiles, SensorTimeline, VehiclePath
from litter_perception.errors import InputError
from litter_perception.fusion.target import SensorStatus
from litter_perception.segmentation import Segmentation

NOTHING = Segmentation(8, 8, ("background",))


def timeline_of(times_s, answered_s=None, latency_s=0.01):
    timeline = SensorTimeline("sonar", start_s=0)
    for time_s in times_s:
        timeline.add_input(time_s)
    for time_s in times_s if answered_s is None else answered_s:
        timeline.add_result(time_s, NOTHING, latency_s)
    return timeline


def spans(timeline, end_s):
    return {one.cause: list(one.spans_s) for one in timeline.dropouts(end_s)}


@pytest.mark.parametrize(
    ("times_s", "silent_s"),
    [
        ([], [(0, 10)]),
        (range(6, 11), [(0, 6)]),
        (range(3), [(2, 10)]),
        ([0, 1, 2, 7, 8, 9], [(2, 7)]),
    ],
)
def test_silence_is_a_dropout_wherever_it_lies(times_s, silent_s):
    assert spans(timeline_of(times_s), 10) == {"nothing came from it": silent_s}


def test_each_dropout_has_its_own_cause():
    timeline = timeline_of([*range(10), *range(20, 41)], answered_s=[*range(10), *range(30, 41)])
    for time_s in range(41):
        blind, untied = 2 < time_s <= 5, 33 < time_s <= 38
        reason = "dark" if blind else f"TF ends {time_s - 33}.5 s earlier" if untied else ""
        timeline.add_status(time_s, SensorStatus("blind" if reason else "ok", reason))
    assert spans(timeline, 40) == {
        "nothing came from it": [(9, 20)],
        "its messages came, but gave no result": [(20, 30)],
        "dark": [(2, 5)],
        "TF ends 1.5 s earlier": [(33, 38)],
    }


@pytest.mark.parametrize(("latency_s", "shown_ms"), [(0.02, 20), (-0.004, 0), (-3600, None)])
def test_latency_is_never_negative_and_unknown_across_two_clocks(latency_s, shown_ms):
    assert timeline_of([0, 1], latency_s=latency_s).summary().median_latency_ms == shown_ms


def test_a_long_dive_keeps_few_points_but_both_of_two_close_gaps():
    times_s = np.r_[np.arange(0, 1000, 0.25), 1002, np.arange(1003, 2000, 0.25)].tolist()
    timeline, path = timeline_of(times_s), VehiclePath()
    for time_s in times_s:
        path.add(time_s / 2, 0)
    assert spans(timeline, 2000) == {"nothing came from it": [(999.75, 1002), (1002, 1003)]}
    assert len(timeline.summary().detections) <= MAX_POINTS
    assert len(path.points_m) <= 4 * MAX_POINTS


def test_percentiles_agree_with_numpy_to_two_digits():
    values, percentiles = np.random.default_rng(0).lognormal(3, 1, 5000), Percentiles()
    for value in values:
        percentiles.add(value)
    assert percentiles.at(95) == pytest.approx(np.percentile(values, 95), rel=0.05)


def test_driver_that_fails_in_a_new_way_each_time_gives_few_notices():
    rejections = Rejections()
    for size in range(1000):
        with rejections.counting("camera"):
            raise InputError(f"the JPEG is cut off after {size} bytes")
    notices = list_rejections({"camera": "/eye"}, rejections)
    assert len(notices) == MAX_CAUSES + 1
    assert notices[0] == f"/eye: {1000 - MAX_CAUSES} rejected: other causes"
