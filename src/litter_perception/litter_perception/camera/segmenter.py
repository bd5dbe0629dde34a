"""The camera stage: one frame in, its litter out, with whichever model the settings name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from threadpoolctl import ThreadpoolController

from litter_perception.arrays import Pixels
from litter_perception.camera.attention import draw_attention
from litter_perception.camera.blind import is_blind
from litter_perception.camera.ignore_mask import IgnoreMask
from litter_perception.camera.model import CameraModel, Hints, Look
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.tiles import look_in_tiles
from litter_perception.enhance.enhancer import Enhancer
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.errors import SettingsError
from litter_perception.frame import Frame
from litter_perception.inference.runtime import InferenceSettings, Runtime
from litter_perception.limits import MAX_INSTANCES, check_image_size
from litter_perception.segmentation import Instance, Segmentation

FIXED_SETTINGS = ("model", "enhancer", "paper_clip", "paper_sam", *InferenceSettings.model_fields)


@dataclass(frozen=True, eq=False)
class Setup:
    """All that can change while running. A frame is handled under one setup from start to end."""

    settings: CameraSettings
    model: CameraModel
    ignore_mask: IgnoreMask | None

    @property
    def threshold(self) -> float:
        return self.settings.threshold or self.model.threshold

    def report(
        self,
        frame: Frame,
        candidates: list[Instance],
        *,
        carried: bool = False,
        blind: bool = False,
    ) -> Segmentation:
        """The candidates that reach the threshold, outside the ignore mask, surest first."""
        height, width = frame.image_bgr.shape[:2]
        instances = sorted(
            (one for one in candidates if one.score >= self.threshold), key=lambda one: -one.score
        )
        if self.ignore_mask:
            instances = [
                replace(one, region=region)
                for one in instances
                if (region := self.ignore_mask.trim(one.region, width, height))
            ]
        return Segmentation(
            width,
            height,
            self.model.classes,
            tuple(instances[:MAX_INSTANCES]),
            self.model.not_litter,
            frame.stamp_ns,
            frame.frame_id,
            carried=carried,
            blind=blind,
        )


class CameraSegmenter:
    """Segments stills. One thread may call it while another reconfigures it."""

    def __init__(self, settings: CameraSettings, *, prepare: bool = False) -> None:
        runtime = Runtime(settings, prepare=prepare)
        self.device = runtime.device
        inference = settings.model_dump(include=set(InferenceSettings.model_fields))
        self.enhancer = Enhancer(
            EnhancerSettings(model=settings.enhancer, smoothing_s=0, **inference), prepare=prepare
        )
        self._configure_model = _load_model(settings, runtime)
        self._thread_pools = ThreadpoolController()
        self._last_look: tuple[Pixels, Look] | None = None
        self.setup = self._set_up(settings)

    @property
    def settings(self) -> CameraSettings:
        return self.setup.settings

    @property
    def classes(self) -> tuple[str, ...]:
        return self.setup.model.classes

    @property
    def not_litter(self) -> frozenset[str]:
        return self.setup.model.not_litter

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
        """Runs the model, and gives all that it considered."""
        image_bgr = self.enhancer(frame)
        height, width = image_bgr.shape[:2]
        hints = Hints(
            setup.ignore_mask.fitted(width, height) if setup.ignore_mask else None, settled
        )
        # After each small product, NumPy's threads would spin on the cores that networks need.
        with self._thread_pools.limit(limits=1, user_api="blas"):
            look = look_in_tiles(setup.model, image_bgr, hints, setup.settings.tiles)
        self._last_look = image_bgr, look
        return [replace(one, looked_ns=frame.stamp_ns) for one in look.candidates]

    def attention(self) -> Pixels | None:
        """A picture of where the model last looked; None before its first look."""
        return draw_attention(*self._last_look) if self._last_look else None

    def reconfigure(self, settings: CameraSettings) -> None:
        """Takes effect whole, from the next look on. If it raises, nothing has changed."""
        for name in FIXED_SETTINGS:
            if getattr(settings, name) != getattr(self.settings, name):
                raise SettingsError(f"'{name}' cannot change while running; restart to change it")
        self.setup = self._set_up(settings)

    def _set_up(self, settings: CameraSettings) -> Setup:
        ignore_mask = IgnoreMask(Path(settings.ignore_mask)) if settings.ignore_mask else None
        return Setup(settings, self._configure_model(settings), ignore_mask)


def _load_model(
    settings: CameraSettings, runtime: Runtime
) -> Callable[[CameraSettings], CameraModel]:
    """Loads the networks once. The function it gives sets them up for any later settings."""
    if settings.model == "zero_shot":
        from litter_perception.camera.zero_shot.model import ZeroShot, ZeroShotNetworks

        return partial(ZeroShot, ZeroShotNetworks(runtime))
    if settings.model == "paper":
        from litter_perception.camera.paper.model import Paper, PaperNetworks

        return partial(Paper, PaperNetworks(settings, runtime))
    from litter_perception.camera.trained import load_trained

    return partial(_without_prompts, load_trained(settings.model, settings, runtime))


def _without_prompts(model: CameraModel, settings: CameraSettings) -> CameraModel:
    if settings.prompts or settings.vocabulary:
        raise SettingsError(
            f"the model '{settings.model}' has fixed classes; prompts need the model 'zero_shot'"
        )
    return model
