"""`litter run`: the whole graph, a node's death, and what `record:=` leaves."""

import os
import signal
import subprocess
from functools import partial

import psutil
import pytest

from litter_lab.recordings.bags import BagReader
from litter_lab.simulator.recording import record_dive
from litter_lab.simulator.settings import DiveSettings
from litter_perception.configuration import load_configuration
from litter_perception.messages.segmentation import SEGMENTATION_TYPE
from litter_perception.node_settings import NODE_SETTINGS
from litter_ros.factory import make
from ros.fixtures import prepare
from ros.live import LITTER, TIMEOUT_S, Process, run_graph, wait_for

TARGETS_TYPE = "litter_msgs/msg/TargetArray"


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dive")
    record_dive(DiveSettings(duration_s=6, camera_hz=2, sonar_hz=3, width=480, height=270), folder)
    return folder / "bag"


def test_any_killed_node_returns_while_others_carry_on_and_all_is_recorded(probe, bag, tmp_path):
    prepare()
    recording = tmp_path / "recording"
    assignments = ["namespace:=rov", "use_sim_time:=true", f"record:={recording}"]
    with run_graph(tmp_path / "run.log", *assignments, "fusion.silent_after_s:=1") as run:
        probe.await_active(*(f"/rov/{name}" for name in NODE_SETTINGS))
        targets = probe.collect("/rov/targets", TARGETS_TYPE)

        def await_states(camera, sonar):
            targets.clear()
            wait_for(
                lambda: (camera, sonar) in [(one.camera.state, one.sonar.state) for one in targets],
                f"camera {camera} and sonar {sonar}",
            )

        pings = probe.collect("/rov/sonar/segmentation", SEGMENTATION_TYPE)
        meanwhile = {
            "sonar_segmenter": lambda: await_states("ok", "silent"),
            "camera_segmenter": lambda: await_states("silent", "ok"),
            "enhancer": lambda: await_states("ok", "ok"),
            "fusion": lambda: pings.clear() or wait_for(lambda: pings, "a segmented ping"),
        }
        with Process([*LITTER, "play", bag, "--clock", "--loop"], tmp_path / "play.log"):
            await_states("ok", "ok")
            for name, await_the_others in meanwhile.items():
                others = [run.child(other) for other in meanwhile.keys() - {name}]
                run.child(name).kill()
                await_the_others()
                wait_for(partial(run.child, name), f"{name} to start again")
                probe.await_active(f"/rov/{name}")
                await_states("ok", "ok")
                assert all(one.is_running() for one in others)
        children = psutil.Process(run.popen.pid).children()
        assert run.ctrl_c() == 0
    assert not any(one.is_running() for one in children)
    assert "Traceback" not in run.log

    with BagReader(recording / "bag") as recorded:
        assert recorded.topics.keys() >= {
            *("/camera/image_raw/compressed", "/camera/camera_info", "/sonar/image", "/altitude"),
            *("/tf", "/tf_static", "/rov/targets", "/rov/camera/labels", "/rov/sonar/segmentation"),
        }
        assert next(recorded.records(["/rov/targets"])).read().header.frame_id == "odom"
    saved = load_configuration([f"params_file:={recording / 'params.yaml'}"])
    assert saved.fusion.silent_after_s == 1


def test_frozen_node_and_dead_recorder_are_errors_and_return_and_a_twin_is_refused(probe, tmp_path):
    sonar_only = ["camera:=none", "sonar_model:=highlights"]
    sonar, recorder = "/litter/sonar_segmenter", "/litter/recorder"
    with run_graph(tmp_path / "log", *sonar_only, f"record:={tmp_path / 'dive'}") as run:
        probe.await_active(sonar, recorder, "/litter/fusion")
        twin = subprocess.run([*LITTER, "run", *sonar_only], capture_output=True, text=True)
        assert (twin.returncode, len(twin.stderr.splitlines())) == (1, 1)
        assert "/litter/fusion is running already" in twin.stderr

        wait_for(lambda: probe.node.count_subscribers("/diagnostics") == 3, "the monitor")
        probe.await_active(sonar, recorder)
        fusion, frozen = run.child("fusion"), run.child("sonar_segmenter")
        frozen.send_signal(signal.SIGSTOP)
        run.child("record").kill()
        assert "has ended" in probe.status(recorder, lambda status: status.is_error).message
        assert "hung" in probe.status(sonar, lambda status: status.is_error).message
        fix = make("sensor_msgs/msg/NavSatFix", latitude=43.5)
        gps = probe.publisher("/gps/raw", "sensor_msgs/msg/NavSatFix")
        wait_for(lambda: not frozen.is_running(), "the node's end", lambda: gps.publish(fix))
        probe.status(sonar, lambda status: not status.is_error, lambda: gps.publish(fix))
        assert fusion.is_running()
    with BagReader(tmp_path / "dive") as recorded:
        assert next(recorded.records(["/gps/raw"])).read().latitude == 43.5


def test_ros_home_that_cannot_be_written_is_one_error(ros_context, tmp_path):
    (tmp_path / "file").touch()
    environment = os.environ | {"ROS_HOME": str(tmp_path / "file" / "ros"), "ROS_LOG_DIR": ""}
    result = subprocess.run([*LITTER, "run"], env=environment, capture_output=True, text=True)
    (line,) = result.stderr.splitlines()
    assert "cannot be written (Not a directory); set ROS_HOME" in line


def test_missing_model_ends_the_run_with_the_command_that_fetches_it(ros_context, tmp_path):
    result = subprocess.run(
        [*LITTER, "run", "camera:=none", "device:=cpu", "fusion.state_file:=none"],
        env=os.environ | {"LITTER_CACHE": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
        check=False,
    )
    assert result.returncode == 1
    assert "litter models prepare" in result.stderr
    assert "Traceback" not in result.stderr


def test_no_node_outlives_a_killed_run(probe, tmp_path):
    with run_graph(tmp_path / "log", "camera:=none", "sonar_model:=highlights") as run:
        probe.await_active("/litter/sonar_segmenter", "/litter/fusion")
        children = psutil.Process(run.popen.pid).children()
        run.popen.kill()
        wait_for(
            lambda: all(not one.is_running() or one.status() == "zombie" for one in children),
            "the nodes to end",
        )
    assert len(children) == 3
