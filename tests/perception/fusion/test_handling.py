from dataclasses import replace

import numpy as np
import pytest

from litter_perception.errors import InputError, SettingsError
from litter_perception.fusion.settings import FusionSettings
from litter_perception.geometry.transforms import Transform
from litter_perception.labels import LabelTable
from perception.fusion.tank import Ball, Tank, frame, mountings, same

HERE, THERE = (2.6, 0.3, 0.05), (2.6, -0.4, 0.05)
TABLE = LabelTable.load("")


@pytest.mark.parametrize(
    ("camera", "sonar", "label", "handling"),
    [
        ("rubber", "tire", "rubber", "collect"),
        ("rope", None, "rope", "hazard"),
        ("metal", "chain", "chain", "hazard"),
        ("plastic", "chain", "plastic", "collect"),
        (None, "chain", "chain", "inspect"),
    ],
)
def test_both_sensors_decide_label_and_handling(camera, sonar, label, handling):
    (target,) = Tank([Ball(HERE, camera, sonar)]).run(4)
    assert (target.label, target.handling) == (label, handling)


def test_the_sonar_tips_a_close_vote_of_the_camera():
    scores = TABLE.combine({"plastic": 1.2, "rubber": 1.0}, {"tire": 7.0})
    assert scores == pytest.approx({"rubber": 2 / 3.2, "plastic": 1.2 / 3.2})
    assert next(iter(scores)) == "rubber"


@pytest.mark.parametrize(
    "label", ["Fishing Net", "trash_fishing_gear", "nets", "gillnet", "longline", "lobster pot"]
)
def test_a_hazard_is_known_by_its_words(label):
    assert TABLE.meaning(label) == "hazard"


@pytest.mark.parametrize("label", ["magnet", "cabinet", "scrap"])
def test_a_part_of_a_word_makes_no_hazard(label):
    assert TABLE.meaning(label) != "hazard"


@pytest.mark.parametrize(
    ("label", "stated", "kind", "handling"),
    [
        ("plastic bottle", None, "", "collect"),
        ("fish", None, "", "inspect"),
        ("diver", "collect", "", "inspect"),
        ("Fischernetz", None, "", "inspect"),
        ("Fischernetz", "hazard", "", "hazard"),
        ("Flasche", "collect", "", "collect"),
        ("plastic", "inspect", "", "inspect"),
        ("plastic net", "collect", "", "hazard"),
        ("plastic", "collect", "rope", "hazard"),
    ],
)
def test_handling_follows_meaning(label, stated, kind, handling):
    def named(keyframe):
        instances = tuple(replace(one, kind=kind) for one in keyframe.instances)
        classes = ("background", label, *keyframe.classes[2:])
        handlings = (None, stated, *[None] * 4)
        return replace(keyframe, instances=instances, classes=classes, handlings=handlings)

    (target,) = Tank([Ball(HERE)], camera=named).run(3)
    assert (target.handling, target.grasp is not None) == (handling, handling == "collect")


@pytest.mark.parametrize("label", ["not litter", "other life", "box jelly", "glass octopuses"])
def test_one_word_of_litter_in_a_label_is_not_enough(label):
    assert TABLE.handling({label: 1.0}) == "inspect"
    assert TABLE.handling({"other": 0.5, "boxes": 0.3, "glasses": 0.2}) == "collect"


def test_a_users_table_has_the_last_word(tmp_path):
    (tmp_path / "t.yaml").write_bytes(b"\xef\xbb\xbfhazards: [plastic]\r\n")
    (target,) = Tank([Ball(HERE)], {"label_table": str(tmp_path / "t.yaml")}).run(3)
    assert target.handling == "hazard"


def test_a_misspelt_table_is_refused_by_name(tmp_path):
    (tmp_path / "t.yaml").write_text("hazards: [net]\nsuports: {}\n")
    with pytest.raises(SettingsError, match="did you mean 'supports'"):
        LabelTable.load(str(tmp_path / "t.yaml"))


def test_the_fused_mask_carries_the_fused_label():
    tank = Tank([Ball(HERE, "metal", "chain")])
    tank.run(4)
    seen = frame([Ball(HERE, "metal"), Ball(THERE, "metal")], tank.vehicle_m, 4.05)
    fused = tank.fusion.relabel(seen)
    assert [fused.label(instance) for instance in fused.instances] == ["chain", "metal"]
    assert fused.classes[: len(seen.classes)] == seen.classes
    np.testing.assert_array_equal(fused.class_mask() > 0, seen.class_mask() > 0)


def test_a_mask_around_a_target_keeps_its_own_label():
    tank = Tank([Ball(HERE, "metal", "can")])
    tank.run(3)
    fused = tank.fusion.relabel(frame([Ball(HERE, "rope", radius_m=0.3)], tank.vehicle_m, 3))
    assert fused.label(fused.instances[0]) == "rope"


def test_what_lies_in_an_exclusion_volume_is_never_a_target():
    basket = Transform("base_link", "basket", (2.5, 0.3, -1), (0, 0, 0, 1))
    settings = {"exclusions": ("basket 0.1 0 0 0.4 0.4 0.4",)}
    tank = Tank([Ball(HERE), Ball(THERE)], settings, mounted=[*mountings(), basket])
    (target,) = tank.run(4)
    assert target.position_m == pytest.approx(THERE, abs=0.02)


def test_what_the_gripper_holds_is_not_put_on_the_seabed_behind_it():
    held = Ball((0.7, 0.1, 0.75), sonar=None)
    settings = {"exclusions": ("base_link 0.7 0.1 -0.25 0.2 0.2 0.2",)}
    assert len(Tank([held], altitude=same).run(4)) == 1
    assert Tank([held], settings, altitude=same).run(4) == ()


def test_an_exclusion_on_an_unknown_frame_is_named():
    tank = Tank([Ball(HERE)], {"exclusions": ("gripper 0 0 0 1 1 1",)})
    assert tank.run(3) == ()
    assert "'gripper'" in tank.list.sonar.reason


@pytest.mark.parametrize(
    "values",
    [
        {"exclusions": ["gripper 0 0 0 1 1"]},
        {"exclusions": ["gripper 0 0 0 1 1 0"]},
        {"mountings": ["base_link sonar 0,1 0 0 0 0 0"]},
        {"mountings": ["sonar 0 0 0 0 0 0"]},
    ],
)
def test_a_malformed_line_is_refused_with_its_setting(values):
    with pytest.raises(SettingsError, match=next(iter(values))):
        FusionSettings.parse(values)


@pytest.mark.parametrize("mark", ["collected", "ignored"])
def test_marks_and_ids_survive_a_restart(tmp_path, mark):
    balls, path = [Ball(HERE), Ball(THERE)], tmp_path / "state.json"
    tank = Tank(balls, state_path=path)
    marked, other = tank.run(3)
    tank.fusion.mark(marked.id, mark)
    assert [target.id for target in tank.run(3)] == [other.id]
    assert [target.status for target in tank.fusion.history()] == [mark, "confirmed"]

    (again,) = Tank(balls, state_path=path, tick=100).run(5)
    assert again.position_m == pytest.approx(other.position_m, abs=0.02)
    assert again.id == other.id


def test_the_marks_of_an_earlier_dive_hide_nothing(tmp_path):
    tank = Tank([Ball(HERE)], state_path=tmp_path / "state.json")
    tank.fusion.mark(tank.run(3)[0].id, "ignored")
    assert len(Tank([Ball(HERE)], state_path=tmp_path / "state.json", tick=864_000).run(3)) == 1


def test_a_collected_target_does_not_hide_its_neighbour():
    tank = Tank([Ball(HERE)])
    tank.fusion.mark(tank.run(3)[0].id, "collected")
    tank.balls = []
    tank.run(5)
    tank.balls = [Ball((2.6, 0.1, 0.05))]
    assert len(tank.run(3)) == 1


def test_what_lay_under_a_collected_target_becomes_a_target():
    tank = Tank([Ball(HERE, radius_m=0.25)])
    tank.fusion.mark(tank.run(3)[0].id, "collected")
    tank.balls = [Ball((2.6, 0.48, 0.05))]
    assert len(tank.run(6)) == 1


def test_reset_forgets_marks_but_not_ids(tmp_path):
    tank = Tank([Ball(HERE)], state_path=tmp_path / "state.json")
    (before,) = tank.run(3)
    tank.fusion.mark(before.id, "ignored")
    tank.fusion.reset()
    assert [target.id for target in tank.run(3)] == [before.id + 1]
    assert len(Tank([Ball(HERE)], state_path=tmp_path / "state.json", tick=100).run(3)) == 1


@pytest.mark.parametrize(("target_id", "mark"), [(7, "ignored"), (0, "ignored"), (1, "eaten")])
def test_an_unknown_id_or_mark_is_refused(target_id, mark):
    tank = Tank([Ball(HERE)])
    tank.run(3)
    with pytest.raises(InputError, match=r"no target|expected 'collected'"):
        tank.fusion.mark(target_id, mark)
    assert len(tank.targets) == 1


@pytest.mark.parametrize(
    ("text", "cause"), [("{", "not a state file"), ('{"version": 9}', "format 9")]
)
def test_a_broken_or_newer_state_file_is_refused(tmp_path, text, cause):
    (tmp_path / "state.json").write_text(text)
    with pytest.raises(SettingsError, match=cause):
        Tank([], state_path=tmp_path / "state.json")


def test_a_state_file_that_cannot_be_written_stops_no_target(tmp_path):
    (tmp_path / "file").touch()
    tank = Tank([Ball(HERE)], state_path=tmp_path / "file" / "state.json")
    assert len(tank.run(3)) == 1
    assert "will not survive a restart" in tank.fusion.problems()[0]
