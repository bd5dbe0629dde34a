"""The paper's networks: any open_clip ViT, and the original SAM at 1024 px."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.networks.pixels import (
    calibrated_on_frames,
    calibration_fingerprint,
    network_input,
)
from litter_perception.camera.networks.siglip import SIGLIP
from litter_perception.camera.networks.text import TextEmbedder
from litter_perception.errors import ModelError
from litter_perception.inference.device_arrays import DeviceArray
from litter_perception.inference.hub import HubModel
from litter_perception.inference.network import DYNAMIC, Network, TensorSpec
from litter_perception.inference.runtime import Runtime

if TYPE_CHECKING:
    import torch

SAM_BASE = HubModel(
    "facebook/sam-vit-base",
    "70c1a07f894ebb5b307fd9eaaee97b9dfc16068f",
    ("model.safetensors",),
    "Apache-2.0",
)
SAM_PX = 1024
PADDING, BACKGROUND_POINT, OBJECT_POINT = range(3)


class Clip:
    """`name` is as in `PaperSettings.clip`."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        self._name = name
        self._runtime = runtime
        self._fingerprint = (
            f"1 {name or SIGLIP.revision} {_digest(name.removeprefix('local-dir:'))}"
        )
        size_file = runtime.cached("clip-size", self._fingerprint, self._write_size, ".npy")
        self._height, self._width = np.load(size_file).tolist()
        self._patches = runtime.load(
            Network(
                "clip-patches",
                f"{self._fingerprint} {calibration_fingerprint()}",
                self._build,
                (TensorSpec((1, self._height, self._width, 3), "uint8"),),
                calibrated_on_frames(lambda frame: [self._input(frame)], frames=4),
            )
        )

    def patches(self, image_bgr: Pixels) -> Floats:
        """Equation 1: rows x columns of unit vectors."""
        return self._patches(self._input(image_bgr))[0]

    def texts(self, texts: Sequence[str]) -> Floats:
        """Equation 2: a unit vector for each."""
        if not self._name:
            return TextEmbedder(self._runtime)(texts)

        def write(path: Path) -> None:
            from litter_lab.research.paper.clip_modules import embed_texts

            np.save(path, embed_texts(self._name, texts))

        fingerprint = f"{self._fingerprint} {list(texts)}"
        return np.load(self._runtime.cached("clip-texts", fingerprint, write, ".npy"))

    def _input(self, image_bgr: Pixels) -> Pixels:
        return network_input(image_bgr, self._width, self._height)

    def _build(self) -> "torch.nn.Module":
        from litter_lab.research.paper.clip_modules import ClipPatches

        return ClipPatches(self._name)

    def _write_size(self, path: Path) -> None:
        np.save(path, self._build().image_size)


class OriginalSam:
    """`checkpoint` is as in `PaperSettings.sam`."""

    def __init__(self, checkpoint: str, runtime: Runtime) -> None:
        if checkpoint and not Path(checkpoint).expanduser().is_file():
            raise ModelError(f"paper's sam is {checkpoint}, but there is no such file")
        self._checkpoint = checkpoint
        fingerprint = f"1 {_digest(checkpoint) or SAM_BASE.revision}"
        encoder = runtime.load(
            Network(
                "sam-encoder",
                f"{fingerprint} {calibration_fingerprint()}",
                lambda: self._build("encoder"),
                (TensorSpec((1, SAM_PX, SAM_PX, 3), "uint8"),),
                calibrated_on_frames(lambda frame: [padded_input(frame)], frames=2),
            )
        )
        self._encoder = runtime.fuse(encoder)
        self._decoder = runtime.load(
            Network(
                "sam-decoder",
                fingerprint,
                lambda: self._build("decoder"),
                (
                    TensorSpec((1, 256, 64, 64)),
                    TensorSpec((DYNAMIC, 2)),
                    TensorSpec((DYNAMIC,), "int64"),
                ),
            )
        )

    def encode(self, image_bgr: Pixels) -> DeviceArray:
        return self._encoder(padded_input(image_bgr))[0]

    def decode(
        self, encoding: DeviceArray, size: tuple[int, int], object_xy: Floats, background_xy: Floats
    ) -> tuple[Floats, Floats]:
        """Three masks for one set of pixels: logits that span the frame, and their quality."""
        points = np.vstack([object_xy, background_xy, (0, 0)]) / max(size)
        kinds = np.repeat(
            [OBJECT_POINT, BACKGROUND_POINT, PADDING], [len(object_xy), len(background_xy), 1]
        )
        logits, quality = self._decoder(encoding, points.astype(np.float32), kinds.astype(np.int64))
        width, height = _fitted(size, logits.shape[-1])
        return np.ascontiguousarray(logits[:, :height, :width]), quality

    def _build(self, part: str) -> "torch.nn.Module":
        from litter_lab.research.paper import sam_modules

        path = Path(self._checkpoint or SAM_BASE.folder() / "model.safetensors").expanduser()
        sam = sam_modules.load_sam(path)
        return sam_modules.Encoder(sam) if part == "encoder" else sam_modules.Decoder(sam, PADDING)


def padded_input(image_bgr: Pixels) -> Pixels:
    """SAM's input: the longer side at 1024 px, the rest filled with the mean colour."""
    width, height = _fitted((image_bgr.shape[1], image_bgr.shape[0]), SAM_PX)
    padded = np.full((1, SAM_PX, SAM_PX, 3), (124, 116, 104), np.uint8)
    padded[:, :height, :width] = network_input(image_bgr, width, height)
    return padded


def _fitted(size: tuple[int, int], longer: int) -> tuple[int, int]:
    width, height = (max(1, round(side * longer / max(size))) for side in size)
    return width, height


def _digest(name: str) -> str:
    """A hash of the local file or folder that a setting names; empty if it names none."""
    path = Path(name).expanduser()
    if not name or not path.exists():
        return ""
    digest = hashlib.sha256()
    for file in [path] if path.is_file() else sorted(filter(Path.is_file, path.iterdir())):
        digest.update(file.read_bytes())
    return digest.hexdigest()
