import math

import numpy as np
import pytest

from litter_lab.evaluation.targets import TruthObject, read_truth, score_targets
from litter_perception.errors import InputError
from litter_perception.fusion.target import Target

TRUTH = [TruthObject(name, "can", np.array([x, 0, 0])) for name, x in (("a", 0.0), ("b", 0.4))]


def target(target_id, x_m, handling="collect"):
    unused = dict.fromkeys(
        ["extent_m", "axis", "bearing_origin_m", "bearing", "position_in_vehicle_m"]
    )
    return Target(
        target_id, "metal", {}, 1.0, handling, np.array([x_m, 0, 0]), np.eye(3) * 0.1**2,
        **unused, seen_by_camera=True, seen_by_sonar=True, first_seen_ns=0, last_seen_ns=0,
    )  # fmt: skip


def test_matching_finds_the_most_pairs_and_not_the_nearest_first():
    scores = score_targets([target(1, 0.15), target(2, -0.29)], TRUTH)
    assert {(one.target.id, one.truth.id) for one in scores.matches} == {(1, "b"), (2, "a")}
    assert scores.median_error_m == pytest.approx(0.27)
    # The ellipsoid's radius is 0.1 * sqrt(7.815) = 0.28.
    assert scores.coverage == 0.5


def test_duplicates_and_bearings_count_against_precision_but_inspect_does_not():
    targets = [target(1, 0.0), target(2, 0.01), target(3, math.nan), target(4, 0.4, "inspect")]
    scores = score_targets(targets, TRUTH)
    assert (scores.recall, scores.precision, scores.false_targets) == (0.5, 1 / 3, 2)


def test_nothing_on_either_side_is_nan_and_no_error():
    assert math.isnan(score_targets([], TRUTH).precision)
    assert math.isnan(score_targets([target(1, 0)], []).recall)


def test_truth_from_a_spreadsheet_is_read(tmp_path):
    (tmp_path / "t.csv").write_text("ID;Label;X;Y;Z\r\n7;can;1,5;\u22122;0,25\r\n", "utf-8-sig")
    (one,) = read_truth(tmp_path / "t.csv")
    assert (one.id, one.label, one.position_m.tolist()) == ("7", "can", [1.5, -2, 0.25])


def test_a_position_that_is_no_number_is_named(tmp_path):
    (tmp_path / "t.csv").write_text("id,label,x,y,z\n7,can,1,far,0\n")
    with pytest.raises(InputError, match="'7' is at"):
        read_truth(tmp_path / "t.csv")


@pytest.mark.parametrize("row", ["Total,,1,2,0", "2,AVERAGE,1,2,0", ",,1,2,0"])
def test_a_spreadsheets_summary_row_is_named_and_not_counted(tmp_path, row):
    (tmp_path / "t.csv").write_text(f"id,label,x,y,z\n7,can,1,2,0\n{row}\n")
    with pytest.raises(InputError, match=f"'{row}' is a summary"):
        read_truth(tmp_path / "t.csv")
