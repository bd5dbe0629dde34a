import functools
import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest

from litter_lab.evaluation.enhancement import psnr_db
from litter_perception.enhance.enhancer import Enhancer
from litter_perception.enhance.learned import open_model
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.errors import ModelError
from litter_perception.frame import Frame
from litter_perception.model_folder import SHIPPED_MODELS

LEARNED = ("realtime", "puie")
MODELS = ("classical", *LEARNED)
STILLS = SHIPPED_MODELS.parent / "calibration"
TENTH_S_IN_NS = 100_000_000


@functools.cache
def load(model, **settings):
    return Enhancer(EnhancerSettings(model=model, threads=1, **settings), prepare=True)


def enhance(model, image_bgr, **settings):
    return load(model, **settings)(Frame(image_bgr))


@pytest.fixture(scope="module")
def clear():
    return cv2.imread(str(STILLS / "10_shallows.jpg"))


@pytest.fixture(scope="module")
def murky(clear):
    return (clear * (0.35, 0.45, 0.2) + (50, 90, 25)).astype(np.uint8)


@pytest.fixture(scope="module")
def glinting(murky):
    return cv2.rectangle(murky.copy(), (0, 0), (80, 60), (250, 250, 250), cv2.FILLED)


def test_none_gives_the_picture_back(murky):
    assert np.array_equal(enhance("none", murky), murky)


@pytest.mark.parametrize("model", MODELS)
def test_green_haze_is_reduced(model, clear, murky):
    before = murky.copy()
    restored = enhance(model, murky)
    assert psnr_db(restored, clear) > psnr_db(murky, clear) + 3
    assert np.ptp(restored.mean(axis=(0, 1))) < np.ptp(murky.mean(axis=(0, 1))) / 3
    assert np.array_equal(murky, before)


@pytest.mark.parametrize("model", MODELS)
def test_no_pixel_moves(model, murky):
    marked = cv2.resize(murky, (1280, 720))
    marked[301, 907] = 255
    brightness = enhance(model, marked).astype(int).sum(axis=2)[291:312, 897:918]
    assert np.argwhere(brightness == brightness.max()).tolist() == [[10, 10]]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("size", [(1, 1), (3, 500), (641, 359), (3840, 2160)])
def test_size_is_kept_and_may_change_mid_run(model, size, murky):
    enhancer = load(model)
    enhancer(Frame(murky))
    result = enhancer(Frame(cv2.resize(murky, size), TENTH_S_IN_NS))
    assert (result.shape, result.dtype) == ((size[1], size[0], 3), np.uint8)


@pytest.mark.parametrize("model", MODELS)
def test_a_read_only_view_gives_the_same_picture(model, murky):
    view = np.dstack([murky, murky])[..., :3]
    view.flags.writeable = False
    assert np.array_equal(enhance(model, view), enhance(model, murky))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("colour", [(0, 0, 0), (6, 6, 6), (255, 255, 255), (120, 90, 10)])
@pytest.mark.parametrize("caption", ["", "12:03:44"])
def test_black_blown_out_and_empty_views_keep_their_noise(model, colour, caption):
    noise = np.random.default_rng(0).normal(0, 4, (360, 640, 3))
    blank = (colour + noise).clip(0, 255).astype(np.uint8)
    cv2.putText(blank, caption, (20, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255), 2)
    assert np.array_equal(enhance(model, blank), blank)


@pytest.mark.parametrize("model", MODELS)
def test_losing_the_lights_takes_effect_at_once(model, murky):
    enhancer, black = load(model), np.zeros_like(murky)
    enhancer(Frame(murky))
    assert not enhancer(Frame(black, TENTH_S_IN_NS)).any()


@pytest.mark.parametrize("model", MODELS)
def test_a_black_frame_does_not_flash_the_next(model, murky):
    alone = enhance(model, murky)
    load(model)(Frame(np.zeros_like(murky), TENTH_S_IN_NS))
    assert psnr_db(load(model)(Frame(murky, 2 * TENTH_S_IN_NS)), alone) > 45


@pytest.mark.parametrize("model", LEARNED)
def test_a_clean_picture_is_nearly_unchanged(model, clear):
    assert psnr_db(enhance(model, clear), clear) > 35


@pytest.mark.parametrize("model", MODELS)
def test_a_glint_that_comes_and_goes_does_not_make_the_rest_flicker(model, murky, glinting):
    def flicker(smoothing_s):
        enhancer = load(model, smoothing_s=smoothing_s)
        frames = (Frame((murky, glinting)[i % 2], i * TENTH_S_IN_NS) for i in range(8))
        *_, before, after = (enhancer(frame)[200:] for frame in frames)
        return cv2.absdiff(before, after).mean()

    assert flicker(0.5) < flicker(0) / 4


def test_the_correction_follows_stamps_and_not_the_frame_rate(murky, glinting):
    def after_one_second(frames):
        enhancer = load("classical")
        enhancer(Frame(glinting))
        return [enhancer(Frame(murky, (i + 1) * 10**9 // frames)) for i in range(frames)][-1]

    assert cv2.absdiff(after_one_second(2), after_one_second(25)).max() <= 1


def test_switching_a_lamp_on_does_not_flash(murky):
    enhancer, alone = load("classical"), enhance("classical", murky)
    enhancer(Frame(murky // 3))
    assert np.array_equal(enhancer(Frame(murky, TENTH_S_IN_NS)), alone)


def test_a_jump_back_in_time_and_a_reset_both_forget(murky, glinting):
    enhancer, alone = load("classical"), enhance("classical", murky)
    enhancer(Frame(glinting, 10**9))
    assert np.array_equal(enhancer(Frame(murky, 5)), alone)
    enhancer(Frame(glinting, 6))
    enhancer.reset()
    assert np.array_equal(enhancer(Frame(murky, 7)), alone)


@pytest.mark.parametrize("model", LEARNED)
def test_the_compiled_network_agrees_with_pytorch(model, murky):
    assert psnr_db(enhance(model, murky), enhance(model, murky, device="torch")) > 50


def test_a_prepared_enhancer_does_not_import_torch():
    pytest.importorskip("openvino")
    load("realtime", device="cpu")
    script = (
        "import sys; from litter_perception.enhance.enhancer import Enhancer, EnhancerSettings;"
        "Enhancer(EnhancerSettings(device='cpu')); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_an_unknown_name_lists_the_models():
    with pytest.raises(ModelError, match="no enhancer 'real-time'; use none, classical, realtime"):
        load("real-time")


def test_cut_off_weights_are_named(tmp_path):
    folder = shutil.copytree(open_model("realtime").path, tmp_path / "model")
    weights = folder / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(ModelError, match="safetensors is damaged"):
        load(str(folder), device="torch")


def test_a_manifest_without_an_architecture_is_named(tmp_path):
    folder = shutil.copytree(open_model("realtime").path, tmp_path / "model")
    manifest = json.loads((folder / "model.json").read_text()) | {"config": {}}
    (folder / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match="no known architecture"):
        load(str(folder))
