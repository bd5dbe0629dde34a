import math

import numpy as np
import pytest

from litter_lab.survey.earth import Fix, Site, georeference, places
from litter_lab.survey.model import Survey
from litter_perception.errors import InputError
from surveys import item

# The lengths of a degree at 45°, on WGS 84, from the published tables.
NORTH_M, EAST_M = 111_132, 78_847


def place_of(position_m, tie, z_down):
    return places(Survey(name="", items=[item(1, position_m)], georeference=tie, z_down=z_down))[1]


def east_north_m(place, longitude=10):
    east_deg = (place.longitude_deg - longitude + 180) % 360 - 180
    return east_deg * EAST_M, (place.latitude_deg - 45) * NORTH_M


def fixes_along(track_m, heading_deg, z_down, noise_m=0.0, longitude=10, seed=0):
    """Of a vehicle whose frame has its origin at 45° north."""
    sine, cosine = math.sin(math.radians(heading_deg)), math.cos(math.radians(heading_deg))
    rng, fixes = np.random.default_rng(seed), []
    for x, y in track_m:
        starboard = y if z_down else -y
        east, north = x * sine + starboard * cosine, x * cosine - starboard * sine
        east, north = rng.normal((east, north), noise_m)
        degrees = 45 + north / NORTH_M, (longitude + east / EAST_M + 180) % 360 - 180
        fixes.append(Fix(*degrees, max(noise_m, 0.05), x, y))
    return fixes


STRAIGHT_M = [(x, 0) for x in np.linspace(0, 40, 80)]


@pytest.mark.parametrize(
    ("heading_deg", "z_down", "position_m"), [(90, False, (30, 40, -7)), (0, True, (40, 30, 7))]
)
def test_enu_and_ned_frames_put_the_same_object_at_the_same_place(heading_deg, z_down, position_m):
    tie = georeference(Site((45, 10), heading_deg, origin_depth_m=2), [], z_down, drift_per_m=0.008)
    place = place_of(position_m, tie, z_down)
    assert east_north_m(place) == pytest.approx((30, 40), abs=0.01)
    assert place.depth_m == 9
    assert place.sigma_m == pytest.approx(math.hypot(0.3, 50 * 0.008))


@pytest.mark.parametrize("z_down", [False, True])
@pytest.mark.parametrize("longitude", [10, 179.9999])
def test_fixes_give_the_heading_in_spite_of_wild_ones(z_down, longitude):
    fixes = fixes_along(STRAIGHT_M, 90 - 53.13, z_down, noise_m=0.3, longitude=longitude)
    fixes[5], fixes[70] = (
        fixes[5]._replace(latitude_deg=45.0002),
        fixes[70]._replace(latitude_deg=1),
    )
    tie = georeference(Site(), fixes, z_down, 0.01)
    assert (tie.heading_deg, tie.fixes) == (pytest.approx(36.87, abs=0.5), 78)
    # 5 m to starboard of a track that runs 3 east for 4 north.
    place = place_of((10, 5 if z_down else -5, 0), tie, z_down)
    assert east_north_m(place, longitude) == pytest.approx((6 + 4, 8 - 3), abs=0.2)


def test_stated_uncertainty_holds_the_truth_where_fixes_wander_together():
    errors = []
    for seed in range(40):
        wander_m = np.random.default_rng(seed).normal(0, 1, (3, 2))
        offsets_m = np.column_stack([np.interp(range(80), [0, 40, 79], one) for one in wander_m.T])
        fixes = [
            one._replace(sigma_m=1, x_m=x, y_m=y)
            for one, (x, y) in zip(
                fixes_along(STRAIGHT_M + offsets_m, 90, False), STRAIGHT_M, strict=True
            )
        ]
        place = place_of((40, 3, 0), georeference(Site(), fixes, False, 0.01), False)
        errors.append(math.dist(east_north_m(place), (40, 3)) / place.sigma_m)
    assert 0.5 < np.median(errors) < 1.2
    assert np.mean(np.less(errors, 2.45)) >= 0.95


def test_a_hovering_vehicle_gives_no_heading_but_takes_a_given_one():
    fixes = fixes_along([(500_000 + x / 100, 0) for x in range(50)], 90, False, noise_m=1)
    fixes = [one._replace(longitude_deg=one.longitude_deg - 500_000 / EAST_M) for one in fixes]
    with pytest.raises(InputError, match="give --heading"):
        georeference(Site(), fixes, False, 0.01)
    tie = georeference(Site(heading_deg=0), fixes, False, 0.01)
    assert east_north_m(place_of((500_010, 0, 0), tie, False)) == pytest.approx(
        (0.25, 9.75), abs=0.5
    )


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (((120, 45), 0), "latitude within"),
        (((45, 10),), "needs --heading"),
        ((None, math.nan), "numbers"),
    ],
)
def test_impossible_site_is_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        Site(*values)
