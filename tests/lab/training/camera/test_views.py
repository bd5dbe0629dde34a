import pytest
import torch

from litter_lab.datasets.clean import load_clean
from litter_lab.datasets.load import load_dataset
from litter_lab.training.camera.loss import litter_loss
from litter_lab.training.camera.mask_rcnn import object_targets
from litter_lab.training.camera.recipes import TACO_AUGMENTATION, Augmentation
from litter_lab.training.camera.views import ONLY_CLEAN, FrameStore
from painted_site import write_clean, write_site

TRUE_COLOURS = {"exposure": 0, "contrast": 0, "colour": 0, "submerged_share": 0}
TWELVE_TIMES = torch.zeros(12, dtype=torch.long)


def store_of(folder, **size):
    torch.manual_seed(0)
    return FrameStore(load_dataset(write_site(folder, 1, **size)).samples, 320, 240, "cpu")


@pytest.mark.parametrize("size", [{}, {"width": 240, "height": 400}])
def test_labels_follow_the_picture_through_every_warp(tmp_path, size):
    views = store_of(tmp_path, **size).views(TWELVE_TIMES, (210, 140), Augmentation(**TRUE_COLOURS))
    red = views.images[..., 0].int() - views.images[..., 1] > 70
    crate = views.classes == 1
    assert (red & crate).sum() / (red | crate).sum() > 0.93


def test_the_papers_crops_always_show_an_object_in_its_true_shape(tmp_path):
    store = store_of(tmp_path, width=480, height=200)
    views = store.views(TWELVE_TIMES, (240, 180), TACO_AUGMENTATION, keep_aspect=True)
    assert views.objects.flatten(1).any(1).all()
    still = TACO_AUGMENTATION.model_copy(update={"max_zoom": 1, "rotation_deg": 0})
    views = store.views(TWELVE_TIMES[:1], (240, 180), still, keep_aspect=True)
    targets = object_targets(views.objects[0], views.object_classes[0])
    left, top, right, bottom = targets["boxes"][targets["labels"] == 1][0].tolist()
    assert (right - left, bottom - top) == pytest.approx((30, 22), abs=1)


def test_a_clean_frame_teaches_no_litter_but_may_hold_an_animal(tmp_path):
    like = load_dataset(write_site(tmp_path / "site", 1))
    store = FrameStore(load_clean([write_clean(tmp_path / "clean", 1)], like), 64, 48, "cpu")
    classes = store.views(TWELVE_TIMES[:1], (8, 6), Augmentation()).classes.flatten(1)
    assert (classes == ONLY_CLEAN).all()

    is_litter = torch.tensor([False, True, False])
    background, litter, animal = (
        litter_loss(20 * logits.expand(1, 48, 3), classes, is_litter) for logits in torch.eye(3)
    )
    assert max(background, animal) < 1e-3 < 1 < litter
