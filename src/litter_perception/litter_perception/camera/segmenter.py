"""One frame in, its litter out, with whichever model the settings name."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from threadpoolctl import ThreadpoolController

from litter_perception.arrays import Pixels
from litter_perception.camera.attention import draw_attention
from litter_perception.camera.blind import is_blind
from litter_perception.camera.describer import Describer
from litter_perception.camera.detectors.boxes import DetectedFrame
from litter_perception.camera.detectors.outlines import outline_detections
from litter_perception.camera.detectors.topic import TopicModel
from litter_perception.camera.ignore_mask import IgnoreMask
from litter_perception.camera.lookalikes import revise
from litter_perception.camera.model import CameraModel, Hints, Look
from litter_perception.camera.outliner import Outliner
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.setup import Setup
from litter_perception.camera.site_examples import Example, read_site_file
from litter_perception.camera.tiles import look_in_tiles
from litter_perception.enhance.enhancer import Enhancer
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.errors import ModelError, SettingsError
from litter_perception.frame import Frame
from litter_perception.inference.runtime import InferenceSettings, Runtime
from litter_perception.limits import check_image_size
from litter_perception.segmentation import Instance, Region, Segmentation

FIXED_SETTINGS = ("model", "detections_topic", "enhancer", *InferenceSettings.model_fields)

ConfigureModel = Callable[[CameraSettings], CameraModel]
"""Sets loaded networks up for any later settings."""


class CameraSegmenter:
    """Segments stills. Other threads may reconfigure or teach it while one calls it."""

    def __init__(
        self,
        settings: CameraSettings,
        *,
        prepare: bool = False,
        load_model: Callable[[Runtime], ConfigureModel] | None = None,
    ) -> None:
        """`load_model` stands in for the model that the settings name."""
        runtime = Runtime(settings, prepare=prepare)
        self.device = runtime.device
        inference = settings.model_dump(include=set(InferenceSettings.model_fields))
        self.enhancer = Enhancer(
            EnhancerSettings(model=settings.enhancer, smoothing_s=0, **inference), prepare=prepare
        )
        self.outliner, self.describer = Outliner(runtime), Describer(runtime)
        self._configure_model = (load_model or partial(_load, settings, self.outliner))(runtime)
        self._thread_pools = ThreadpoolController()
        self._last_look: tuple[Pixels, Look] | None = None
        self._looking, self._changing = threading.Lock(), threading.Lock()
        self.setup = _remembering(self._set_up(settings), _stored_examples(settings))

    @property
    def settings(self) -> CameraSettings:
        return self.setup.settings

    @property
    def classes(self) -> tuple[str, ...]:
        return self.setup.classes

    @property
    def not_litter(self) -> frozenset[str]:
        return self.setup.not_litter

    @property
    def threshold(self) -> float:
        return self.setup.threshold

    def __call__(self, frame: Frame) -> Segmentation:
        setup = self.setup
        check_image_size(frame.image_bgr.shape[1], frame.image_bgr.shape[0])
        if is_blind(frame.image_bgr):
            return setup.report(frame, [], blind=True)
        return setup.report(frame, self.candidates(frame, setup))

    def candidates(
        self, frame: Frame, setup: Setup, settled: tuple[Instance, ...] = ()
    ) -> list[Instance]:
        """Runs the model and the site memory, and gives all that they considered."""
        # After each small product, NumPy's threads would spin on the cores that networks need.
        with self._looking, self._thread_pools.limit(limits=1, user_api="blas"):
            image_bgr = self.enhancer(frame)
            look = self._look(frame, image_bgr, setup, settled)
            self._last_look = image_bgr, look
            candidates = list(look.candidates)
            if setup.examples and candidates:
                descriptors = self.describer(frame.image_bgr, [one.region for one in candidates])
                candidates = revise(candidates, descriptors, setup)
        return [replace(one, looked_ns=frame.stamp_ns) for one in candidates]

    def candidates_for(
        self, image_bgr: Pixels, region: Region, setup: Setup
    ) -> tuple[Instance, ...]:
        """What the model makes of an outline that a pilot drew, and perhaps of other things."""
        with self._looking:
            return setup.model.look(image_bgr, Hints(pointed=region)).candidates

    def attention(self) -> Pixels | None:
        """A picture of where the model last looked; None before its first look."""
        return draw_attention(*self._last_look) if self._last_look else None

    def reconfigure(self, settings: CameraSettings) -> None:
        """Takes effect whole, from the next look on. If it raises, nothing has changed."""
        for name in FIXED_SETTINGS:
            if getattr(settings, name) != getattr(self.settings, name):
                raise SettingsError(f"'{name}' cannot change while running; restart to change it")
        setup = self._set_up(settings)
        is_new_site = settings.site_file != self.settings.site_file
        stored = _stored_examples(settings) if is_new_site else ()
        with self._changing:
            setup = setup.with_classes(self.setup.added_classes)
            self.setup = _remembering(setup, stored if is_new_site else self.setup.examples)

    def remember(self, examples: tuple[Example, ...]) -> None:
        """Replaces the site memory, from the next look on."""
        with self._changing:
            self.setup = _remembering(self.setup, examples)

    def add_classes(self, names: list[str]) -> None:
        with self._changing:
            self.setup = self.setup.with_classes(names)

    def _set_up(self, settings: CameraSettings) -> Setup:
        ignore_mask = IgnoreMask(Path(settings.ignore_mask)) if settings.ignore_mask else None
        return Setup(settings, self._configure_model(settings), ignore_mask)

    def _look(
        self, frame: Frame, image_bgr: Pixels, setup: Setup, settled: tuple[Instance, ...]
    ) -> Look:
        if isinstance(frame, DetectedFrame):
            sure = (one for one in frame.found if one.score >= setup.threshold)
            return Look(outline_detections(self.outliner, image_bgr, sure, setup.classes))
        height, width = image_bgr.shape[:2]
        ignored = setup.ignore_mask.fitted(width, height) if setup.ignore_mask else None
        own = tuple(one for one in settled if len(one.class_scores) == len(setup.model.classes))
        return look_in_tiles(setup.model, image_bgr, Hints(ignored, own), setup.settings.tiles)


def _stored_examples(settings: CameraSettings) -> tuple[Example, ...]:
    return read_site_file(Path(settings.site_file)) if settings.site_file else ()


def _remembering(setup: Setup, examples: tuple[Example, ...]) -> Setup:
    labels = [one.label for one in examples if one.is_litter]
    return replace(setup.with_classes(labels), examples=examples)


def _load(settings: CameraSettings, outliner: Outliner, runtime: Runtime) -> ConfigureModel:
    if settings.takes_detections:
        model: CameraModel = TopicModel()
        return partial(_without_prompts, "camera_detections", lambda _: model)
    if settings.model == "zero_shot":
        from litter_perception.camera.zero_shot.model import ZeroShot, ZeroShotNetworks

        return partial(ZeroShot, ZeroShotNetworks(runtime))
    if settings.model.partition(":")[0] == "paper":
        raise ModelError("the model 'paper' is for comparison, in `litter segment` and `eval` only")
    name = f"the model '{settings.model}'"
    if settings.model.lower().endswith(".onnx"):
        from litter_perception.camera.detectors.yolo import Yolo, YoloNetwork

        network = YoloNetwork(settings, runtime, outliner)
        return partial(_without_prompts, name, partial(Yolo, network))
    if settings.model.lower().endswith(".pt"):
        raise ModelError(f"{name} must be exported: `yolo export model=FILE.pt format=onnx`")
    from litter_perception.camera.trained import load_trained

    model = load_trained(settings.model, settings, runtime)
    return partial(_without_prompts, name, lambda _: model)


def _without_prompts(name: str, configure: ConfigureModel, settings: CameraSettings) -> CameraModel:
    if settings.prompts or settings.vocabulary:
        raise SettingsError(f"{name} has fixed classes; prompts need the model 'zero_shot'")
    return configure(settings)
