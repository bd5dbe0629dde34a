"""Writes a dive as an ordinary bag, with its truth beside it."""

from pathlib import Path

from litter_lab.progress import progress
from litter_lab.recordings.bags import BAG_FOLDER, TRUTH_FILE, BagWriter
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.messages import message, schedule
from litter_lab.simulator.settings import DiveSettings
from litter_lab.simulator.truth import TrueLitter, litter_in_view, write_truth


def record_dive(settings: DiveSettings, folder: Path) -> list[TrueLitter]:
    """Writes `bag` and `truth.csv` into the folder, and returns the litter that came into view."""
    dive = Dive(settings)
    folder.mkdir(parents=True, exist_ok=True)
    # JPEG and speckle do not compress.
    with BagWriter(folder / BAG_FOLDER, compress=False) as bag:
        for event in progress(schedule(dive), "Simulating", unit=" messages"):
            bag.write(event.topic, message(dive, event), dive.stamp_ns(event.time_s))
    litter = litter_in_view(dive)
    write_truth(folder / TRUTH_FILE, litter)
    return litter
