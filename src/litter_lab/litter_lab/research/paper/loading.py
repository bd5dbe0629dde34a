"""The camera segmenter of the desk commands, which know `paper` beside the vehicle's models."""

from functools import partial

from litter_lab.research.paper.model import Paper, PaperNetworks
from litter_lab.research.paper.settings import PaperSettings
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings


def load_camera(settings: CameraSettings) -> CameraSegmenter:
    """Prepares the model if need be."""
    paper = PaperSettings.of_model(settings.model)
    if paper is None:
        return CameraSegmenter(settings, prepare=True)
    return CameraSegmenter(
        settings,
        prepare=True,
        load_model=lambda runtime: partial(Paper, PaperNetworks(paper, runtime), paper),
    )
