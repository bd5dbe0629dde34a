import logging

import pytest

from litter_lab.evaluation.class_map import dataset_class, read_class_map
from litter_perception.errors import InputError

CLASSES = ("background", "bottle", "corde usée")


def read(tmp_path, text):
    (tmp_path / "map.csv").write_text(text, "utf-8")
    return read_class_map(tmp_path / "map.csv", CLASSES)


def test_names_match_whatever_their_case_and_the_form_of_their_accents(tmp_path):
    class_map = read(tmp_path, "Plastic;Bottle\nROPE;corde_use\N{COMBINING ACUTE ACCENT}e\n")
    assert dataset_class("plastic", CLASSES, class_map) == "bottle"
    assert dataset_class("rope", CLASSES, class_map) == "corde usée"


def test_a_misspelt_class_is_named_even_where_it_could_be_a_header(tmp_path, caplog):
    caplog.set_level(logging.INFO, "litter_lab")
    with pytest.raises(InputError, match="'cord' is not among"):
        read(tmp_path, "plastic,botle\nrope,cord\n")
    assert "'plastic,botle' is taken for a header" in caplog.text
