import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets, which is not part of the repository."""
    folder = Path(os.environ.get("LITTER_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"no data sets at {folder}; set LITTER_DATA")
    return folder


@pytest.fixture(scope="module")
def browser():
    """Ends with its module, since Playwright's event loop shuts out any other."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("no Chromium on PATH")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
    with playwright.sync_playwright() as driver:
        playwright.expect.set_options(timeout=60_000)
        yield driver.chromium.launch(executable_path=chromium, args=quiet)


# These start processes or browsers, train, or run the large networks.
SLOW = (
    *("bringup", "cli", "console", "install", "ros", "perception/inference"),
    *("lab/adaptation", "lab/calibration", "lab/replay", "lab/research", "lab/training"),
    "lab/survey/test_report.py",
    "perception/camera/test_networks.py",
    "perception/camera/test_segmenter.py",
    "perception/camera/zero_shot/test_accuracy.py",
    "perception/sonar/test_shipped_sonar_model.py",
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the slow tests.")


def pytest_ignore_collect(collection_path, config):
    if config.getoption("--quick") and collection_path in [
        Path(__file__).parent / one for one in SLOW
    ]:
        return True
    return None
