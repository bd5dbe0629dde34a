"""The simulated dives that commands and nodes are timed on. Each is rendered when first needed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from litter_lab.bench.inputs import SEED
from litter_lab.simulator.recording import record_dive
from litter_lab.simulator.settings import DiveSettings

RATE_HZ = 15
VEHICLE = DiveSettings(seed=SEED, width=1280, height=720, camera_hz=RATE_HZ, sonar_hz=RATE_HZ)
"""A 720p camera and an ARIS sonar."""
BRIEF_S = 8.0


@dataclass
class Dives:
    folder: Path
    duration_s: float

    @cached_property
    def whole(self) -> Path:
        return self._record("whole", duration_s=self.duration_s)

    @cached_property
    def tenth(self) -> Path:
        return self._record("tenth", duration_s=self.duration_s / 10)

    @cached_property
    def brief(self) -> Path:
        return self._record("brief", duration_s=BRIEF_S)

    @cached_property
    def wide_fan(self) -> Path:
        return self._record("wide", duration_s=BRIEF_S, sonar_fan_deg=130, sonar_beams=512)

    def _record(self, name: str, **changes: float) -> Path:
        record_dive(VEHICLE.model_copy(update=changes), self.folder / name)
        return self.folder / name
