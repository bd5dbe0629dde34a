import pytest

from litter_lab.simulator.recording import record_dive
from litter_lab.simulator.settings import DiveSettings


@pytest.fixture(scope="session")
def short_dive(tmp_path_factory):
    """Fourteen seconds with 42 pings and a few small frames."""
    folder = tmp_path_factory.mktemp("short_dive")
    record_dive(DiveSettings(duration_s=14, camera_hz=2, sonar_hz=3, width=320, height=180), folder)
    return folder
