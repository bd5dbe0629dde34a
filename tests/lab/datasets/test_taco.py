import csv

import pytest

from litter_cli.commands import taco
from litter_lab.datasets.taco import FOLDS, class_map_for, load_fold, load_mapped
from litter_perception.errors import InputError
from painted_site import write_site


@pytest.mark.parametrize("classes", [1, 10])
def test_named_maps_are_the_papers_own(data, classes):
    with (data / "taco" / f"map_{classes}.csv").open(newline="") as file:
        published = dict(csv.reader(file))
    assert class_map_for(list(published), f"TACO-{classes}") == published


def test_materials_join_trashcan_and_taco():
    expected = {
        "trash_plastic": "plastic",
        "Foam cup": "plastic",
        "Drink can": "metal",
        "Paper bag": "paper",
        "Glass bottle": "glass",
        "Rope & strings": "fishing_gear",
        "trash_etc": "other",
        "animal_crab": "animal",
        "rov": "vehicle",
    }
    assert class_map_for(list(expected), "materials") == expected


@pytest.mark.parametrize(
    "content",
    [
        b"crate,Box\nanimal,background\n",
        "Category;Class\r\n Crate ;Box\r\n\r\nanimal;Background;\r\n".encode("utf-8-sig"),
        "crate\tBox\nanimal\tbackground".encode("utf-16"),
    ],
)
def test_a_users_map_renames_and_drops_classes(tmp_path, content):
    (tmp_path / "map.csv").write_bytes(content)
    (dataset,) = load_mapped([write_site(tmp_path / "site", 1)], str(tmp_path / "map.csv"))
    truth = dataset.samples[0].truth()
    assert dataset.classes == ("background", "Box")
    assert [(truth.label(one), one.region.area) for one in truth.instances] == [("Box", 60 * 44)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("crate,Box\n", "no row .* for animal"), ("crate,A\ncrate,B\nanimal,C\n", "both 'A' and 'B'")],
)
def test_an_incomplete_or_contradictory_map_is_refused(tmp_path, content, cause):
    (tmp_path / "map.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        class_map_for(["crate", "animal"], str(tmp_path / "map.csv"))


def test_folds_are_80_10_10_and_their_tests_share_no_picture(tmp_path):
    site = write_site(tmp_path, 20)
    tested = set()
    for fold in range(FOLDS):
        parts = [{one.name for one in part.samples} for part in load_fold(site, fold).values()]
        assert [len(part) for part in parts] == [16, 2, 2]
        assert len(set.union(*parts)) == 20
        tested |= parts[2]
    assert len(tested) == 2 * FOLDS


def test_statistics_are_plotted_whatever_the_classes_are_called(tmp_path):
    (tmp_path / "map.csv").write_text("crate,$\\oops$\nanimal,animal\n")
    taco.stats(write_site(tmp_path / "site", 2), tmp_path / "out", str(tmp_path / "map.csv"))
    plots = {path.stem for path in (tmp_path / "out").glob("*.png")}
    assert plots == {"resolutions", "classes", "supercategories", "box_sizes"}
