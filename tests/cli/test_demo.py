import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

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


def test_demo_lists_the_litter_once_each_in_its_place_and_nothing_else(demo):
    folder, printed = demo
    truth = read_truth(folder / "litter-demo" / "simulated" / "truth.csv")
    with (folder / "litter-demo" / "targets.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["status"] == "confirmed"]
    positions_m = [[float(row[axis] or "nan") for axis in "xyz"] for row in rows]
    gaps_m = cdist(positions_m, [one.position_m for one in truth])
    nearest, errors_m = gaps_m.argmin(axis=1).tolist(), gaps_m.min(axis=1)

    assert (errors_m < MATCH_M).all() and len(set(nearest)) == len(nearest), printed
    # The last piece may have only just come into view.
    assert len(nearest) >= len(truth) - 1 and np.median(errors_m) < 0.05, printed
    handled = [
        (truth[index].label, row["handling"]) for index, row in zip(nearest, rows, strict=True)
    ]
    entangling = {handling for label, handling in handled if label in ("rope", "chain")}
    others = {handling for label, handling in handled if label not in ("rope", "chain")}
    assert "hazard" in entangling and "collect" not in entangling and "collect" in others, printed
    assert all(one.label in printed for one in truth)


def test_demo_reports_what_the_four_live_nodes_published(demo):
    out = demo[0] / "litter-demo"
    assert (out / "report.html").is_file() and (out / "dive.mp4").is_file()
    with BagReader(out / "bag") as bag:
        outputs = ("camera/enhanced/compressed", "camera/detections", "sonar/detections", "targets")
        assert bag.topics.keys() >= {f"/litter/{topic}" for topic in outputs}
