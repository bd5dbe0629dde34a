"""Counts simulated dives that are given as plain video, and scores the counts.

python -m litter_lab.trials.counting WORLD:SEED... [NAME:=VALUE]...
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from litter_lab.recordings.video import VideoWriter
from litter_lab.replay.run import replay
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.settings import DiveSettings
from litter_lab.simulator.truth import litter_in_view
from litter_lab.survey.model import Item
from litter_perception.configuration import Configuration, load_configuration

VIDEO = {"duration_s": 40, "camera_hz": 6, "width": 640, "height": 360}
MIN_VIEW_S = 1.0


def score_count(dive: Dive, configuration: Configuration) -> Counter[str]:
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "camera.mp4"
        with VideoWriter(path, dive.settings.camera_hz) as video:
            for time_s in dive.frame_times_s:
                video.write(dive.image(time_s))
        items = replay(path, Path(scratch), configuration, video=False).survey.found
    truth = {piece.id for piece in litter_in_view(dive) if piece.camera_s >= MIN_VIEW_S}
    listings = Counter(body for item in items if (body := _body_shown(dive, item)) in truth)
    return Counter(
        true=len(truth),
        counted=len(items),
        count_error=abs(len(items) - len(truth)),
        twice=listings.total() - len(listings),
        missed=len(truth) - len(listings),
        false=len(items) - listings.total(),
    )


def _body_shown(dive: Dive, item: Item) -> int:
    """The one that has most of the box of its picture; 0 for the seabed alone."""
    picture = item.pictures.get("camera")
    if not (picture and picture.box):
        return 0
    time_s = picture.time_s or 0.0
    ids = dive.camera.ids(dive.scene, dive.world_tform_camera(time_s), time_s)[picture.box.slices]
    return int(np.bincount(ids[ids > 0], minlength=1).argmax())


def main(words: list[str]) -> None:
    configuration = load_configuration([word for word in words if ":=" in word])
    total: Counter[str] = Counter()
    for word in (word for word in words if ":=" not in word):
        world, _, seed = word.partition(":")
        dive = Dive(DiveSettings.parse(VIDEO | {"world": world, "seed": seed}, word))
        total.update(scores := score_count(dive, configuration))
        print(word, dict(scores), flush=True)
    print("all", dict(total))


if __name__ == "__main__":
    main(sys.argv[1:])
