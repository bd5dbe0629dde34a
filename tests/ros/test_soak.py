"""A long run on a looping dive in which one sensor message in 20 is malformed.

LITTER_SOAK_MINUTES=30 ./litter test tests/ros/test_soak.py -s
"""

import itertools
import os
import time

import numpy as np
import psutil
import pytest
from rclpy.serialization import deserialize_message

from litter_cli.live.cues import bag_programme
from litter_lab.simulator.recording import record_dive
from litter_lab.simulator.settings import DiveSettings
from litter_perception.node_settings import NODE_SETTINGS
from litter_ros.factory import interface_class
from litter_ros.player import Player
from ros.fixtures import prepare
from ros.live import TIMEOUT_S, run_graph

MINUTES = float(os.environ.get("LITTER_SOAK_MINUTES", 0))
RATE = float(os.environ.get("LITTER_SOAK_RATE", 1))
SAMPLES = 30


def spoil(cue, typename):
    message = deserialize_message(cue.make_message(), interface_class(typename))
    holder = getattr(message, "image", message)
    del holder.data[len(holder.data) // 3 :]
    return cue._replace(make_message=lambda: message)


def spoilt_loop(programme):
    sent = {topic: itertools.count(1) for topic in programme.typenames}
    for cue in programme.cues():
        typename = programme.typenames[cue.topic]
        is_due = typename.endswith("Image") and next(sent[cue.topic]) % 20 == 0
        yield spoil(cue, typename) if is_due else cue


@pytest.mark.skipif(not MINUTES, reason="a long test; set LITTER_SOAK_MINUTES")
def test_nodes_stay_up_with_flat_memory_and_bounded_latency(probe, tmp_path):
    prepare()
    record_dive(DiveSettings(duration_s=20), tmp_path)
    programme = bag_programme(tmp_path / "bag")
    with run_graph(tmp_path / "log", "use_sim_time:=true") as run:
        probe.await_active(*(f"/litter/{name}" for name in NODE_SETTINGS))
        probe.node.create_subscription(
            interface_class("sensor_msgs/msg/CompressedImage"),
            "/litter/camera/enhanced/compressed",
            lambda message: None,
            1,
        )
        processes = {name: run.child(name) for name in NODE_SETTINGS}
        player = Player(probe.node, programme.typenames, clock=True)
        assert player.wait_for_subscribers(TIMEOUT_S)
        memory_mb, latency_ms = {name: [] for name in processes}, {name: [] for name in processes}
        started_s, samples = time.monotonic(), 0
        while samples < SAMPLES:
            for _ in player.play(spoilt_loop(programme), RATE):
                if time.monotonic() - started_s > (samples + 1) * MINUTES * 60 / SAMPLES:
                    samples += 1
                    for name, process in processes.items():
                        assert process.status() != psutil.STATUS_ZOMBIE
                        memory_mb[name].append(process.memory_info().rss / 1e6)
                        values = probe.monitor.statuses[f"/litter/{name}"].values
                        latency_ms[name].append(float(values.get("latency_95_ms", "nan")))
        statuses = {name: probe.monitor.statuses[f"/litter/{name}"].values for name in processes}
    print(statuses, memory_mb, latency_ms, sep="\n")
    assert "Traceback" not in run.log
    for name in processes:
        # The first third fills pools and caches.
        _, middle_mb, last_mb = map(np.median, np.array_split(memory_mb[name], 3))
        assert last_mb < middle_mb * 1.03 + 5, name
        assert np.nanmedian(latency_ms[name][-SAMPLES // 3 :]) < 1000, name
    for name in ("camera_segmenter", "sonar_segmenter"):
        share = int(statuses[name]["rejected"]) / int(statuses[name]["received"])
        assert 0.03 < share < 0.06, name
