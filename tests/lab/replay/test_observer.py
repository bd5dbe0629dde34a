import numpy as np
import pytest

from litter_lab.replay.background import Background, read_ahead
from litter_lab.replay.dashboard import TITLE_PX, MapView, Moment, Observation, draw_dashboard
from litter_lab.replay.dive_video import DiveVideo
from litter_lab.replay.observer import Observer
from litter_lab.replay.result import SurveyOptions, sum_up
from litter_perception.configuration import load_configuration
from litter_perception.segmentation import Segmentation


@pytest.mark.parametrize("z_down", [False, True])
def test_a_turn_to_starboard_is_one_on_the_videos_map(z_down):
    # Along X to the origin, which is the map's centre, and then 3 m to starboard.
    path_m = [(0, 0), (0, 3 if z_down else -3)]
    blank, drawn = (
        draw_dashboard(Moment(0, {}, None, MapView(path, None, z_down)), {})[TITLE_PX:]
        for path in ([], path_m)
    )
    rows, columns = np.nonzero((blank != drawn).any(axis=2))
    right, down = columns.mean() - drawn.shape[1] / 2, rows.mean() - drawn.shape[0] / 2
    # X is up on the map of a frame whose Z is down, and else to the right.
    assert (right, down) == pytest.approx((75, 0) if z_down else (0, 75), abs=3)


def test_live_run_in_which_no_keyframe_was_finished_does_not_pass_for_a_clean_seabed():
    carried = Segmentation(8, 8, ("background",), carried=True)
    with Background() as background:
        observer = Observer(["camera"], 0, 0, None, DiveVideo(None, background))
        observer.add_input("camera", 0)
        observer.add_result("camera", Observation(np.zeros((8, 8, 3), np.uint8), carried), 0.01)
    survey = sum_up(observer, "dive", (), [], load_configuration(), SurveyOptions(), None)
    assert "no keyframe was finished" in survey.notices[0]


def test_errors_of_the_reading_and_the_writing_thread_are_not_lost():
    def fail():
        raise OSError("the disk is full")

    with pytest.raises(OSError, match="full"), Background() as background:
        background.run(fail)
    with pytest.raises(OSError, match="full"):
        list(read_ahead(number or fail() for number in (2, 1, 0)))
