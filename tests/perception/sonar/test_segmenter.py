import numpy as np
import pytest

from litter_perception.errors import ModelError
from litter_perception.sonar.measurement import measure
from litter_perception.sonar.ping import Ping, ping_from_image
from litter_perception.sonar.profile import SonarProfile
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings
from perception.sonar import scenes


def highlights(**settings):
    return SonarSegmenter(SonarSettings(model="highlights", **settings))


def ping_of(objects, gain=1.0, sound_speed_m_s=0.0, **layout):
    ranges_m, bearings_rad = scenes.axes(**layout)
    echoes = (scenes.seabed_with(objects, ranges_m, bearings_rad) * gain).astype(np.uint8)
    return scenes.polar_ping(echoes, ranges_m, bearings_rad, sound_speed_m_s=sound_speed_m_s)


def places(result):
    found = [measure(result, one) for one in result.instances]
    return np.array(sorted((one.range_m, np.degrees(one.bearing_rad)) for one in found))


def test_an_echo_with_a_shadow_is_unknown_litter():
    result = highlights()(ping_of([(2, -5)]))
    assert [result.label(one) for one in result.litter] == ["unknown"]


def test_an_echo_without_a_shadow_is_not():
    ping = ping_of([(2, -5)])
    ping.echoes[ping.echoes == 25] = 80
    assert highlights()(ping).instances == ()


def test_a_threshold_of_one_leaves_only_the_echoes_to_range_by():
    result = highlights(threshold=1)(ping_of([(2, -5)]))
    assert (result.instances, result.blind) == ((), False)
    assert result.sonar.echoes.max() == 200


def test_place_and_size_hold_when_the_operator_changes_range_and_gain():
    segmenter = highlights()
    for far_m, gain in [(3, 1), (5, 1), (5, 0.3), (8, 1.2), (3, 0.5)]:
        result = segmenter(ping_of([(2, 6)], gain, far_m=far_m))
        (found,) = (measure(result, one) for one in result.instances)
        assert found.range_m == pytest.approx(2, abs=0.02)
        assert np.degrees(found.bearing_rad) == pytest.approx(6, abs=0.3)
        assert (found.depth_m, found.width_m) == pytest.approx((0.1, 0.16), abs=0.05)


def test_objects_across_a_wide_fan_are_each_found_once_even_on_seams():
    # Three bands of 3.1 m meet at 3.8 and 6.9 m, and the nearest has seams at 13° and 39°.
    objects = [(2.0, 13), (2.5, -39), (3.8, 55), (6.9, -60), (9.0, 0)]
    result = highlights()(ping_of(objects, beams=512, samples=1000, fan_deg=130, far_m=10))
    np.testing.assert_allclose(places(result)[:, 0], np.array(objects)[:, 0], atol=0.03)
    np.testing.assert_allclose(places(result)[:, 1], np.array(objects)[:, 1], atol=0.4)


def test_a_fan_image_with_a_profile_gives_metres():
    ping = ping_of([(3, -20)], beams=256, fan_deg=60, near_m=0)
    ahead_m, left_m = np.meshgrid(np.linspace(4, 0, 600), np.linspace(2, -2, 600), indexing="ij")
    place = np.hypot(ahead_m, left_m), np.arctan2(left_m, ahead_m)
    rows, columns = np.rint(ping.geometry.grid.pixel(*place)).astype(int)
    fan = ping.echoes[rows, columns] * ping.geometry.covers(*place)
    result = highlights()(ping_from_image(fan, SonarProfile(field_of_view_deg=60, max_range_m=4)))
    assert (result.width, result.height) == (600, 600)
    np.testing.assert_allclose(places(result), [(3, -20)], rtol=0.01)


def test_a_picture_of_unknown_scale_has_masks_and_no_metres():
    result = highlights()(Ping(np.flipud(ping_of([(2, 0)]).echoes).copy()))
    assert result.sonar is None
    assert measure(result, result.instances[0]) is None


def test_the_true_speed_of_sound_corrects_ranges():
    result = highlights(sound_speed_m_s=1450)(ping_of([(3, 0)], sound_speed_m_s=1500))
    assert places(result)[0, 0] == pytest.approx(2.9, abs=0.02)


def test_the_coarse_echoes_ascend_whatever_the_pings_order():
    ranges_m, bearings_rad = (axis[::-1] for axis in scenes.axes())
    echoes = scenes.seabed_with([(3, 10)], ranges_m, bearings_rad)
    view = highlights()(scenes.polar_ping(echoes, ranges_m, bearings_rad)).sonar
    rows, columns = np.nonzero(view.echoes > 150)
    range_m = np.linspace(*view.range_limits_m, view.echoes.shape[0])[rows].mean()
    bearing_rad = np.linspace(*view.bearing_limits_rad, view.echoes.shape[1])[columns].mean()
    assert (range_m, np.degrees(bearing_rad)) == pytest.approx((3, 10), rel=0.02)


def test_a_misspelt_model_names_the_choices():
    with pytest.raises(ModelError, match="'highlight' is not 'debris', 'highlights' or a folder"):
        SonarSegmenter(SonarSettings(model="highlight"))
