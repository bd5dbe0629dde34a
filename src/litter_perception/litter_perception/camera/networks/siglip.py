"""SigLIP 2's image tower: embeds pictures, parts of them or single patches beside text."""

from typing import TYPE_CHECKING

from litter_perception.arrays import Pixels
from litter_perception.camera.networks.pixels import (
    calibrated_on_frames,
    calibration_fingerprint,
    network_input,
)
from litter_perception.inference.device_arrays import DeviceArray, as_float32, namespace
from litter_perception.inference.hub import HubModel
from litter_perception.inference.network import DYNAMIC, Network, TensorSpec
from litter_perception.inference.runtime import Runtime

if TYPE_CHECKING:
    import torch

SIGLIP = HubModel(
    "timm/ViT-B-16-SigLIP2",
    "eee10eff6dd8cabae2d7f379d4e8cfcd352030aa",
    ("open_clip_config.json", "open_clip_model.safetensors"),
    "Apache-2.0",
)
PATCH_PX = 16
WIDTH = 768
LAYERS_WITH_OUTLIERS = r".*blocks\.(7|8|9|10|11)\.mlp\.fc2.*"


class Siglip:
    def __init__(self, runtime: Runtime) -> None:
        self._trunk = runtime.load(TRUNK)
        self._head = runtime.load(HEAD)

    def tokens(self, images_rgb: DeviceArray) -> DeviceArray:
        """Pictures x rows x columns x features, for any size that is a whole number of patches."""
        count, height, width = images_rgb.shape[:3]
        return self._trunk(images_rgb)[0].reshape(count, height // PATCH_PX, width // PATCH_PX, -1)

    def embed(self, tokens: DeviceArray, weights: DeviceArray) -> DeviceArray:
        """A unit vector for each row of `weights` (pictures x parts x patches).

        The pooling head attends to each patch in proportion to its weight. Ones give the usual
        embedding of the picture, and a single one gives that patch's own.
        """
        bias = namespace(weights).log(as_float32(weights).clip(min=1e-20))
        return self._head(tokens.reshape(len(tokens), -1, WIDTH), bias)[0]


def _build_trunk() -> "torch.nn.Module":
    from litter_perception.camera.networks.siglip_modules import SiglipTrunk

    return SiglipTrunk(SIGLIP.folder())


def _build_head() -> "torch.nn.Module":
    from litter_perception.camera.networks.siglip_modules import SiglipHead

    return SiglipHead(SIGLIP.folder())


def _frame_and_close_up(frame: Pixels) -> list[Pixels]:
    height, width = frame.shape[:2]
    middle = frame[height // 3 : -height // 3, width // 3 : -width // 3]
    return [network_input(one, 160, 160) for one in (frame, middle)]


TRUNK = Network(
    "siglip2-trunk",
    f"2 {SIGLIP.revision} {calibration_fingerprint()}",
    _build_trunk,
    (TensorSpec((DYNAMIC, DYNAMIC, DYNAMIC, 3), "uint8", traced_shape=(2, 32, 48, 3)),),
    calibrated_on_frames(_frame_and_close_up, frames=4, keep_float=(LAYERS_WITH_OUTLIERS,)),
)
HEAD = Network(
    "siglip2-head",
    f"1 {SIGLIP.revision}",
    _build_head,
    (TensorSpec((DYNAMIC, DYNAMIC, WIDTH)), TensorSpec((DYNAMIC, DYNAMIC, DYNAMIC))),
)
