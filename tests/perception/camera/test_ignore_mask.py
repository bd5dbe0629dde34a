import cv2
import numpy as np
import pytest

from litter_perception.camera.ignore_mask import IgnoreMask
from litter_perception.errors import SettingsError
from litter_perception.segmentation import Box, Region

LEFT_HALF = np.zeros((32, 64), np.uint8)
LEFT_HALF[:, :32] = 1


def saved(folder, name, pixels):
    cv2.imwrite(str(folder / name), pixels)
    return folder / name


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("white.png", LEFT_HALF * 255),
        ("ones.png", LEFT_HALF),
        ("deep.png", LEFT_HALF.astype(np.uint16) * 65535),
        ("red.png", LEFT_HALF[..., None] * np.uint8([0, 0, 255])),
        ("layer.png", np.dstack([np.full_like(LEFT_HALF, 255)] * 3 + [LEFT_HALF * 255])),
        ("lossy.jpg", LEFT_HALF * 255),
    ],
)
def test_a_mask_reads_alike_however_it_was_saved(tmp_path, name, pixels):
    fitted = IgnoreMask(saved(tmp_path, name, pixels)).fitted(640, 320)
    assert fitted[:, :320].all()
    assert not fitted[:, 320:].any()


def test_a_region_is_cut_or_dropped_by_how_much_is_ignored(tmp_path):
    mask, block = IgnoreMask(saved(tmp_path, "mask.png", LEFT_HALF)), np.ones((4, 10), bool)
    assert mask.trim(Region(Box(30, 0, 10, 4), block), 64, 32).box == Box(32, 0, 8, 4)
    assert mask.trim(Region(Box(24, 0, 10, 4), block), 64, 32) is None


def test_an_unusable_mask_is_refused_with_its_cause(tmp_path):
    (tmp_path / "text.png").write_text("no picture")
    for path, cause in (
        (tmp_path / "absent.png", "No such file"),
        (tmp_path / "text.png", "do not start a picture"),
        (saved(tmp_path, "all.png", np.full((4, 4), 255, np.uint8)), "covers all"),
    ):
        with pytest.raises(SettingsError, match=cause):
            IgnoreMask(path)
