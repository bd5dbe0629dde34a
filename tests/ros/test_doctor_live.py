import re
import subprocess

from litter_lab.simulator.recording import record_dive
from litter_lab.simulator.settings import DiveSettings
from ros.live import LITTER, Process, wait_for


def test_doctor_checks_a_live_graph_and_offers_the_right_topic(probe, tmp_path):
    record_dive(DiveSettings(duration_s=4, width=160, height=90), tmp_path)
    with Process([*LITTER, "play", str(tmp_path), "--loop"], tmp_path / "play.log"):
        wait_for(lambda: probe.node.count_publishers("/sonar/image"), "the player")
        doctor = [*LITTER, "doctor", "--live", "--duration", "8", "altitude:=/dvl/range"]
        report = subprocess.run(doctor, capture_output=True, text=True).stdout
    assert re.search("nobody publishes /dvl/range; topics of type Range or .*: /altitude", report)
    assert "/altitude (sensor_msgs/msg/Range) is not used: altitude is set to /dvl/range" in report
    assert "sonar: /sonar/image" in report
    assert "fusion: not running" in report
