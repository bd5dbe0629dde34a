"""A short simulated dive through the real stages."""

import csv
import json
import os
import shutil
import signal
import tracemalloc
from dataclasses import replace

import av
import numpy as np
import pytest
import shapely
from rosbags.highlevel import AnyReader

from command_line import litter
from litter_lab.evaluation.targets import read_truth
from litter_lab.provenance import read_run
from litter_lab.recordings.bags import BagReader, BagWriter
from litter_lab.recordings.message_types import make_message
from litter_lab.recordings.sources import open_frames
from litter_lab.recordings.video import VideoWriter
from litter_lab.replay.feed import Excerpt
from litter_lab.replay.inputs import choose_topics
from litter_lab.replay.pipeline import Pipeline
from litter_lab.replay.recorded import report_recorded
from litter_lab.replay.run import replay
from litter_lab.replay.trackers import missing_geometry
from litter_lab.simulator.recording import record_dive
from litter_lab.simulator.settings import DiveSettings
from litter_lab.survey.folder import SurveyFolder
from litter_perception.configuration import load_configuration
from litter_perception.errors import InputError
from litter_perception.fusion.target import Decision
from litter_perception.geometry.transforms import Transform
from litter_perception.messages.factory import read_time, write_header
from litter_perception.messages.targets import write_decision
from litter_perception.messages.transforms import write_transforms
from litter_perception.model_folder import SHIPPED_MODELS, ModelFolder
from litter_perception.stamps import NS_PER_S
from surveys import rows

DIVE = DiveSettings(approach="tire", duration_s=4, camera_hz=5, sonar_hz=5, width=640, height=360)
BOTH = ["camera_segmenter.max_keyframe_hz:=1"]
SONAR_ONLY = ["camera:=none"]
SONAR = "/sonar/image"


@pytest.fixture(scope="module")
def dive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dive")
    record_dive(DIVE, folder)
    return folder


@pytest.fixture(scope="module")
def replayed(dive, tmp_path_factory):
    out = tmp_path_factory.mktemp("replayed")
    return out, replay(dive, out, load_configuration(BOTH), truth=dive / "truth.csv")


def replay_sonar(bag, out, *assignments, **options):
    out.mkdir(exist_ok=True)
    return replay(bag, out, load_configuration([*SONAR_ONLY, *assignments]), **options)


def stamps_ns(path, topic):
    with BagReader(path) as bag:
        return [read_time(record.read().header.stamp) for record in bag.records([topic])]


def rewritten(dive, path, change=lambda topic, message, log_ns: log_ns, more=()):
    """A copy of the dive without its camera. `change` gives a message's new log time, or None."""
    with BagReader(dive) as bag:
        messages = [
            (change(record.topic, message, record.log_ns), record.topic, message)
            for record in bag.records(name for name in bag.topics if "camera" not in name)
            for message in [record.read()]
        ]
    with BagWriter(path) as writer:
        for log_ns, topic, message in sorted(
            (m for m in [*messages, *more] if m[0]), key=lambda m: m[0]
        ):
            writer.write(topic, message, log_ns)
    return path


def test_the_tire_is_found_where_it_lies_with_a_crop_from_each_sensor(replayed):
    out, result = replayed
    (match,) = result.scores.matches
    assert match.error_m < 0.15
    (item,) = (one for one in result.survey.items if one.id == match.target.id)
    assert set(item.pictures) == {"camera", "sonar"}
    assert (out / f"pictures/{item.id}-sonar.jpg").is_file()
    assert f'id="target-{match.target.id}"' in (out / "report.html").read_text("utf-8")


def test_every_frame_and_ping_has_a_result_at_its_own_stamp(dive, replayed):
    for source, sensor in (("/camera/image_raw/compressed", "camera"), (SONAR, "sonar")):
        for output in ("segmentation", "detections", "mask/compressed"):
            assert stamps_ns(replayed[0], f"/litter/{sensor}/{output}") == stamps_ns(dive, source)


def test_every_frame_has_a_fused_mask_with_its_labels(dive, replayed):
    frames_ns = stamps_ns(dive, "/camera/image_raw/compressed")
    assert stamps_ns(replayed[0], "/litter/fused/mask/compressed") == frames_ns
    assert stamps_ns(replayed[0], "/litter/fused/labels")[0] == frames_ns[0]


def test_two_runs_give_the_same_bytes(dive, replayed, tmp_path):
    replay(dive, tmp_path, load_configuration(BOTH))
    for name in ("targets.csv", "bag/bag.mcap"):
        assert (tmp_path / name).read_bytes() == (replayed[0] / name).read_bytes()


def test_result_bag_carries_its_own_definitions(replayed):
    with AnyReader([replayed[0] / "bag"]) as reader:
        last = {
            one.topic: reader.deserialize(data, one.msgtype) for one, _, data in reader.messages()
        }
    assert {"/tf", "/tf_static", "/litter/markers", "/litter/sonar/labels"} <= set(last)
    assert last["/litter/targets"].targets[0].range_known


def test_video_lasts_as_long_as_the_dive(replayed):
    with av.open(str(replayed[0] / "dive.mp4")) as video:
        assert video.duration / av.time_base == pytest.approx(DIVE.duration_s, abs=0.3)


def test_run_is_described_with_its_settings_and_model_hashes(replayed, tmp_path):
    run = read_run(replayed[0])
    assert run["settings"]["camera_segmenter"]["max_keyframe_hz"] == 1
    assert run["models"]["debris"] == ModelFolder.open(SHIPPED_MODELS / "debris").fingerprint
    assert run["partial"] is False
    (tmp_path / "run.json").write_text(json.dumps(run | {"format_version": 2}))
    with pytest.raises(InputError, match=r"has format 2.*upgrade"):
        read_run(tmp_path)


def test_report_of_recorded_outputs_agrees_with_the_run_that_made_them(dive, replayed, tmp_path):
    out, result = replayed
    again = report_recorded(out, tmp_path, load_configuration(), inputs=dive, video=False)
    assert [one.id for one in again.standing] == [one.id for one in result.standing]
    np.testing.assert_array_equal(again.standing[0].position_m, result.standing[0].position_m)
    assert again.survey.items[0].pictures.keys() == result.survey.items[0].pictures.keys()
    assert again.survey.sensors["camera"].looks == result.survey.sensors["camera"].looks


def test_report_command_reads_a_recording_whose_altimeter_never_spoke(dive, replayed, tmp_path):
    recording, out = tmp_path / "dive7", tmp_path / "out"
    with BagReader(dive) as inputs, BagReader(replayed[0]) as outputs:
        records = [*inputs.records(), *outputs.records(set(outputs.topics) - set(inputs.topics))]
    with BagWriter(recording / "bag") as bag:
        for record in sorted(records, key=lambda record: record.log_ns):
            bag.write_serialized(record.topic, record.typename, record.data, record.log_ns)
    (recording / "params.yaml").write_text(load_configuration(["altitude:=/dvl"]).as_params_file())
    shutil.copy(replayed[0] / "run.json", recording)
    assert f"targets: {len(replayed[1].standing)}" in litter("report", recording, "--out", out)
    assert read_run(out)["settings"] == read_run(replayed[0])["settings"]
    assert (out / "dive.mp4").stat().st_size > 0


def test_excerpt_takes_every_nth_ping_between_its_ends_and_still_has_the_mountings(dive, tmp_path):
    result = replay_sonar(dive, tmp_path, excerpt=Excerpt(start_s=0.5, end_s=2.5, stride=2))
    with BagReader(dive) as bag:
        within = [
            ns for ns in stamps_ns(dive, SONAR) if 0.5 <= (ns - bag.start_ns) / NS_PER_S < 2.5
        ]
    assert stamps_ns(tmp_path, "/litter/sonar/segmentation") == within[::2]
    assert result.standing


def test_late_mountings_and_transforms_recorded_out_of_order_change_no_target(dive, tmp_path):
    delays_ns = {"/tf_static": 30 * NS_PER_S, "/tf": 8 * NS_PER_S // 10}
    late = rewritten(dive, tmp_path / "late", lambda topic, _, ns: ns + delays_ns.get(topic, 0))
    expected = replay_sonar(dive, tmp_path / "a", video=False).targets
    found = replay_sonar(late, tmp_path / "b", video=False).targets
    assert len(found) == len(expected) > 0
    np.testing.assert_allclose(found[0].position_m, expected[0].position_m, atol=1e-3)


def test_missing_transforms_are_named_and_invent_no_target(dive, tmp_path):
    bag = rewritten(dive, tmp_path / "no_tf", lambda topic, _, ns: topic != "/tf" and ns)
    result = replay_sonar(bag, tmp_path / "out")
    assert result.targets == ()
    assert "no transform from 'sonar' to 'odom'" in result.notices[-1]


def test_zero_stamps_give_targets_once_stamped_on_arrival(dive, tmp_path):
    def unstamp(topic, message, log_ns):
        if topic == SONAR:
            message.header.stamp = make_message("builtin_interfaces/msg/Time")
        return log_ns

    bag = rewritten(dive, tmp_path / "zero", unstamp)
    assert "zero" in replay_sonar(bag, tmp_path / "a").notices[0]
    assert replay_sonar(bag, tmp_path / "b", "sonar_segmenter.stamp_on_arrival:=true").standing


def test_bad_ping_is_counted_with_its_cause_and_the_rest_go_on(dive, tmp_path):
    stamps = stamps_ns(dive, SONAR)

    def spoil(topic, message, log_ns):
        if topic == SONAR and read_time(message.header.stamp) == stamps[3]:
            message.image.data = message.image.data[:100]
        return log_ns

    result = replay_sonar(rewritten(dive, tmp_path / "bad", spoil), tmp_path / "out")
    assert result.survey.sensors["sonar"].segmented == len(stamps) - 1
    assert result.notices[0].startswith(f"{SONAR}: 1 rejected: ")


def test_bag_cut_off_without_metadata_is_replayed_as_far_as_it_goes(dive, tmp_path):
    cut = shutil.copy(dive / "bag/bag.mcap", tmp_path)
    os.truncate(cut, (dive / "bag/bag.mcap").stat().st_size * 3 // 4)
    result = replay_sonar(tmp_path, tmp_path / "out")
    assert "cut off" in result.notices[0]
    assert str(tmp_path) not in (tmp_path / "out/report.html").read_text("utf-8")
    assert result.survey.sensors["sonar"].segmented == pytest.approx(15, abs=2)


def test_a_pause_in_the_recording_moves_later_moments_forward_in_the_video(dive, tmp_path):
    first_ns = stamps_ns(dive, SONAR)[0]

    def pause_after_one_ping(topic, message, log_ns):
        if log_ns <= first_ns:
            return log_ns
        for one in getattr(message, "transforms", [message]):
            one.header.stamp.sec += 30
        return log_ns + 30 * NS_PER_S

    result = replay_sonar(
        rewritten(dive, tmp_path / "paused", pause_after_one_ping), tmp_path / "out"
    )
    picture = result.survey.found[-1].pictures["sonar"]
    assert picture.time_s > 30
    assert picture.video_s == pytest.approx(picture.time_s - 28, abs=0.15)
    assert "The sonar, from 0.0 to 30.2 s: nothing came from it." in result.notices


def test_fixes_in_a_bag_whose_z_points_down_put_the_target_on_the_earth(dive, tmp_path):
    """The dive's `odom` is taken for east, north and up, at 45° north and 10° east."""
    ned = Transform("ned", "odom", (0, 0, 0), (0.5**0.5, 0.5**0.5, 0, 0))
    more = [(stamps_ns(dive, SONAR)[0], "/tf_static", write_transforms(make_message, [ned]))]

    def degrees(east_m, north_m):
        return {"latitude": 45 + north_m / 111_132, "longitude": 10 + east_m / 78_847}

    with BagReader(dive) as bag:
        for record in bag.records(["/tf"]):
            (pose,) = record.read().transforms
            fix = make_message(
                "sensor_msgs/msg/NavSatFix",
                header=write_header(make_message, read_time(pose.header.stamp), "antenna"),
                position_covariance=np.eye(3).ravel() * 0.02**2,
                position_covariance_type=2,
                **degrees(pose.transform.translation.x, pose.transform.translation.y),
            )
            more.append((record.log_ns, "/usbl/fix", fix))
    bag, out = rewritten(dive, tmp_path / "ned", more=more), tmp_path / "out"
    litter("replay", bag, *SONAR_ONLY, "target_frame:=ned", "--no-video", "--out", out)
    (tire,), (row,) = read_truth(dive / "truth.csv"), rows(out / "targets.csv")
    for name, expected in degrees(*tire.position_m[:2]).items():
        assert float(row[name]) == pytest.approx(expected, abs=0.25 / 111_132)
    assert float(row["depth"]) == pytest.approx(-tire.position_m[2], abs=2 * float(row["sigma_z"]))
    survey = SurveyFolder(out).survey
    assert survey.z_down
    assert shapely.from_wkt(survey.sensors["sonar"].seen_wkt).contains(
        shapely.Point(survey.items[0].position_m)
    )
    assert (out / "targets.geojson").is_file()


def test_recorded_decision_is_applied_again_and_a_report_tells_the_outcome(
    dive, replayed, tmp_path
):
    late_ns = stamps_ns(dive, SONAR)[-4]
    decision = Decision(late_ns, "odom", "collected", replace(replayed[1].standing[0], id=99))
    more = [(late_ns, "/litter/decisions", write_decision(make_message, decision))]
    bag, out = rewritten(dive, tmp_path / "decided", more=more), tmp_path / "out"
    results = [replay_sonar(bag, out, video=False)]
    assert stamps_ns(out, "/litter/decisions") == [late_ns]
    results.append(report_recorded(out, tmp_path, load_configuration(), inputs=bag, video=False))
    for result in results:
        (item,) = result.survey.found
        assert (item.outcome, item.outcome_s) == ("collected", pytest.approx(3.2, abs=0.1))
    assert "The camera, for the whole dive: nothing came from it." in results[1].notices


def test_video_in_two_files_is_one_survey_in_which_the_tire_counts_once(dive, tmp_path):
    frames = [frame.image_bgr for _, _, frame in open_frames(dive)]
    for name, part in (("9.mp4", frames[:8]), ("10.mp4", frames[8:14])):
        with VideoWriter(tmp_path / name, DIVE.camera_hz) as video:
            for image in part:
                video.write(image)
    out = tmp_path / "out"
    litter("replay", tmp_path, "--start", 0.4, "--out", out)
    (row,) = rows(out / "targets.csv")
    assert (row["kind"], row["category"], row["x"], row["utc"]) == ("rubber tire", "G128", "", "")
    assert float(row["time_s"]) < 1.6 < float(row["time_s"]) + float(row["duration_s"])
    picture = SurveyFolder(out).items()[0].pictures["camera"]
    assert picture.video_s == pytest.approx(picture.time_s - 0.4)
    assert (out / row["picture"]).is_file()
    assert str(tmp_path) not in (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("without", "assignments", "missing"),
    [
        ((), [], ""),
        (("camera_info", "tf"), [], ""),
        (("sonar", "camera_info"), [], "no CameraInfo"),
        (("sonar", "tf"), [], "no odometry"),
        (("sonar", "tf"), ["target_frame:=base_link"], ""),
        (("sonar", "tf"), ["fusion.mountings:=odom base_link 0 0 0 0 0 0"], ""),
    ],
)
def test_items_are_only_counted_where_nothing_can_be_placed(dive, without, assignments, missing):
    configuration = load_configuration(assignments)
    with BagReader(dive) as bag:
        topics = choose_topics(bag, configuration)
        topics = {role: topic for role, topic in topics.items() if role not in without}
        assert missing_geometry(bag, topics, configuration.fusion) == missing


def test_ctrl_c_leaves_valid_files_that_are_marked_partial(dive, tmp_path, monkeypatch):
    take, fifth_ns = Pipeline.take, stamps_ns(dive, SONAR)[4]

    def take_with_ctrl_c(self, arrival):
        if (arrival.role, arrival.stamp_ns) == ("sonar", fifth_ns):
            signal.raise_signal(signal.SIGINT)
        take(self, arrival)

    monkeypatch.setattr(Pipeline, "take", take_with_ctrl_c)
    out = tmp_path / "out"
    litter("replay", dive, *SONAR_ONLY, "--out", out, status=130)
    assert read_run(out)["partial"] is True
    assert "Interrupted" in (out / "PARTIAL").read_text()
    assert "Partial result" in (out / "report.html").read_text("utf-8")
    assert len(stamps_ns(out, "/litter/sonar/segmentation")) == 5
    assert next(csv.reader((out / "targets.csv").read_text().splitlines()))[0] == "id"
    with av.open(str(out / "dive.mp4")) as video:
        assert list(video.decode())


def test_memory_does_not_grow_with_the_length_of_the_bag(dive, tmp_path):
    with BagReader(dive) as bag:
        ping = next(bag.records([SONAR])).read()
    peaks = []
    for seconds in (25, 65):
        with BagWriter(tmp_path / f"{seconds}") as writer:
            for second in range(1, seconds):
                ping.header.stamp.sec = second
                writer.write(SONAR, ping, second * NS_PER_S)
        tracemalloc.start()
        replay_sonar(tmp_path / f"{seconds}", tmp_path / f"out{seconds}", video=False)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 40 * ping.image.data.nbytes


def test_excerpt_outside_the_bag_is_refused(dive, tmp_path):
    with pytest.raises(InputError, match=r"lasts 4\.0 s"):
        replay_sonar(dive, tmp_path, excerpt=Excerpt(start_s=9))


@pytest.mark.parametrize(
    ("name", "assignments", "cause"),
    [
        ("ros1_raw_images.bag", [], "several topics .* camera:=TOPIC"),
        ("ros2_mcap", ["camera:=none", "sonar:=/test/sensor_msgs/image"], "nothing usable.* needs"),
        ("sample.aris", [], "is not a bag"),
    ],
)
def test_real_recording_that_cannot_be_replayed_is_refused_with_its_cause(
    data, tmp_path, name, assignments, cause
):
    with pytest.raises(InputError, match=cause):
        replay(data / "recordings" / name, tmp_path, load_configuration(assignments))


def test_real_ros1_bag_is_segmented_and_the_missing_calibration_is_named(data, tmp_path):
    configuration = load_configuration(["camera:=/spot/camera/hand_color/image"])
    result = replay(data / "recordings/ros1_compressed_images.bag", tmp_path, configuration)
    assert (result.survey.sensors["camera"].segmented, result.targets) == (1, ())
    assert "items are counted but have no positions" in " ".join(result.notices)
