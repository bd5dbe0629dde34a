import numpy as np
import pytest

from litter_lab.survey.categories import category_of, read_categories
from litter_lab.survey.coverage import Coverage, SeenArea
from litter_lab.survey.model import SensorSummary, Survey
from litter_perception.errors import InputError
from surveys import item


def lanes(*centres_m, width_m):
    """Each 20 m long, and seen in many overlapping footprints."""
    area, corners_m = SeenArea(), np.array([[0, -1], [2, -1], [2, 1], [0, 1]]) * (1, width_m / 2)
    for y in centres_m:
        for x in np.linspace(0, 18, 150):
            area.add(np.add(corners_m, (x, y)))
    return SensorSummary(seen_wkt=area.wkt())


def test_seabed_that_is_seen_twice_counts_once_and_what_lies_between_lanes_is_a_gap():
    sensors = {"camera": lanes(0, 0, 3, 50, width_m=2), "sonar": lanes(0, width_m=1)}
    items = [item(1, kind="bag"), item(2, kind="bag", status="collected"), item(3, status="lost")]
    coverage = Coverage(Survey(name="", sensors=sensors, items=items, categories=read_categories()))
    assert coverage.by_sensor["sonar"].area == pytest.approx(20, rel=0.01)
    assert coverage.seen.area == pytest.approx(120, rel=0.01)
    assert coverage.gaps.area == pytest.approx(20, rel=0.02)
    (bags,) = coverage.kinds()
    assert (bags.name, bags.category.code, bags.found, bags.collected) == (
        "plastic bag",
        "G2",
        2,
        1,
    )
    assert bags.per_km2 == pytest.approx(2 / 120e-6, rel=0.01)


@pytest.mark.parametrize(
    ("label", "kind", "code"),
    [
        ("plastic", "bottle", "G6"),
        ("glass", "bottle", "G200/G201"),
        ("rubber", "tire", "G128"),
        ("Drink-Carton", "", "G150/G151"),
        ("bottle", "", None),
        ("plastic", "", None),
    ],
)
def test_only_what_is_known_well_enough_gets_a_category(label, kind, code):
    category = category_of(item(1, label=label, kind=kind), read_categories())
    assert (category and category.code) == code


def test_own_table_replaces_the_shipped_one_and_may_not_contradict_itself(tmp_path):
    table = tmp_path / "codes.csv"
    table.write_text("Item;Code;Name\nplastic;A;Plastics\nPlastic Bag;A3;Bags\n", "utf-8-sig")
    codes = [
        category_of(item(1, kind=kind), read_categories(table)).code for kind in ("bag", "cup")
    ]
    assert codes == ["A3", "A"]
    table.write_text("item,code,name\nbag,A,\nbag,B,\n")
    with pytest.raises(InputError, match="'bag' two codes"):
        read_categories(table)
