"""The default model, with its real weights, on simulated frames whose truth is known."""

import subprocess
import sys
import threading
import tracemalloc

import cv2
import numpy as np
import pytest

from litter_lab.simulator.dive import Dive
from litter_lab.simulator.settings import DiveSettings
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.errors import InputError, SettingsError
from litter_perception.frame import Frame
from perception.devices import CUDA


def found_on(result, region):
    """The instance that fits a true region best, if any fits."""
    best = max(result.instances, key=lambda one: one.region.iou(region), default=None)
    return best if best and best.region.iou(region) > 0.5 else None


@pytest.fixture(scope="module")
def result(loaded_segmenter, tire_view):
    return loaded_segmenter(tire_view.frame)


@pytest.mark.parametrize(("kind", "label"), [("tire", "rubber"), ("bag", "plastic")])
def test_litter_is_outlined_and_named(result, tire_view, kind, label):
    found = found_on(result, tire_view.bodies[kind][0])
    assert (result.label(found), found.kind) == (label, kind)
    assert result.handlings[found.class_index] == "collect"


@pytest.mark.parametrize("device", ["torch", CUDA])
def test_pytorch_finds_the_same_litter_as_openvino(device, result, tire_view):
    theirs = CameraSegmenter(CameraSettings(device=device), prepare=True)(tire_view.frame)
    for kind in ("tire", "bag"):
        one, other = (found_on(each, tire_view.bodies[kind][0]) for each in (result, theirs))
        assert one.region.iou(other.region) > 0.9
        assert one.class_index == other.class_index


def test_a_result_keeps_its_frames_stamp_and_is_a_real_look(result, tire_view):
    assert (result.stamp_ns, result.frame_id) == (tire_view.frame.stamp_ns, "camera")
    assert {(one.looked_ns, one.carried) for one in result.instances} == {(result.stamp_ns, False)}


def test_a_tire_keeps_its_hole_and_the_hole_is_no_second_find(result, tire_view):
    tire = tire_view.bodies["tire"][0].full_mask(result.width, result.height)
    _, sides = cv2.connectedComponents((~tire).view(np.uint8), connectivity=4)
    hole = ~tire & (sides != sides[0, 0])
    assert hole.sum() > 2000
    assert result.class_mask()[hole].astype(bool).mean() < 0.2


def test_rocks_and_fish_are_not_litter(segmenter, view_of):
    dive = Dive(DiveSettings(seed=0, litter=False))
    views = [view_of(dive, time_s) for time_s in (2, 12, 22)]
    assert all(any(view.bodies[kind] for view in views) for kind in ("rock", "fish"))
    for view in views:
        result = segmenter(view.frame)
        assert (result.litter, result.blind) == ((), False)


def test_burnt_in_text_is_not_litter(segmenter):
    image = Dive(DiveSettings(seed=0, litter=False)).image(2)
    for text, corner in (("2024-05-01 12:03:55", (20, 40)), ("DEPTH 1452 m  HDG 271", (480, 510))):
        cv2.putText(image, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)
    assert segmenter(Frame(image)).litter == ()


def test_real_clean_seabed_gives_nothing(segmenter, data):
    _, image = cv2.VideoCapture(str(data / "recordings" / "litter_dive.mp4")).read()
    result = segmenter(Frame(image))
    assert (result.litter, result.blind) == ((), False)


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (120, 110, 40)])
def test_a_black_blown_out_or_silted_frame_is_blind(segmenter, colour):
    noise = np.random.default_rng(0).normal(0, 3, (540, 960, 3))
    result = segmenter(Frame((colour + noise).clip(0, 255).astype(np.uint8)))
    assert (result.instances, result.blind) == ((), True)


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (3, 900), (640, 200)])
def test_frames_of_any_shape_work(segmenter, shape):
    image = np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8)
    result = segmenter(Frame(image))
    assert (result.height, result.width) == shape


def test_an_empty_frame_is_refused(segmenter):
    with pytest.raises(InputError, match="0x0"):
        segmenter(Frame(np.zeros((0, 0, 3), np.uint8)))


def test_objects_that_match_one_prompt_get_an_instance_each(segmenter, view_of):
    view = view_of(Dive(DiveSettings(seed=1)), 27)
    segmenter.reconfigure(CameraSettings(prompts=("rope",)))
    result = segmenter(view.frame)
    assert result.classes[:2] == ("background", "rope")
    assert len({found_on(result, rope) for rope in view.bodies["rope"][:2]} - {None}) == 2
    assert found_on(result, view.bodies["bottle"][0]) is None


def test_a_distractor_can_be_asked_for(segmenter, tire_view):
    # A rock among rocks is less of an object than litter is, so it takes a lower threshold.
    segmenter.reconfigure(CameraSettings(prompts=("rocks",), threshold=0.3))
    result = segmenter(tire_view.frame)
    assert any(found_on(result, rock) for rock in tire_view.bodies["rock"])
    assert found_on(result, tire_view.bodies["tire"][0]) is None


def test_a_frame_in_work_uses_wholly_the_old_or_the_new_prompts(segmenter, tire_view):
    choices = [CameraSettings(prompts=prompts) for prompts in (("tire", "rope"), ("rope", "tire"))]
    for settings in choices:
        segmenter.reconfigure(settings)
    done = threading.Event()

    def keep_changing():
        while not done.wait(0.05):
            choices.reverse()
            segmenter.reconfigure(choices[0])

    changer = threading.Thread(target=keep_changing)
    changer.start()
    try:
        results = [segmenter(tire_view.frame) for _ in range(3)]
    finally:
        done.set()
        changer.join()
    assert {one.label(found_on(one, tire_view.bodies["tire"][0])) for one in results} == {"tire"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"prompts": ("tire", "?!")}, "expected words"),
        ({"prompts": tuple(f"thing {n}" for n in range(300))}, "limit of 255"),
        ({"vocabulary": "absent.yaml"}, "cannot read absent.yaml"),
        ({"prompts": ("tire",), "ignore_mask": "absent.png"}, "absent.png"),
        ({"model": "paper"}, "'model' cannot change"),
    ],
)
def test_a_bad_change_is_refused_and_the_old_settings_stay(segmenter, change, cause):
    before = segmenter.setup
    with pytest.raises(SettingsError, match=cause):
        segmenter.reconfigure(CameraSettings(**change))
    assert segmenter.setup is before


def test_nothing_is_reported_under_the_ignore_mask(segmenter, tire_view, tmp_path):
    mask = np.zeros((54, 96), np.uint8)
    mask[27:] = 255
    cv2.imwrite(str(tmp_path / "arm.png"), mask)
    segmenter.reconfigure(CameraSettings(ignore_mask=str(tmp_path / "arm.png")))
    result = segmenter(tire_view.frame)
    assert not result.class_mask()[270:].any()
    assert found_on(result, tire_view.bodies["bag"][0])


def test_a_4k_frame_needs_little_memory_beyond_its_own(segmenter, tire_view):
    frame = Frame(cv2.resize(tire_view.frame.image_bgr, (3840, 2160)))
    segmenter.reconfigure(CameraSettings(max_proposals=50))
    tracemalloc.start()
    result = segmenter(frame)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "rubber" in map(result.label, result.instances)
    # A full-size mask for each of the 150 that SAM gives would take 1.2 GB.
    assert peak_bytes < 100e6


def test_tiles_find_what_is_too_small_in_the_whole_frame(segmenter, tire_view):
    clean = Dive(DiveSettings(seed=0, litter=False, width=1920, height=640)).image(2)
    tire = tire_view.bodies["tire"][0]
    piece = cv2.resize(
        tire_view.frame.image_bgr[tire.box.slices], (40, 28), interpolation=cv2.INTER_AREA
    )
    mask = cv2.resize(tire.mask.view(np.uint8), (40, 28)) > 0
    clean[500:528, 1500:1540][mask] = piece[mask]
    segmenter.reconfigure(CameraSettings(tiles=4))
    (found,) = segmenter(Frame(clean)).litter
    assert found.region.box == pytest.approx((1500, 500, 40, 28), abs=4)


def test_the_attention_picture_is_warmest_on_the_litter(segmenter, tire_view):
    segmenter(tire_view.frame)
    warmth = segmenter.attention()[..., 2] - tire_view.frame.image_bgr[..., 2] / 2
    assert warmth[tire_view.bodies["bag"][0].pixels()].mean() > 3 * warmth.mean()


def test_a_prepared_node_takes_new_prompts_without_torch(segmenter, tmp_path):
    if segmenter.device != "cpu":
        pytest.skip("only the OpenVINO path does without PyTorch")
    script = f"""
import sys
from litter_perception.camera.segmenter import CameraSegmenter, CameraSettings
segmenter = CameraSegmenter(CameraSettings())
segmenter.reconfigure(CameraSettings(prompts=["crate {abs(hash(tmp_path))}"]))
assert not {{"tokenizers", "torch"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
