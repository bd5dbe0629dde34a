"""The zero-shot paper's grid search over Algorithm 1's thresholds, with SAM run once a frame."""

from collections.abc import Iterable, Mapping, Sequence

from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.evaluation.scores import Scorer
from litter_lab.research.paper.model import Paper
from litter_perception.camera.blind import is_blind
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.errors import SettingsError
from litter_perception.frame import Frame

MIN_AREAS = (0.05, 0.1, 0.2, 0.3, 0.4)
OVERLAPS = (0.6, 0.7, 0.8, 0.9, 1.0)


def sweep_paper(
    segmenter: CameraSegmenter,
    dataset: Dataset,
    samples: Iterable[Sample] | None = None,
    *,
    min_areas: Sequence[float] = MIN_AREAS,
    overlaps: Sequence[float] = OVERLAPS,
    class_map: Mapping[str, str] | None = None,
) -> dict[tuple[float, float], Scorer]:
    """A scorer for each (smallest area, overlap). `samples` may be a subset or a progress bar."""
    setup, model = segmenter.setup, segmenter.setup.model
    if not isinstance(model, Paper) or setup.settings.tiles > 1:
        raise SettingsError("the sweep is of the model 'paper' on whole frames; use --model paper")
    grid = {
        (area, overlap): model.paper.model_copy(update={"min_area": area, "overlap": overlap})
        for area in min_areas
        for overlap in overlaps
    }
    scorers = {cell: Scorer(dataset, class_map) for cell in grid}
    for sample in dataset.samples if samples is None else samples:
        frame = Frame(sample.image())
        height, width = frame.image_bgr.shape[:2]
        masks = [] if is_blind(frame.image_bgr) else model.sam_masks(segmenter.enhancer(frame))[0]
        for cell, settings in grid.items():
            merged = model.merged(masks, width * height, settings)
            scorers[cell].add(sample, setup.report(frame, merged))
    return scorers
