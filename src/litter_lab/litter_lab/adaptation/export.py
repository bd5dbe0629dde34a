"""`litter suggest`: looks through a recording, then exports its picks with a model's labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import ceil
from pathlib import Path

from tqdm import tqdm

from litter_lab.adaptation.suggest import CameraScout, Impression, SonarScout, pick
from litter_lab.datasets.clean import spread
from litter_lab.datasets.coco_writer import CocoWriter
from litter_lab.recordings.sources import open_frames, open_pings
from litter_perception.arrays import Pixels
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.trained.config import ADAPT_BASE, PATCH_KIND, open_camera_model
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from litter_perception.inference.runtime import Runtime
from litter_perception.model_folder import ModelFolder
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.profile import load_profile
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings
from litter_perception.sonar.tiling import model_view

MAX_LOOKS = 2000
MODEL_LABELLED = "Model-labelled"
UNSURE_SONAR_THRESHOLD = 0.2


@dataclass(frozen=True)
class Survey:
    """One recording, as either sensor's models see it."""

    pictures: Callable[[], Iterator[tuple[str, Pixels]]]
    """Reads it anew, so that only the picks are ever kept in memory."""
    scout: Callable[[Pixels], Impression | None]
    label: Callable[[Pixels], Segmentation]
    labeller: str

    @classmethod
    def of_camera(cls, path: Path, topic: str | None, settings: CameraSettings) -> "Survey":
        stride = _stride(open_frames(path, topic=topic).count)

        def pictures() -> Iterator[tuple[str, Pixels]]:
            for stem, _, frame in islice(open_frames(path, topic=topic), 0, None, stride):
                yield stem, frame.image_bgr

        looker = CameraScout(_scout_model(settings.model), Runtime(settings, prepare=True))
        segmenter = CameraSegmenter(settings, prepare=True)
        return cls(pictures, looker, lambda image: segmenter(Frame(image)), settings.model)

    @classmethod
    def of_sonar(cls, path: Path, topic: str | None, settings: SonarSettings) -> "Survey":
        profile = load_profile(settings.profile)
        stride = _stride(open_pings(path, profile, topic=topic).count)

        def pictures() -> Iterator[tuple[str, Pixels]]:
            for stem, _, ping in islice(open_pings(path, profile, topic=topic), 0, None, stride):
                tiles = model_view(ping)
                for number, tile in enumerate(tiles):
                    yield stem if len(tiles) == 1 else f"{stem}_tile{number}", tile

        segmenter = SonarSegmenter(settings, prepare=True)
        unsure = settings.model_copy(update={"threshold": UNSURE_SONAR_THRESHOLD})
        looker = SonarScout(SonarSegmenter(unsure, prepare=True))
        return cls(pictures, looker, lambda tile: segmenter(Ping(tile)), settings.model)

    def export(self, count: int, folder: Path) -> int:
        """Gives the number of pictures written, which is less than `count` if there are no more."""
        looks = tqdm(self.pictures(), "Looking", unit=" pictures", disable=None, leave=False)
        seen = [(stem, impression) for stem, image in looks if (impression := self.scout(image))]
        if not seen:
            raise InputError("every picture of the recording is blank")
        seen = spread(seen, MAX_LOOKS)
        picked = {seen[index][0] for index in pick([one for _, one in seen], count)}
        description = f"{MODEL_LABELLED} by '{Path(self.labeller).name}'; correct before training"
        writer = CocoWriter(folder, description, polygons=True)
        for stem, image in self.pictures():
            if stem in picked:
                writer.add(f"{stem}.png", image, self.label(image))
        writer.save()
        return len(writer)


def _scout_model(labeller: str) -> ModelFolder:
    """The labeller's own doubt counts if it is fast enough to look at every frame."""
    if labeller in ("zero_shot", "paper") or open_camera_model(labeller).kind != PATCH_KIND:
        return open_camera_model(ADAPT_BASE)
    return open_camera_model(labeller)


def _stride(frames: int | None) -> int:
    return ceil((frames or 1) / MAX_LOOKS)
