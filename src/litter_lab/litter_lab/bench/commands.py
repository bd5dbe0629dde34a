"""Whole commands in processes of their own, start-up and files included."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from litter_lab.bench.dives import VEHICLE, Dives
from litter_lab.bench.timing import Row
from litter_lab.recordings.images import save_image
from litter_lab.simulator.dive import Dive

ONE_KEYFRAME_A_SECOND = "camera_segmenter.max_keyframe_hz:=1"


def time_commands(assignments: Sequence[str], dives: Dives, *, cold: bool) -> Iterator[Row]:
    """Those that train are left out: their recipes say how long they take."""
    with TemporaryDirectory() as scratch:
        folder = ["--out", f"{scratch}/out", "--overwrite"]
        out = [*folder, *assignments]
        if cold:
            empty = {"LITTER_CACHE": f"{scratch}/cache"}
            yield _run("models prepare, empty cache", ["models", "prepare", *assignments], empty)
        picture, tenth = Path(scratch) / "frame.png", str(dives.tenth)
        save_image(picture, Dive(VEHICLE).image(0))
        short = f"{dives.duration_s / 10:g} s bag"
        calibrate = ["calibrate", str(dives.whole), "--out", f"{scratch}/calibration.yaml"]
        for case, words in {
            "--help": ["--help"],
            "models prepare, all prepared": ["models", "prepare", *assignments],
            "segment, one 720p image": ["segment", str(picture), *out],
            "enhance, one 720p image": ["enhance", str(picture), *out],
            "simulate, 3 s": ["simulate", "--duration-s", "3", *folder],
            f"suggest, 3 frames of a {short}": ["suggest", tenth, "--count", "3", *folder],
            f"eval, targets of a {short}": ["eval", tenth, *assignments],
            f"doctor, {dives.duration_s:g} s bag": ["doctor", str(dives.whole), *assignments],
            f"calibrate, {dives.duration_s:g} s bag": [*calibrate, *assignments],
        }.items():
            yield _run(case, words)
        for bag, length_s in (tenth, dives.duration_s / 10), (str(dives.whole), dives.duration_s):
            for name, words in {
                "segment --sensor sonar": ["segment", bag, "--sensor", "sonar"],
                "replay": ["replay", bag, ONE_KEYFRAME_A_SECOND],
            }.items():
                row = _run(f"{name}, {length_s:g} s bag", [*words, *out])
                if row.figures:
                    row.figures["times_real"] = length_s / row.figures["wall_s"]
                yield row


def _run(case: str, words: list[str], environment: Mapping[str, str] | None = None) -> Row:
    """A command may rightly refuse, as `calibrate` does a short dive. Its row then says why."""
    # A child starts with its parent's peak memory as its own, so it reports the peak itself.
    program = (
        "import atexit, re, runpy;"
        "atexit.register(lambda: print(re.search(r'VmHWM:\\s*(\\d+)',"
        " open('/proc/self/status').read())[1]));"
        "runpy.run_module('litter_cli', run_name='__main__')"
    )
    start_s = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", program, *words],
        env={**os.environ, **(environment or {})},
        capture_output=True,
        text=True,
        check=False,
    )
    wall_s = time.perf_counter() - start_s
    *printed, peak_kb = done.stdout.splitlines() or ["0"]
    if done.returncode:
        reason = (done.stderr.strip() or "".join(printed[-1:])).rpartition("\n")[2]
        return Row(f"{case} failed: {reason}")
    return Row(case, {"wall_s": wall_s, "memory_mb": int(peak_kb) / 1024})
