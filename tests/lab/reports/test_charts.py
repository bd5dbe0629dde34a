import numpy as np
import pytest

from litter_lab.reports.crops import crop_around
from litter_lab.reports.plot import Plot
from litter_lab.reports.timeline import MAX_POINTS, SensorTimeline, Spread, Track
from litter_perception.segmentation import Box, Instance, Region, Segmentation
from litter_perception.sonar.geometry import PolarGrid, SonarView
from litter_perception.sonar.top_view import as_fan


def test_map_has_one_scale_with_y_up_and_shows_every_point():
    plot = Plot.map_of(700, 400, np.array([[500_000.0, -3], [500_001, 40]]))
    assert plot.x.px_per_unit == pytest.approx(-plot.y.px_per_unit)
    assert plot.y.high_px < plot.y.px(40) < plot.y.px(-3) < plot.y.low_px
    assert "500000" in [text for _, text in plot.x.ticks()]


def test_a_long_dive_keeps_few_points_but_its_one_gap():
    timeline, track = SensorTimeline(), Track()
    times_s = np.r_[np.arange(0, 2000, 0.1), np.arange(2003, 4000, 0.1)]
    for time_s in times_s:
        timeline.add_input(time_s)
        timeline.detections.add(time_s, 7 if time_s == 2003 else 0)
        track.add(time_s / 2, 0)
    assert timeline.gaps_s(4000) == [pytest.approx((1999.9, 2003))]
    assert len(timeline.detections.points()) <= MAX_POINTS
    assert timeline.detections.points()[:, 1].max() == 7
    assert len(track.points_m) <= 4 * MAX_POINTS


def test_sensor_that_falls_silent_has_a_gap_until_the_end():
    timeline = SensorTimeline()
    for time_s in (0, 1, 2):
        timeline.add_input(time_s)
    assert timeline.gaps_s(10) == [(2, 10)]


def test_percentiles_agree_with_numpy_to_two_digits():
    values, spread = np.random.default_rng(0).lognormal(3, 1, 5000), Spread()
    for value in values:
        spread.add(value)
    assert spread.percentile(95) == pytest.approx(np.percentile(values, 95), rel=0.05)


def test_crop_of_an_object_in_the_corner_stays_inside_the_picture():
    image = np.full((200, 300, 3), 90, np.uint8)
    image[180:, 280:] = 250
    crop = crop_around(image, Box(280, 180, 20, 20), 96)
    assert (crop[5, 5, 0], crop[80, 80, 0]) == (90, 250)


@pytest.mark.parametrize("beam_major", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_echo_to_port_is_drawn_on_the_left_at_its_range(order, beam_major):
    ranges_m, bearings_rad = np.linspace(1, 5, 200), np.linspace(-0.5, 0.5, 100)[::order]
    mask = np.outer(abs(ranges_m - 4) < 0.1, abs(bearings_rad - 0.3) < 0.03)
    mask = np.ascontiguousarray(mask.T) if beam_major else mask
    echoes = mask.astype(np.uint8) * 255
    grid = PolarGrid(ranges_m, bearings_rad, beam_major)
    view = SonarView(grid, "x_forward", 0.2, echoes, (1, 5), (-0.5, 0.5))
    can = Instance(Region.from_mask(mask), 1, 0.9, np.array([0.1, 0.9]))
    ping = Segmentation(*mask.shape[::-1], ("background", "can"), (can,), sonar=view)
    picture, fan = as_fan(echoes, ping)
    rows, columns = fan.instances[0].region.pixels()
    # The picture spans the far arc's width, and from the near corners to the far arc.
    left_m, top_m = 5 * np.sin(0.5) - 4 * np.sin(0.3), 5 - 4 * np.cos(0.3)
    assert columns.mean() / fan.width == pytest.approx(left_m / (10 * np.sin(0.5)), abs=0.01)
    assert rows.mean() / fan.height == pytest.approx(top_m / (5 - np.cos(0.5)), abs=0.01)
    assert picture[rows, columns].mean() > 200
