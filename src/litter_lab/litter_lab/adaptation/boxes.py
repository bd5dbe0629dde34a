"""Turns boxes into masks with SAM."""

import logging
from dataclasses import replace

from litter_lab.datasets.coco import CocoSample, Json, encode_region
from litter_lab.datasets.dataset import Dataset
from litter_lab.training.camera.views import read_checked
from litter_perception.camera.networks.sam import Sam
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Box, Region

logger = logging.getLogger(__name__)


def outline_boxes(dataset: Dataset, runtime: Runtime) -> Dataset:
    """Gives a mask to each COCO annotation that has only a box. SAM loads only if one does."""
    boxed = {
        sample: [one for _, one in sample.annotations if not one.get("segmentation")]
        for sample in dataset.samples
        if isinstance(sample, CocoSample)
    }
    if not any(boxed.values()):
        return dataset
    logger.info("Outlining %d boxes with SAM.", sum(map(len, boxed.values())))
    sam = Sam(runtime)
    samples = (
        _outlined(sample, sam) if isinstance(sample, CocoSample) and boxed[sample] else sample
        for sample in dataset.samples
    )
    return replace(dataset, samples=tuple(samples))


def _outlined(sample: CocoSample, sam: Sam) -> CocoSample:
    image, _ = read_checked(sample)
    annotations: list[tuple[int, Json]] = [
        one for one in sample.annotations if one[1].get("segmentation")
    ]
    unoutlined = tuple(one for one in sample.annotations if not one[1].get("segmentation"))
    filled = replace(sample, annotations=unoutlined).truth().instances
    regions = sam.regions_in_boxes(image, [one.region.box for one in filled])
    for instance, region in zip(filled, regions, strict=True):
        inside = region and _inside(region, instance.region.box, sample)
        shape = encode_region(inside or instance.region, sample.width, sample.height)
        annotations.append((instance.class_index, shape))
    return replace(sample, annotations=tuple(annotations))


def _inside(region: Region, box: Box, sample: CocoSample) -> Region | None:
    return Region.from_mask(region.full_mask(sample.width, sample.height)[box.slices], box.x, box.y)
