import csv
import json
import subprocess
import sys
from math import dist
from pathlib import Path

import pytest

pytest.importorskip("litter_msgs", reason="the messages are not built; run ./litter test")

from litter_lab.evaluation.targets import MATCH_M, read_truth
from litter_lab.recordings.bags import BagReader
from ros.fixtures import prepare
from ros.live import LITTER

UNSHARE = ["unshare", "--net", "--map-root-user"]
ONLY_LOOPBACK = [*UNSHARE, sys.executable, Path(__file__).with_name("only_loopback.py")]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Runs it once, in a network namespace of its own where the machine allows one."""
    prepare()
    folder = tmp_path_factory.mktemp("demo")
    command = [*LITTER, "demo", "--duration-s", "8", "camera_segmenter.niceness:=0"]
    if subprocess.run([*UNSHARE, "ip", "link", "set", "lo", "up"], check=False).returncode == 0:
        command = [*ONLY_LOOPBACK, *command]
    result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    return folder, result.stdout


def test_prepared_demo_tries_no_outside_address(demo):
    attempts = demo[0] / "attempts.json"
    if not attempts.exists():
        pytest.skip("cannot make a network namespace here")
    assert json.loads(attempts.read_text()) == {"unroutable": 0, "tcp": 0, "names": 0}


def test_demo_finds_true_litter_through_the_four_live_nodes(demo):
    folder, printed = demo
    out = folder / "litter-demo"
    with (out / "targets.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["handling"] in ("collect", "hazard")]
    positions = [[float(row[axis] or "nan") for axis in "xyz"] for row in rows]
    truth = read_truth(out / "simulated" / "truth.csv")
    assert any(dist(position, one.position_m) < MATCH_M for position in positions for one in truth)
    assert all(one.label in printed for one in truth)
    assert (out / "report.html").is_file() and (out / "dive.mp4").is_file()
    with BagReader(out / "bag") as bag:
        outputs = ("camera/enhanced/compressed", "camera/detections", "sonar/detections", "targets")
        assert bag.topics.keys() >= {f"/litter/{topic}" for topic in outputs}
