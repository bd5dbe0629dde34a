"""torchvision's Mask R-CNN as a camera model that keeps every class's probability."""

import numpy as np
import torch
from torch import Tensor
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
from torchvision.ops import clip_boxes_to_image, nms

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.model import Hints, Look
from litter_perception.camera.networks.pixels import network_input
from litter_perception.camera.regions import warp_positive
from litter_perception.camera.trained.config import MaskRcnnConfig
from litter_perception.inference.runtime import InferenceSettings
from litter_perception.inference.weights import load_weights
from litter_perception.model_folder import ModelFolder
from litter_perception.segmentation import Box, Instance, Region

FAINTEST = 0.02
MAX_DETECTIONS = 100
MERGED_BOX_IOU = 0.5
PYRAMID_LEVELS = 5


def build_mask_rcnn(config: MaskRcnnConfig) -> MaskRCNN:
    """With random weights."""
    sizes = tuple((config.smallest_anchor_px << level,) for level in range(PYRAMID_LEVELS))
    return MaskRCNN(
        resnet_fpn_backbone(backbone_name=config.backbone, weights=None),
        len(config.classes),
        min_size=config.side,
        max_size=config.side,
        rpn_anchor_generator=AnchorGenerator(sizes, ((0.5, 1.0, 2.0),) * PYRAMID_LEVELS),
    )


class MaskRcnnModel:
    every_frame = False
    handlings = ()

    def __init__(self, config: MaskRcnnConfig, network: MaskRCNN, *, half: bool) -> None:
        self.classes = config.classes
        self.not_litter = frozenset(config.not_litter)
        self.threshold = config.threshold
        self._side = config.side
        self._half = half
        self._network = network.eval()

    @classmethod
    def load(cls, folder: ModelFolder, device: str, settings: InferenceSettings) -> "MaskRcnnModel":
        config = MaskRcnnConfig.parse(folder.config, str(folder.path))
        network = build_mask_rcnn(config)
        load_weights(network, folder.weights)
        if settings.threads:
            torch.set_num_threads(settings.threads)
        if device != "cuda":
            return cls(config, network, half=False)
        return cls(config, network.cuda(), half=settings.precision != "float32")

    def look(self, image_bgr: Pixels, hints: Hints) -> Look:
        height, width = image_bgr.shape[:2]
        size = np.maximum(1, np.array([width, height]) * self._side // max(width, height))
        pixels = torch.from_numpy(network_input(image_bgr, *size.tolist())[0])
        device = next(self._network.parameters()).device
        with torch.inference_mode():
            found = self._detect(pixels.to(device).permute(2, 0, 1) / 255)
        candidates = []
        for corners, scores, logits in zip(*(one.cpu().numpy() for one in found), strict=True):
            in_frame = corners.reshape(2, 2) * (width, height) / size
            if region := _paste(logits, in_frame, width, height):
                class_index = 1 + int(scores[1:].argmax())
                candidates.append(Instance(region, class_index, 1 - float(scores[0]), scores))
        return Look(tuple(candidates))

    def _detect(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Boxes, probabilities and mask logits. torchvision would keep one probability a box."""
        network, heads = self._network, self._network.roi_heads
        batch, _ = network.transform([image])
        # Only the backbone: boxes in half precision would be pixels off.
        with torch.autocast(image.device.type, torch.float16, enabled=self._half):
            levels = network.backbone(batch.tensors)
        pyramid, sizes = {name: one.float() for name, one in levels.items()}, batch.image_sizes
        proposals, _ = network.rpn(batch, pyramid)
        pooled = heads.box_head(heads.box_roi_pool(pyramid, proposals, sizes))
        logits, offsets = heads.box_predictor(pooled)
        scores = logits.softmax(1)
        labels = 1 + scores[:, 1:].argmax(1)
        boxes = heads.box_coder.decode(offsets, proposals)[torch.arange(len(labels)), labels]
        boxes, objectness = clip_boxes_to_image(boxes, sizes[0]), 1 - scores[:, 0]
        kept = nms(boxes, objectness, MERGED_BOX_IOU)[:MAX_DETECTIONS]
        kept = kept[objectness[kept] >= FAINTEST]
        pooled = heads.mask_head(heads.mask_roi_pool(pyramid, [boxes[kept]], sizes))
        masks = heads.mask_predictor(pooled)[torch.arange(len(kept)), labels[kept]]
        return boxes[kept], scores[kept], masks


def _paste(logits: Floats, corners: Floats, width: int, height: int) -> Region | None:
    """Stretches a square of mask logits over its box."""
    side = len(logits)
    scale = (corners[1] - corners[0]) / side
    # A border that opposes the edge ends the mask exactly at the box.
    framed = -np.abs(np.pad(logits, 1, mode="edge"))
    framed[1:-1, 1:-1] = logits
    frame_tform_mask = np.column_stack([np.diag(scale), corners[0] - scale / 2 - 0.5])
    return warp_positive(framed, Box(1, 1, side, side), frame_tform_mask, width, height)
