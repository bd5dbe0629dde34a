"""Works out from the files at hand which kind of evaluation the user means."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.litter_classes import choose_litter
from litter_lab.datasets.load import load_dataset
from litter_lab.datasets.mask_folder import FLS_CLASSES
from litter_lab.datasets.pairs import holds_pairs, list_pairs
from litter_lab.eval_runs import runs
from litter_lab.evaluation.class_map import read_class_map
from litter_lab.evaluation.scoresheet import SCORES_FILE, Scoresheet
from litter_lab.recordings.bags import TRUTH_FILE, is_bag
from litter_lab.recordings.sources import SONAR_LOGS
from litter_lab.recordings.video import VIDEO_SUFFIXES
from litter_lab.segmenting.stages import Sensor
from litter_perception.configuration import Configuration
from litter_perception.errors import InputError


@dataclass(frozen=True)
class Request:
    data: Path
    split: str | None = None
    labels: Path | None = None
    """Of some frames of `data`, which is then a recording."""
    truth: Path | None = None
    recorded: bool = False
    stride: int = 1
    class_map: Path | None = None
    sweep: bool = False
    litter_classes: str = ""

    def __post_init__(self) -> None:
        if self.labels and self.truth:
            raise InputError("--labels scores masks and --truth scores targets; give one of them")
        if self.data.suffix.lower() in (*VIDEO_SUFFIXES, *SONAR_LOGS) and not self.labels:
            raise InputError(f"{self.data} is a recording; score it with --labels")
        if self.sweep and self.labels:
            raise InputError("--sweep takes a data set of stills, not a recording with --labels")
        if self.split is None and not self._is_pairs() and any(self.data.glob("*/reference")):
            raise InputError(f"{self.data} holds pairs in several parts; choose one with --split")

    def subject(self, sensor: Sensor | None) -> str:
        """Whose model is meant: `enhancer`, `camera` or `sonar`."""
        if sensor:
            return sensor
        if self._is_pairs():
            return "enhancer"
        is_fls = self._is_masks() and self._dataset.classes == FLS_CLASSES
        return "sonar" if is_fls else "camera"

    def run(self, subject: str, configuration: Configuration, out: Path) -> Scoresheet:
        place = f"{self.data.resolve().name} {self.split or ''}".strip()
        if self.is_scored():
            return Scoresheet.read(self.data)
        if self._is_pairs():
            pairs = list_pairs(self.data, self.split)[:: self.stride]
            title = f"{_short(configuration.enhancer.model)} on {place}"
            return runs.evaluate_enhancer(title, pairs, configuration)
        if not self._is_masks():
            if self.split or self.stride > 1 or self.class_map or self.sweep or self.litter_classes:
                raise InputError(
                    "targets are scored without --split, --stride, --class-map, --sweep "
                    "or --litter-classes"
                )
            return runs.evaluate_targets(
                f"targets in {place}",
                self.data,
                self._truth(),
                configuration,
                out,
                recorded=self.recorded,
            )
        sensor: Sensor = "sonar" if subject == "sonar" else "camera"
        model = getattr(configuration, f"{sensor}_segmenter").model
        title = f"{'the recorded run' if self.recorded else _short(model)} on {place}"
        (dataset,) = choose_litter(self.litter_classes, self._dataset)
        class_map = read_class_map(self.class_map, dataset.classes) if self.class_map else None
        if self.sweep:
            return runs.evaluate_sweep(title, dataset, configuration, class_map)
        if self.recorded and not self.labels:
            raise InputError("--recorded scores a bag; give it --labels or --truth")
        return runs.evaluate_masks(
            title,
            dataset,
            sensor,
            configuration,
            recording=self.data if self.labels else None,
            recorded=self.recorded,
            class_map=class_map,
            out=out,
        )

    def is_scored(self) -> bool:
        return self.data.name == SCORES_FILE or (self.data / SCORES_FILE).is_file()

    def _is_pairs(self) -> bool:
        return self.data.is_dir() and holds_pairs(self.data, self.split)

    def _is_masks(self) -> bool:
        is_other = self.truth or is_bag(self.data) or self.is_scored() or self._is_pairs()
        return bool(self.labels or not is_other)

    @cached_property
    def _dataset(self) -> Dataset:
        dataset = load_dataset(self.labels or self.data, self.split)
        return replace(dataset, samples=dataset.samples[:: self.stride])

    def _truth(self) -> Path:
        beside = [self.data / TRUTH_FILE, self.data.parent / TRUTH_FILE]
        truth = self.truth or next(filter(Path.is_file, beside), None)
        if truth is None:
            raise InputError(f"{self.data} is a bag; score it with --labels or --truth")
        return truth


def _short(model: str) -> str:
    """A report goes to others, who have no use for the author's folders."""
    return Path(model).name if Path(model).is_absolute() else model
