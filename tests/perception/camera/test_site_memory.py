import json
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litter_cli.commands import site
from litter_lab.adaptation.scripted_pilot import describe_scores, score_memories
from litter_lab.datasets.load import load_dataset
from litter_perception.camera.detectors.boxes import Detection, Detections
from litter_perception.camera.detectors.topic import TopicModel
from litter_perception.camera.lookalikes import revise
from litter_perception.camera.pointing import point_out
from litter_perception.camera.recent import SmallFrame
from litter_perception.camera.scoring import labelled
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.setup import Setup
from litter_perception.camera.site_examples import Example, read_site_file, write_site_file
from litter_perception.camera.stage import CameraStage
from litter_perception.errors import InputError, SettingsError
from litter_perception.frame import Frame
from litter_perception.fusion.target import Decision, Sighting
from litter_perception.segmentation import Box, Region
from painted_site import scene, write_site

SECOND_NS = 10**9
SETTINGS = CameraSettings(detections_topic="/detections")
LABELS = ("plastic", "rope", "animal")
SAME = np.eye(384, dtype=np.float32)[:1]


def revised(label, score, *examples):
    examples = tuple(Example(is_litter, name, 0, SAME[0], b"") for is_litter, name in examples)
    setup = Setup(SETTINGS, TopicModel(), None, examples, LABELS)
    region = Region(Box(0, 0, 2, 2), np.ones((2, 2), bool))
    (one,) = revise([labelled(region, setup.classes, label, score)], SAME, setup)
    return setup.classes[one.class_index], one.score


@given(
    st.sampled_from(LABELS[1:]),
    st.floats(0.01, 0.99),
    st.lists(st.tuples(st.booleans(), st.sampled_from(LABELS[:2])), min_size=1, max_size=3),
)
def test_no_decision_hides_or_renames_a_hazard_or_a_living_thing(label, score, examples):
    new_label, new_score = revised(label, score, *examples)
    assert new_label == label
    assert new_score >= score if label == "rope" else new_score == score


def test_a_confirmed_kind_rises_and_the_later_of_two_decisions_holds():
    assert revised("plastic", 0.1, (False, "plastic"), (True, "plastic"))[1] > 0.9
    assert revised("plastic", 1.0, (True, "plastic"), (False, "plastic"))[1] < 0.1


def test_what_looks_like_a_confirmed_hazard_becomes_one_and_never_the_reverse():
    assert revised("plastic", 0.1, (True, "rope"))[0] == "rope"
    assert revised("rope", 0.1, (True, "plastic"))[0] == "rope"


class Pilot:
    """Watches a detector that calls both the crate and the starfish plastic."""

    def __init__(self, stage):
        self.stage, self.stamp_ns = stage, 0

    def look(self, seed, scale=1):
        image, truth = scene(seed)
        self.stamp_ns += 3 * SECOND_NS
        self.crate, self.star = (
            Box(*np.multiply(one.region.box, scale)) for one in truth.instances
        )
        boxes = (self.crate, self.star)
        found = tuple(Detection((x, y, x + w, y + h), "plastic", 0.7) for x, y, w, h in boxes)
        self.stage.push(Frame(cv2.resize(image, None, fx=scale, fy=scale), self.stamp_ns))
        ((_, self.result),) = self.stage.push_detections(Detections(self.stamp_ns, found))
        return len(self.result.litter)

    def on_star(self, action, label=""):
        sighting = Sighting(self.stamp_ns, 0, self.star)
        target = SimpleNamespace(id=1, label="plastic", camera_sighting=sighting)
        return Decision(0, "odom", action, target, label)


@pytest.fixture(scope="module")
def stage():
    return CameraStage(SETTINGS, live=False, prepare=True)


@pytest.fixture
def pilot(stage):
    stage.segmenter.remember(())
    return Pilot(stage)


@pytest.mark.parametrize("decision", [("reject",), ("relabel", "starfish")])
def test_a_look_alike_of_what_was_rejected_is_dropped_until_that_is_undone(pilot, decision):
    assert pilot.look(0) == 2
    rejection = pilot.on_star(*decision)
    assert pilot.look(1) == 2
    pilot.stage.learn(rejection)
    assert pilot.look(2) == 1
    assert pilot.result.litter[0].region.box == pytest.approx(pilot.crate, abs=3)
    pilot.stage.learn(replace(rejection, action="undo"))
    assert pilot.look(2) == 2


def test_a_click_on_a_large_frame_outlines_the_object_in_the_cameras_own_pixels(pilot):
    pilot.look(0, scale=4)
    x, y, width, height = pilot.crate
    added = pilot.stage.point_out(pilot.stamp_ns, x + width // 2, y + height // 2, " lobster  pot ")
    (one,) = added.instances
    assert (added.carried, one.carried, one.pointed_out) == (True, False, True)
    assert (added.label(one), added.stamp_ns) == ("lobster pot", pilot.stamp_ns)
    assert one.region.box == pytest.approx(pilot.crate, abs=10)
    pilot.stage.learn_pointed_out(added)
    assert [one.label for one in pilot.stage.segmenter.setup.examples] == ["lobster pot"]
    for click, cause in [
        ((pilot.stamp_ns + 1, x, y), "not among the camera's last"),
        ((pilot.stamp_ns, 1280, y), "outside the 1280x960 frame"),
        ((pilot.stamp_ns, x, y, "background"), "expected a name"),
    ]:
        with pytest.raises(InputError, match=cause):
            pilot.stage.point_out(*click)


def test_a_site_file_serves_the_next_dive_and_can_be_listed_and_cut(pilot, tmp_path, capsys):
    path = tmp_path / "site.json"
    pilot.look(0)
    pilot.stage.learn(pilot.on_star("reject"))
    named = SETTINGS.model_copy(update={"site_file": str(path)})
    pilot.stage.reconfigure(named)
    pilot.stage.reconfigure(SETTINGS)
    assert pilot.look(2) == 2
    pilot.stage.reconfigure(named)
    assert pilot.look(2) == 1
    pilot.stage.reconfigure(SETTINGS)

    site.command(path, pictures=tmp_path / "pictures")
    assert "1  1970-01-01 00:00:03Z  rejected   'plastic'" in capsys.readouterr().out
    assert cv2.imread(str(tmp_path / "pictures" / "1.jpg")).shape == (96, 96, 3)
    with pytest.raises(InputError, match="there is no 2"):
        site.command(path, forget=[1, 2])
    site.command(path, forget=[1])
    assert read_site_file(path) == ()


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format_version": 2}, "upgrade litter"), ({"examples": [{"label": "can"}]}, "damaged")],
)
def test_an_unreadable_site_file_is_refused_and_left_as_it_is(tmp_path, change, cause):
    path = tmp_path / "site.json"
    write_site_file(path, ())
    path.write_text(text := json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(SettingsError, match=cause):
        CameraStage(SETTINGS.model_copy(update={"site_file": str(path)}), live=True)
    assert path.read_text() == text


def test_a_click_with_no_label_is_named_by_the_model(segmenter, tire_view):
    rows, columns = tire_view.bodies["bag"][0].pixels()
    x, y = int(np.median(columns)), int(np.median(rows))
    added = point_out(segmenter, SmallFrame.of(tire_view.frame), x, y, "", 1)
    assert added.litter[0].region.iou(tire_view.bodies["bag"][0]) > 0.7
    assert added.label(added.litter[0]) == "plastic"


def test_the_scripted_pilot_scores_only_frames_that_it_did_not_judge(stage, tmp_path):
    stage.segmenter.remember(())
    stage.segmenter.add_classes(["plastic"])
    dataset = load_dataset(write_site(tmp_path, 3))
    video = replace(dataset, samples=tuple(replace(one, group="dive") for one in dataset.samples))

    def look(sample):
        crate, star = sample.truth().instances
        scored = ((crate, 0.1), (star, 0.7))
        return [labelled(one.region, stage.classes, "plastic", score) for one, score in scored]

    without, taught, others = describe_scores(score_memories(video, stage.segmenter, look)).split(
        "\n"
    )
    assert all("F1 0.000, 1 false finds" in line for line in (without, others))
    assert "F1 1.000, 0 false finds" in taught and taught.endswith("on 1 frames")
