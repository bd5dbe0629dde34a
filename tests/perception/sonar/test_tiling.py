import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litter_perception.sonar.ping import Ping
from litter_perception.sonar.tiling import Tiling, model_view
from perception.sonar import scenes


def blank(**layout):
    ranges_m, bearings_rad = scenes.axes(**layout)
    echoes = np.full((len(ranges_m), len(bearings_rad)), 80, np.uint8)
    return scenes.polar_ping(echoes, ranges_m, bearings_rad)


@pytest.mark.parametrize(
    "layout",
    [{"far_m": 2}, {"far_m": 5, "samples": 1000}, {"beams": 48, "near_m": 3.3, "far_m": 23.4}],
)
def test_an_aris_ping_is_one_tile(layout):
    assert len(model_view(blank(**layout))) == 1


def test_a_wide_long_fan_keeps_the_models_scale():
    tiling = Tiling.of(blank(beams=512, samples=1000, fan_deg=130, far_m=10))
    assert tiling.metres_per_px <= 0.011


def test_past_max_tiles_the_view_coarsens():
    ping = blank(beams=512, samples=1000, fan_deg=130, far_m=10)
    assert len(Tiling.of(ping, max_tiles=6).cut(ping.echoes)) <= 6


def test_a_square_on_the_seabed_is_square_and_its_shadow_points_up_at_the_fans_edge():
    ranges_m, bearings_rad = scenes.axes(beams=512, samples=800, fan_deg=130)
    echoes = scenes.seabed_with([(3, 52)], ranges_m, bearings_rad, depth_m=0.3, width_m=0.3)
    tiling = Tiling.of(scenes.polar_ping(echoes, ranges_m, bearings_rad))
    tile = max(tiling.cut(echoes), key=lambda one: (one > 150).sum())
    rows, columns = np.nonzero(tile > 150)
    assert np.ptp(rows) * tiling.metres_per_px == pytest.approx(0.3, abs=0.03)
    assert np.ptp(columns) * tiling.metres_per_px == pytest.approx(0.3, abs=0.03)
    middle = round(columns.mean())
    assert tile[rows.min() - 20 : rows.min() - 5, middle].max() < 40


def test_port_is_on_the_left_of_a_tile():
    ranges_m, bearings_rad = scenes.axes()
    echoes = scenes.seabed_with([(3, 10)], ranges_m, bearings_rad)
    (tile,) = model_view(scenes.polar_ping(echoes, ranges_m, bearings_rad))
    assert np.nonzero(tile > 150)[1].max() < 160


@given(
    fan_deg=st.floats(10, 170),
    near_m=st.floats(0, 5),
    depth_m=st.floats(0.5, 60),
    max_tiles=st.integers(1, 8),
)
def test_each_sample_comes_back_from_its_own_place(fan_deg, near_m, depth_m, max_tiles):
    ping = blank(beams=64, samples=100, fan_deg=fan_deg, near_m=near_m, far_m=near_m + depth_m)
    tiling, grid = Tiling.of(ping, max_tiles), ping.geometry.grid
    rows, columns = np.mgrid[1:99, 1:63]
    x, y = np.moveaxis(tiling.source_px.reshape(-1, 2)[tiling.atlas_index[rows, columns]], -1, 0)
    in_fan = x >= 0
    shown = np.interp(y, range(100), grid.ranges_m) * np.exp(
        1j * np.interp(x, range(64), grid.bearings_rad)
    )
    true = grid.ranges_m[rows] * np.exp(1j * grid.bearings_rad[columns])
    assert in_fan.mean() > 0.8
    assert np.abs(shown - true)[in_fan].max() <= 0.75 * tiling.metres_per_px


@pytest.mark.parametrize("shape", [(480, 320), (960, 640), (300, 150), (480, 1300)])
def test_a_mask_of_any_picture_survives_cutting_and_restoring(shape):
    mask = np.zeros(shape, np.uint8)
    mask[shape[0] // 4 : shape[0] // 2, shape[1] // 5 : -10] = 3
    tiling = Tiling.of(Ping(mask))
    assert (tiling.restore(tiling.cut_labels(mask)) != mask).sum() < 0.02 * (mask > 0).sum()


def test_the_view_is_the_same_at_any_gain():
    echoes = np.random.default_rng(0).integers(10, 25, (480, 320), dtype=np.uint8)
    difference = model_view(Ping(echoes * 5)).astype(int) - model_view(Ping(echoes))
    assert np.abs(difference).max() <= 1
