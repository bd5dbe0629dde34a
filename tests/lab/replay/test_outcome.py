from litter_lab.replay.feed import MAX_CAUSES, Rejections
from litter_lab.replay.outcome import list_notices
from litter_lab.reports.dive import Story
from litter_lab.reports.timeline import SensorTimeline
from litter_perception.errors import InputError
from litter_perception.segmentation import Segmentation


def test_live_run_in_which_no_keyframe_was_finished_does_not_pass_for_a_clean_seabed():
    timeline = SensorTimeline()
    timeline.add_result(0, Segmentation(8, 8, ("background",), carried=True), 0.01)
    (notice,) = list_notices(Story({"camera": timeline}, {}, has_video=False), {}, Rejections())
    assert "no keyframe was finished" in notice


def test_driver_that_fails_in_a_new_way_each_time_gives_few_notices():
    rejections = Rejections()
    for size in range(1000):
        with rejections.counting("camera"):
            raise InputError(f"the JPEG is cut off after {size} bytes")
    notices = list_notices(Story({}, {}, has_video=False), {"camera": "/eye"}, rejections)
    assert len(notices) == MAX_CAUSES + 1
    assert notices[0] == f"/eye: {1000 - MAX_CAUSES} rejected: other causes"
