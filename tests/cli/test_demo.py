import csv
import subprocess
import sys
from math import dist

import pytest

pytest.importorskip("litter_msgs", reason="the messages are not built; run ./litter test")

from litter_lab.evaluation.targets import MATCH_M, read_truth
from litter_lab.recordings.bags import BagReader


def test_demo_finds_true_litter_through_the_four_live_nodes(tmp_path):
    command = [sys.executable, "-m", "litter_cli", "demo", "--duration-s", "8", "--rate", "0.4"]
    command.append("camera_segmenter.niceness:=0")
    result = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True)
    out = tmp_path / "litter-demo"
    with (out / "targets.csv").open(encoding="utf-8-sig") as file:
        positions = [[float(row[axis] or "nan") for axis in "xyz"] for row in csv.DictReader(file)]
    truth = read_truth(out / "simulated" / "truth.csv")
    assert any(dist(position, one.position_m) < MATCH_M for position in positions for one in truth)
    assert all(one.label in result.stdout for one in truth)
    assert (out / "report.html").is_file() and (out / "dive.mp4").is_file()
    with BagReader(out / "bag") as bag:
        outputs = ("camera/enhanced/compressed", "camera/detections", "sonar/detections", "targets")
        assert bag.topics.keys() >= {f"/litter/{topic}" for topic in outputs}
