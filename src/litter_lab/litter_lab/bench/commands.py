"""Whole commands in processes of their own, start-up and files included."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from litter_lab.bench.inputs import SEED
from litter_lab.bench.timing import Row
from litter_lab.recordings.images import save_image
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.recording import record_dive
from litter_lab.simulator.settings import DiveSettings
from litter_perception.errors import LitterError

RATE_HZ = 15


def vehicle_dive(duration_s: float) -> DiveSettings:
    """A 720p camera and an ARIS sonar, both at 15 Hz."""
    return DiveSettings(
        seed=SEED,
        duration_s=duration_s,
        width=1280,
        height=720,
        camera_hz=RATE_HZ,
        sonar_hz=RATE_HZ,
    )


def time_commands(
    assignments: Sequence[str], dive: Path, duration_s: float, *, cold: bool
) -> Iterator[Row]:
    """`dive` holds a `vehicle_dive`. Each recording is run whole, and a tenth of it."""
    with TemporaryDirectory() as scratch:
        out = ["--out", f"{scratch}/out", "--overwrite", *assignments]
        if cold:
            empty = {"LITTER_CACHE": f"{scratch}/cache"}
            yield _run("models prepare, empty cache", ["models", "prepare", *assignments], empty)
        yield _run("--help", ["--help"])
        picture = Path(scratch) / "frame.png"
        save_image(picture, Dive(vehicle_dive(duration_s)).image(0))
        yield _run("segment, one 720p image", ["segment", str(picture), *out])
        yield _run("enhance, one 720p image", ["enhance", str(picture), *out])
        short = Path(scratch) / "short"
        record_dive(vehicle_dive(duration_s / 10), short)
        for bag, length_s in (short, duration_s / 10), (dive, duration_s):
            commands = {
                "segment --sensor sonar": ["segment", str(bag), "--sensor", "sonar"],
                "replay": ["replay", str(bag), "camera_segmenter.max_keyframe_hz:=1"],
            }
            for name, words in commands.items():
                row = _run(f"{name}, {length_s:g} s bag", [*words, *out])
                yield Row(row.case, row.figures | {"times_real": length_s / row.figures["wall_s"]})


def _run(case: str, words: list[str], environment: Mapping[str, str] | None = None) -> Row:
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
    if done.returncode:
        raise LitterError(f"`litter {words[0]}` failed: {done.stderr.strip().splitlines()[-1]}")
    return Row(case, {"wall_s": wall_s, "memory_mb": int(done.stdout.split()[-1]) / 1024})
