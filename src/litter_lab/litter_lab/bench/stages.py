"""Each stage as a library call, from a decoded input to its result."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch

from litter_lab.bench import inputs
from litter_lab.bench.dives import VEHICLE
from litter_lab.bench.sonar_baseline import paper_unet
from litter_lab.bench.timing import Row, time_calls
from litter_lab.evaluation.enhancer_baselines import clahe_in_lab, full_frame_puie
from litter_lab.research.paper.loading import load_camera
from litter_lab.research.paper.networks import OriginalSam
from litter_lab.simulator.dive import Dive
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.video import VideoSegmenter
from litter_perception.configuration import Configuration
from litter_perception.enhance.enhancer import Enhancer
from litter_perception.frame import Frame
from litter_perception.inference.runtime import InferenceSettings, Runtime
from litter_perception.sonar.segmenter import SonarSegmenter

SettingsT = TypeVar("SettingsT", bound=InferenceSettings)

SIZES = ((480, 270), (1280, 720), (3840, 2160))
PINGS = ((128, 1000, 30), (256, 1000, 60), (512, 2000, 130))
"""Beams, samples and the fan's degrees."""


@dataclass(frozen=True)
class Bench:
    configuration: Configuration
    data: Path | None = None
    budget_s: float = 5.0
    """For each case."""
    baselines: bool = True
    detectors: tuple[Path, ...] = ()
    """YOLO exports, to time beside the camera models."""

    def sonar(self) -> Iterator[Row]:
        settings = self.configuration.sonar_segmenter
        segmenter = SonarSegmenter(settings, prepare=True)
        name, fans = inputs.fan_pictures(self.data)
        ours = time_calls(f"{settings.model}, {name}", segmenter, fans, budget_s=self.budget_s)
        yield ours
        tiles = [fan.echoes for fan in fans]
        for how, variant in self._baseline_settings(settings, segmenter.device):
            unet = paper_unet(Runtime(variant, prepare=True), len(segmenter.classes), tiles[:4])
            case = f"U-Net ResNet-34, {how}"
            yield time_calls(case, unet, tiles, budget_s=self.budget_s).beside(ours)
        for beams, samples, fan_deg in PINGS:
            case = f"{settings.model}, {beams}x{samples} ping of {fan_deg} degrees"
            pings = inputs.simulated_pings(beams, samples, fan_deg)
            yield time_calls(case, segmenter, pings, budget_s=self.budget_s)

    def camera(self) -> Iterator[Row]:
        settings = self.configuration.camera_segmenter
        segmenter = CameraSegmenter(settings, prepare=True)
        name, frames = inputs.still_frames(self.data)
        ours = time_calls(
            f"{settings.model}, {name}", segmenter, frames, budget_s=4 * self.budget_s
        )
        yield ours
        if segmenter.device == "cuda":
            yield Row("GPU memory", {"reserved_mb": torch.cuda.max_memory_reserved() / 2**20})
        trained = CameraSegmenter(settings.model_copy(update={"model": "trained"}), prepare=True)
        yield (still := time_calls(f"trained, {name}", trained, frames, budget_s=self.budget_s))
        for path, detector in self._detectors():
            yield time_calls(
                f"{path.stem}, {name}", detector, frames, budget_s=self.budget_s
            ).beside(still)
        for row in self._paper(frames, segmenter.device):
            yield row.beside(ours)
        cases = [(*size, 10) for size in SIZES] + [(1280, 720, 0), (1280, 720, 50)]
        for width, height, objects in cases:
            case = f"{settings.model}, {width}x{height} with {objects} objects"
            frames = inputs.simulated_frames(width, height, objects)
            yield time_calls(case, segmenter, frames, budget_s=self.budget_s, warm_ups=1)
        dive, duration_s = Dive(VEHICLE), max(2.0, self.budget_s)
        times_s = [one for one in dive.frame_times_s if one < duration_s]
        film = [Frame(dive.image(time_s), dive.stamp_ns(time_s)) for time_s in times_s]
        yield from _time_video(settings.model, segmenter, film)
        *rows, every_frame = _time_video("trained", trained, film)
        yield from (*rows, every_frame)
        for path, detector in self._detectors():
            case = f"{path.stem}, 720p video, every frame"
            yield time_calls(case, detector, film, budget_s=self.budget_s).beside(every_frame)

    def enhancer(self) -> Iterator[Row]:
        settings = self.configuration.enhancer
        enhancer = Enhancer(settings, prepare=True)
        for width, height in SIZES:
            frames = inputs.simulated_frames(width, height, 10)
            case = f"{settings.model}, {width}x{height}"
            yield (ours := time_calls(case, enhancer, frames, budget_s=self.budget_s))
            images = [frame.image_bgr for frame in frames]
            if self.baselines:
                case = f"CLAHE in Lab, {width}x{height}"
                yield time_calls(case, clahe_in_lab, images, budget_s=self.budget_s).beside(ours)
            if self.baselines and height == 720:
                case = f"full-width P-UIE, eager PyTorch, {width}x{height}"
                row = time_calls(case, full_frame_puie(), images, budget_s=0, warm_ups=0)
                yield row.beside(ours)

    def _paper(self, frames: list[Frame], device: str) -> Iterator[Row]:
        settings = self.configuration.camera_segmenter.model_copy(update={"model": "paper"})
        for how, variant in self._baseline_settings(settings, device):
            paper = load_camera(variant)
            yield time_calls(f"paper, {how}", paper, frames, budget_s=4 * self.budget_s, warm_ups=1)
            if variant.device == "torch":
                encode = OriginalSam("", Runtime(variant, prepare=True)).encode
                images = [frame.image_bgr for frame in frames]
                case = f"SAM ViT-B's encoder alone, {how}"
                yield time_calls(case, encode, images, budget_s=0, warm_ups=0)

    def _detectors(self) -> Iterator[tuple[Path, CameraSegmenter]]:
        for path in self.detectors:
            settings = self.configuration.camera_segmenter.model_copy(update={"model": str(path)})
            yield path, CameraSegmenter(settings, prepare=True)

    def _baseline_settings(
        self, settings: SettingsT, device: str
    ) -> Iterator[tuple[str, SettingsT]]:
        if self.baselines and device == "cuda":
            yield "CUDA graphs, half precision", settings
        elif self.baselines:
            yield "eager PyTorch", settings.model_copy(update={"device": "torch"})
            if device == "cpu":
                yield "OpenVINO int8", settings.model_copy(update={"precision": "auto"})


def _time_video(name: str, segmenter: CameraSegmenter, film: list[Frame]) -> list[Row]:
    """Keyframes, carried frames, and last all frames together."""
    video = VideoSegmenter(segmenter, background=False)
    seconds: dict[str, list[float]] = {}
    for frame in film:
        start_s = time.perf_counter()
        ((_, result),) = video.push(frame)
        kind = "carried frame" if result.carried else "keyframe"
        seconds.setdefault(kind, []).append(time.perf_counter() - start_s)
    seconds["every frame"] = [one for times_s in seconds.values() for one in times_s]
    return [
        Row.of(f"{name}, 720p video, {kind}", times_s, calls=len(times_s))
        for kind, times_s in seconds.items()
    ]
