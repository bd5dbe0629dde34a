from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from litter_perception.errors import InputError
from litter_perception.geometry.transforms import Transform
from perception.fusion import tank as rig
from perception.fusion.tank import Ball, Tank, changed, error_m, same, shifted, stamp_ns

HERE = (2.6, 0.3, 0.05)
UPSIDE_DOWN = (1, 0, 0, 0)
TANK_MOUNTINGS = (
    "base_link camera 0.2 0.1 0 0 0.384 0",
    "camera camera_optical 0 0 0 -1.5708 0 -1.5708",
    "base_link sonar 0.1 -0.15 0.05 0 0.384 0",
)


def test_without_camera_info_no_position_is_invented_and_the_cause_is_given():
    tank = Tank([Ball(HERE)], camera_info=None, sonar=None, altitude=same)
    assert tank.run(4) == ()
    assert tank.list.camera.state == "blind" and "CameraInfo" in tank.list.camera.reason


def test_camera_info_for_a_larger_copy_of_the_picture_is_scaled():
    matrix = np.array([[1000, 0, 639.5], [0, 1000, 479.5], [0, 0, 1]])
    larger = replace(rig.CAMERA, width=1280, height=960, matrix=matrix)
    (target,) = Tank([Ball(HERE)], camera_info=larger).run(3)
    assert error_m(target, HERE) < 0.015


def test_camera_info_of_another_shape_is_refused_with_both_sizes():
    tank = Tank([Ball(HERE)], camera_info=replace(rig.CAMERA, width=1280, height=720), sonar=None)
    assert tank.run(3) == ()
    assert "1280x720 but the image is 640x480" in tank.list.camera.reason


def test_a_distortion_that_cannot_be_undone_is_named():
    lens = replace(rig.CAMERA, distortion=np.array([0, 0, -1000.0, 0, 0]))
    tank = Tank([Ball(HERE)], camera_info=lens, sonar=None, altitude=same)
    assert tank.run(3) == ()
    assert "cannot be undone" in tank.list.camera.reason


def test_a_missing_transform_names_both_frames():
    tank = Tank([Ball(HERE)], odometry=None)
    assert tank.run(3) == ()
    assert "from 'sonar' to 'odom'" in tank.list.sonar.reason
    assert "from 'camera_optical' to 'odom'" in tank.list.camera.reason


def test_a_transform_that_comes_late_is_waited_for():
    tank = Tank([Ball(HERE)], odometry=shifted(-0.3))
    (target,) = tank.run(3)
    assert error_m(target, HERE) < 0.015
    assert tank.list.sonar.state == "ok"


def test_odometry_that_stops_is_not_extrapolated():
    tank = Tank([])
    tank.run(1)
    tank.odometry, tank.balls = None, [Ball(HERE)]
    assert tank.run(3) == ()
    assert "TF ends" in tank.list.sonar.reason


def test_a_leading_slash_is_harmless():
    tank = Tank(
        [Ball(HERE)],
        {"target_frame": "/odom"},
        odometry=changed(child="/base_link"),
        camera=changed(frame_id="/camera_optical"),
    )
    (target,) = tank.run(3)
    assert error_m(target, HERE) < 0.015 and tank.list.frame_id == "odom"


def test_without_tf_mountings_give_short_lived_targets_relative_to_the_vehicle():
    settings = {"target_frame": "base_link", "mountings": TANK_MOUNTINGS}
    tank = Tank([Ball(HERE)], settings, mounted=[], odometry=None)
    (first,) = tank.run(3)
    (moved,) = tank.run(3, (0.1, 0.05, 0))
    assert moved.id == first.id
    assert error_m(moved, (2.3, 0.15, -0.95)) < 0.04
    tank.camera = tank.sonar = None
    assert tank.run(5) == ()


def test_a_mounting_in_the_settings_takes_the_place_of_tf():
    wrong = [replace(one, translation_m=(1, 1, 1)) for one in rig.mountings()]
    (target,) = Tank([Ball(HERE)], {"mountings": TANK_MOUNTINGS}, mounted=wrong).run(3)
    assert error_m(target, HERE) < 0.015


@pytest.mark.parametrize("silent", [{}, {"sonar": None}, {"camera": None}])
def test_north_east_down_gives_the_mirrored_position_and_a_grasp_from_above(silent):
    ned = Transform("ned", "odom", (0, 0, 0), UPSIDE_DOWN)
    frd = Transform("base_link", "frd", (0, 0, 0), UPSIDE_DOWN)
    settings = {"target_frame": "ned", "vehicle_frame": "frd"}
    tank = Tank(
        [Ball(HERE)], settings, mounted=[*rig.mountings(), ned, frd], altitude=same, **silent
    )
    (target,) = tank.run(3)
    assert error_m(target, (2.6, -0.3, -0.05)) < 0.05
    assert target.position_in_vehicle_m == pytest.approx([2.6, -0.3, 0.95], abs=0.05)
    assert tank.fusion.z_down
    assert silent or target.grasp.rotation[:, 2] == pytest.approx([0, 0, 1])


@pytest.mark.parametrize(("axes", "roll_deg"), [("flu", 0), ("frd", 180)])
def test_an_image_in_a_body_frame_is_refused_by_name_until_its_axes_are_given(axes, roll_deg):
    turn = rig.PITCHED * Rotation.from_euler("x", roll_deg, degrees=True)
    mounted = [*rig.mountings(), Transform("base_link", "cam", rig.CAMERA_AT_M, turn.as_quat())]
    options = {
        "mounted": mounted,
        "camera": changed(frame_id="cam"),
        "sonar": None,
        "altitude": same,
    }
    tank = Tank([Ball(HERE)], **options)
    assert tank.run(3) == ()
    assert "'cam' may not be optical" in tank.list.camera.reason
    (target,) = Tank([Ball(HERE)], {"camera_axes": axes}, **options).run(3)
    assert error_m(target, HERE) < 0.05


def test_an_optical_frame_is_known_by_its_axes_whatever_its_name():
    mounted = [
        replace(one, child=one.child.replace("camera_optical", "cam")) for one in rig.mountings()
    ]
    (target,) = Tank([Ball(HERE)], mounted=mounted, camera=changed(frame_id="cam")).run(3)
    assert target.seen_by_camera


def test_targets_move_with_a_jump_of_odometry_even_out_of_view():
    places = [HERE, (2.6, -0.2, 0.05), (2.6, -3.0, 0.05)]
    tank = Tank([Ball(place) for place in places], vehicle_m=(0, -3, 1), keyframe_delay_ticks=15)
    tank.run(4)
    tank.run(6, (0, 0.5, 0))
    before = tank.run(3)
    tank.odometry_error_m = (0, 0.5, 0)
    after = tank.run(4)
    assert [target.id for target in after] == [target.id for target in before]
    for old, new in zip(before, after, strict=True):
        assert new.position_m - old.position_m == pytest.approx([0, 0.5, 0], abs=0.03)
    assert after[-1].position_in_vehicle_m == pytest.approx([2.6, 0.3, -0.95], abs=0.02)


def test_targets_turn_with_a_jump_of_heading():
    tank = Tank([Ball(HERE)])
    (before,) = tank.run(3)
    tank.odometry = changed(quaternion_xyzw=(0, 0, 0.5**0.5, 0.5**0.5))
    (after,) = tank.run(3)
    assert after.id == before.id and error_m(after, (-0.3, 2.6, 0.05)) < 0.02


@pytest.mark.parametrize("drift_m", [(0.05, 0.08, 0), (0.3, 0, 0), (0, -0.5, 0)])
@pytest.mark.parametrize("silent", [{}, {"sonar": None}, {"camera": None}])
def test_a_revisit_after_drift_makes_no_duplicate(drift_m, silent):
    tank = Tank([Ball(HERE)], altitude=same, **silent)
    (before,) = tank.run(3)
    tank.excursion(20, drift_m)
    (after,) = tank.run(6)
    assert after.id == before.id
    assert after.position_m[:2] == pytest.approx(np.add(HERE, drift_m)[:2], abs=0.1)


@pytest.mark.parametrize(
    "options", [{}, {"settings": {"target_frame": "base_link"}, "odometry": None}]
)
def test_time_that_jumps_back_resets_the_tracks_and_ids_carry_on(options):
    tank = Tank([Ball(HERE)], **options)
    (before,) = tank.run(5)
    tank.tick = 0
    assert tank.run(0.4) == ()
    (after,) = tank.run(3)
    assert after.id > before.id and after.first_seen_ns == stamp_ns(0.3)


@pytest.mark.parametrize(
    "options", [{}, {"settings": {"target_frame": "base_link"}, "odometry": None}]
)
def test_one_stray_old_stamp_does_not_wipe_the_map(options):
    tank = Tank([Ball(HERE)], **options)
    (before,) = tank.run(5)
    tank.fusion.add_sonar(rig.ping(tank.balls, tank.vehicle_m, 1))
    assert [target.id for target in tank.run(1)] == [before.id]


def test_a_keyframe_from_before_a_loop_does_not_stall_the_camera():
    tank = Tank([Ball(HERE)])
    tank.run(20)
    tank.tick = 0
    tank.run(0.4)
    tank.fusion.add_camera(rig.frame(tank.balls, tank.vehicle_m, 19.9))
    (target,) = tank.run(3)
    assert target.handling == "collect" and target.last_seen_ns == stamp_ns(3.4)


def test_a_sensor_that_runs_seconds_ahead_is_named_and_the_other_carries_on():
    tank = Tank([Ball(HERE)], sonar=shifted(15), altitude=same)
    assert len(tank.run(3)) == 1
    assert tank.list.camera.state == "ok" and "TF ends 14" in tank.list.sonar.reason


def test_zero_stamps_are_named():
    tank = Tank([Ball(HERE)], sonar=changed(stamp_ns=0), altitude=same)
    (target,) = tank.run(3)
    assert not target.seen_by_sonar
    assert tank.list.sonar.state == "blind" and "zero" in tank.list.sonar.reason


@pytest.mark.parametrize("hours", [-2, 2])
def test_a_clock_that_is_hours_off_is_named_and_can_be_offset(hours):
    tank = Tank([Ball(HERE)], sonar=shifted(hours * 3600), altitude=same)
    (target,) = tank.run(3)
    assert target.seen_by_camera and not target.seen_by_sonar
    assert f"{hours * 3600:+} s from those of /tf" in tank.list.sonar.reason
    offset = {"sonar_time_offset_s": -hours * 3600}
    (target,) = Tank([Ball(HERE)], offset, sonar=shifted(hours * 3600)).run(3)
    assert target.seen_by_sonar


def test_without_odometry_two_sensors_clocks_are_compared_with_each_other():
    tank = Tank([Ball(HERE)], {"target_frame": "base_link"}, odometry=None, camera=shifted(7200))
    tank.run(3)
    assert "+7200 s from those of the sonar" in tank.list.camera.reason


def test_a_pause_in_everything_is_not_taken_for_a_bad_clock():
    tank = Tank([Ball(HERE)])
    (before,) = tank.run(3)
    tank.tick += 6000
    (after,) = tank.run(2)
    assert (after.id, tank.list.sonar.state) == (before.id, "ok")


@pytest.mark.parametrize("stray_ns", [0, stamp_ns(1), stamp_ns(3600)])
def test_one_stray_stamp_of_odometry_does_not_wipe_the_map(stray_ns):
    tank = Tank([Ball(HERE)])
    (before,) = tank.run(5)
    with suppress(InputError):
        tank.fusion.add_transforms(
            [Transform("odom", "base_link", (9, 9, 9), (0, 0, 0, 1), stray_ns)]
        )
    (after,) = tank.run(1)
    assert (after.id, after.last_seen_ns) == (before.id, stamp_ns(6))


def test_one_bad_transform_does_not_take_the_rest_of_its_message_with_it():
    tank, lamp = (
        Tank([Ball(HERE)], mounted=[]),
        Transform("base_link", "lamp", (0, 0, 0), (0, 0, 0, 0)),
    )
    with pytest.raises(InputError, match="'lamp'"):
        tank.fusion.add_transforms([lamp, *rig.mountings()], static=True)
    assert len(tank.run(3)) == 1


def test_a_body_frame_is_refused_however_the_vehicle_rolls():
    rolled = changed(quaternion_xyzw=Rotation.from_euler("x", 25, degrees=True).as_quat())
    tank = Tank([Ball(HERE)], odometry=rolled, camera=changed(frame_id="base_link"), sonar=None)
    assert tank.run(4) == ()
    assert "may not be optical" in tank.list.camera.reason


def test_sensors_that_look_a_little_upward_do_not_turn_the_world_over():
    nose_up = Rotation.from_euler("y", -30, degrees=True).as_quat()
    tank = Tank([], odometry=changed(quaternion_xyzw=nose_up))
    tank.run(2)
    assert not tank.fusion.z_down


@pytest.mark.parametrize("frame", ["odom", "base_link"])
def test_a_keyframe_that_comes_before_its_ping_gives_the_same_grasp(frame):
    tank = Tank([Ball((2.3, 0.3, 0.05))], {"target_frame": frame}, camera=None, sonar=None)
    for _ in range(8):
        tank.run(0.3)
        tank.fusion.add_camera(rig.frame(tank.balls, tank.vehicle_m, tank.tick / 10))
        tank.fusion.add_sonar(rig.ping(tank.balls, tank.vehicle_m, tank.tick / 10))
        assert len(tank.targets) <= 1
    assert tank.targets[0].grasp
