from dataclasses import replace

import numpy as np

from litter_lab.evaluation.kinds import count_kinds
from litter_perception.camera.scoring import labelled
from litter_perception.segmentation import Box, Region, Segmentation


def test_only_found_litter_whose_label_names_a_kind_counts():
    classes = ("background", "Plastic bottle cap", "Unlabeled litter", "Drink can")
    true = [
        labelled(Region(Box(10 * place, 0, 5, 5), np.ones((5, 5), bool)), classes, name, 1.0)
        for place, name in enumerate(classes[1:])
    ]
    truth = Segmentation(40, 10, classes, tuple(true))
    result = replace(truth, instances=tuple(replace(one, kind="cup") for one in true[:2]))
    assert count_kinds([(result, truth)]) == {("cap", "cup"): 1}
