import cv2
import numpy as np
import pytest

from litter_lab.datasets.pairs import list_pairs
from litter_lab.evaluation.enhancement import psnr_db, score_enhancer, ssim, stretch_each_channel
from litter_lab.evaluation.enhancer_baselines import clahe_in_lab, full_frame_puie
from litter_perception.enhance.settings import EnhancerSettings

PICTURE = cv2.resize(np.random.default_rng(0).integers(60, 180, (12, 16, 3), np.uint8), (64, 48))


def test_an_error_of_one_fifth_of_full_scale_is_14_db():
    assert psnr_db(PICTURE + 51, PICTURE) == pytest.approx(20 * np.log10(5))


def test_ssim_agrees_with_scikit_image():
    # structural_similarity(gaussian_weights=True, use_sample_covariance=False, channel_axis=2)
    assert ssim(PICTURE // 32 * 24, PICTURE) == pytest.approx(0.7761, abs=1e-3)


def test_the_stretch_undoes_any_gain_and_offset_of_a_channel():
    hazy = (PICTURE * (1, 0.9, 0.8) + (0, 60, 20)).round().astype(np.uint8)
    assert psnr_db(stretch_each_channel(hazy), stretch_each_channel(PICTURE)) > 43


def test_speed_baselines_raise_contrast_and_keep_the_size():
    for baseline in (clahe_in_lab, full_frame_puie()):
        assert baseline(PICTURE).shape == PICTURE.shape
        assert baseline(PICTURE).std() > PICTURE.std()


@pytest.mark.parametrize(
    ("model", "least_db"), [("classical", 22.5), ("realtime", 27), ("puie", 27)]
)
def test_shipped_enhancers_keep_their_accuracy(data, model, least_db):
    scores = score_enhancer(list_pairs(data / "uie", "test"), EnhancerSettings(model=model))
    assert scores["all"]["enhanced_psnr_db"] >= least_db
    assert scores["all"]["enhanced_ssim"] > scores["all"]["stretch_ssim"]
