import threading
import time
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.video import VideoSegmenter
from litter_perception.frame import Frame
from painted_site import seabed
from red_detector import write_detector


@pytest.fixture(scope="module")
def views(dive, view_of):
    """0.6 s at 10 Hz, with a tire near."""
    return [view_of(dive, 46.4 + step / 10) for step in range(7)]


@pytest.fixture(scope="module")
def offline(loaded_segmenter, views):
    video = VideoSegmenter(loaded_segmenter, background=False)
    return [result for view in views for _, result in video.push(view.frame)]


def tire_of(result):
    return max(result.instances, key=lambda one: one.region.area)


def wait_for_keyframe(video):
    deadline = time.monotonic() + 120
    while not (results := video.finished()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return results


def test_offline_each_frame_has_one_result_and_stamps_choose_the_keyframes(offline, views):
    assert [one.stamp_ns for one in offline] == [view.frame.stamp_ns for view in views]
    assert [index for index, one in enumerate(offline) if not one.carried] == [0, 5]


def test_carried_masks_stay_on_their_object_and_say_when_it_was_seen(offline, views):
    for result, view in zip(offline[1:5], views[1:5], strict=True):
        tire = tire_of(result)
        assert tire.region.iou(view.bodies["tire"][0]) > 0.8
        assert (tire.carried, tire.looked_ns) == (True, offline[0].stamp_ns)


def test_ids_persist_across_keyframes(offline):
    assert len({tire_of(one).id for one in offline}) == 1
    assert all(
        len({one.id for one in result.instances} - {0}) == len(result.instances)
        for result in offline
    )


def test_a_sure_label_is_kept_while_the_object_is_outlined_afresh(offline):
    first, again = tire_of(offline[0]), tire_of(offline[5])
    assert again.class_scores is first.class_scores
    assert (again.carried, again.looked_ns) == (False, offline[5].stamp_ns)


def test_live_a_keyframe_comes_late_at_its_own_stamp_and_is_carried_on(segmenter, views):
    video = VideoSegmenter(segmenter, background=True)
    ((_, before),) = video.push(views[0].frame)
    results = [*video.push(views[1].frame), *video.push(views[2].frame)]
    if all(result.carried for _, result in results):
        results += wait_for_keyframe(video)
    ((_, after),) = video.push(views[3].frame)
    video.close()
    assert (before.carried, before.instances) == (True, ())
    looks = [(frame, result.stamp_ns) for frame, result in results if not result.carried]
    assert looks == [(views[0].frame, views[0].frame.stamp_ns)]
    assert tire_of(after).region.iou(views[3].bodies["tire"][0]) > 0.8


def test_live_no_mask_is_carried_across_a_long_gap(segmenter, views):
    video, first = VideoSegmenter(segmenter, background=True), views[0].frame
    video.push(first)
    assert wait_for_keyframe(video)[0][1].instances
    ((_, result),) = video.push(replace(first, stamp_ns=first.stamp_ns + 600 * 10**9))
    video.close()
    assert result.instances == ()


@pytest.mark.parametrize("event", ["long gap", "dark"])
def test_live_a_keyframe_in_work_outlives_a_break_but_is_not_carried_over_it(
    segmenter, views, event
):
    """On a busy machine every frame may follow a gap, and no keyframe would ever be given."""
    release, first = threading.Event(), views[0].frame
    video = VideoSegmenter(segmenter, background=True, guard=lambda: nullcontext(release.wait()))
    video.push(first)
    later = replace(first, stamp_ns=first.stamp_ns + (3 if event == "long gap" else 1) * 10**9)
    video.push(later if event == "long gap" else replace(later, image_bgr=0 * first.image_bgr))
    release.set()
    ((frame, result),) = wait_for_keyframe(video)
    assert frame is first and result.litter
    assert video.push(replace(later, stamp_ns=later.stamp_ns + 1))[-1][1].instances == ()
    video.close()


@pytest.mark.parametrize(
    "event", ["time jumps back", "resolution", "zero stamps", "prompts", "dark"]
)
def test_after_a_break_the_next_frame_is_looked_at(segmenter, views, event):
    first, second = views[0].frame, views[1].frame
    if event == "time jumps back":
        first, second = second, first
    elif event == "resolution":
        second = replace(second, image_bgr=second.image_bgr[::2, ::2])
    elif event == "zero stamps":
        first, second = Frame(first.image_bgr), Frame(second.image_bgr)
    video = VideoSegmenter(segmenter, background=False)
    video.push(first)
    if event == "prompts":
        segmenter.reconfigure(CameraSettings(prompts=("tire",)))
    elif event == "dark":
        ((_, dark),) = video.push(replace(second, image_bgr=np.zeros_like(second.image_bgr)))
        assert (dark.blind, dark.instances) == (True, ())
    ((_, result),) = video.push(second)
    assert not result.carried
    assert result.label(tire_of(result)) == ("tire" if event == "prompts" else "rubber")


def test_a_hovering_camera_looks_seldom_but_at_once_when_something_changes(tmp_path):
    settings = CameraSettings(model=write_detector(tmp_path / "red.onnx"))
    video, bottom = VideoSegmenter(CameraSegmenter(settings), background=False), seabed(0, 644, 360)
    looks_s = []
    for step in range(21):
        image = bottom[:, step % 3 :][:, :640].copy()
        if step >= 18:
            image[100:120, 300:320] = 255
        ((_, result),) = video.push(Frame(image, step * 500_000_000))
        looks_s += [] if result.carried else [step / 2]
    assert looks_s == [0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 5.5, 7.5, 9, 9.5, 10]
