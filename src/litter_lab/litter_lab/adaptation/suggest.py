"""`litter suggest`: exports evenly spaced pictures of a recording, with a model's labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import TypeVar

from litter_lab.datasets.clean import spread
from litter_lab.datasets.writers import label_writer
from litter_lab.progress import progress
from litter_lab.recordings.sources import Excerpt, Source, open_frames, open_pings
from litter_perception.arrays import Pixels
from litter_perception.camera.blind import is_blind
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.layout import tiling_of
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.profile import load_profile
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings

MAX_LOOKS = 2000
Item = TypeVar("Item", Frame, Ping)


@dataclass(frozen=True)
class Picker:
    """One recording, as either sensor's models see it."""

    pictures: Callable[[], Iterator[tuple[str, Pixels]]]
    """Reads it anew, so that no more than one is ever in memory."""
    is_blank: Callable[[Pixels], bool]
    label: Callable[[Pixels], Segmentation]
    labeller: str

    @classmethod
    def of_camera(cls, path: Path, topic: str | None, settings: CameraSettings) -> "Picker":
        def pictures() -> Iterator[tuple[str, Pixels]]:
            for stem, _, frame in _thinned(open_frames(path, topic=topic)):
                yield stem, frame.image_bgr

        segmenter = CameraSegmenter(settings, prepare=True)
        return cls(pictures, is_blind, lambda image: segmenter(Frame(image)), settings.model)

    @classmethod
    def of_sonar(cls, path: Path, topic: str | None, settings: SonarSettings) -> "Picker":
        profile = load_profile(settings.profile)

        def pictures() -> Iterator[tuple[str, Pixels]]:
            for stem, _, ping in _thinned(open_pings(path, profile, topic=topic)):
                tiles = tiling_of(ping).cut(ping.echoes)
                for number, tile in enumerate(tiles):
                    yield stem if len(tiles) == 1 else f"{stem}_tile{number}", tile

        segmenter = SonarSegmenter(settings, prepare=True)

        def label(tile: Pixels) -> Segmentation:
            return segmenter(Ping(tile))

        return cls(pictures, lambda tile: label(tile).blind, label, settings.model)

    def export(self, count: int, folder: Path, label_format: str) -> tuple[int, str]:
        """How many pictures it wrote, which may be fewer than `count`, and the labels' file."""
        looks = progress(self.pictures(), "Looking", unit=" pictures", leave=False)
        picked = set(spread([stem for stem, image in looks if not self.is_blank(image)], count))
        if not picked:
            raise InputError("every picture of the recording is blank")
        description = f"Model-labelled by '{Path(self.labeller).name}'; correct before training"
        writer = label_writer(label_format, folder, description)
        picks = (one for one in self.pictures() if one[0] in picked)
        for stem, image in progress(picks, "Labelling", len(picked), leave=False):
            writer.add(f"{stem}.png", image, self.label(image))
        writer.save()
        return len(writer), str(writer.labels_file)


def _thinned(source: Source[Item]) -> Source[Item]:
    source.narrow(Excerpt(stride=ceil((source.count or 1) / MAX_LOOKS)))
    return source
