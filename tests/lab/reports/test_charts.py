import numpy as np
import pytest

from litter_lab.reports.crops import crop_around
from litter_perception.geometry.sonar import PolarGrid, SonarView
from litter_perception.segmentation import Box, Instance, Region, Segmentation
from litter_perception.sonar.top_view import as_fan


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
