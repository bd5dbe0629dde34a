"""segment-anything's SAM in PyTorch, from its own checkpoints or the hub's."""

import pickle
import re
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from segment_anything import sam_model_registry
from segment_anything.modeling import Sam

from litter_perception.camera.networks.normalise_modules import Normalise
from litter_perception.errors import ModelError

SIZES_BY_WIDTH = {768: "vit_b", 1024: "vit_l", 1280: "vit_h"}
HUB_TO_ORIGINAL = (
    (r"^vision_encoder", "image_encoder"),
    (r"^image_encoder\.layers", "image_encoder.blocks"),
    (r"patch_embed\.projection", "patch_embed.proj"),
    (r"neck\.conv1", "neck.0"),
    (r"neck\.layer_norm1", "neck.1"),
    (r"neck\.conv2", "neck.2"),
    (r"neck\.layer_norm2", "neck.3"),
    (r"mask_embed\.conv1", "mask_downscaling.0"),
    (r"mask_embed\.layer_norm1", "mask_downscaling.1"),
    (r"mask_embed\.conv2", "mask_downscaling.3"),
    (r"mask_embed\.layer_norm2", "mask_downscaling.4"),
    (r"mask_embed\.conv3", "mask_downscaling.6"),
    (r"upscale_conv1", "output_upscaling.0"),
    (r"upscale_layer_norm", "output_upscaling.1"),
    (r"upscale_conv2", "output_upscaling.3"),
    (r"layer_norm", "norm"),
    (r"\.point_embed\.", ".point_embeddings."),
    (r"^shared_image_embedding.*", "prompt_encoder.pe_layer.positional_encoding_gaussian_matrix"),
    (r"(mlps\.\d|prediction_head)\.layers\.0", r"\1.layers.1"),
    (r"proj_in", "layers.0"),
    (r"proj_out", "layers.2"),
)


def load_sam(path: Path) -> Sam:
    try:
        if path.suffix == ".safetensors":
            weights = {_original_name(name): value for name, value in load_file(path).items()}
        else:
            weights = torch.load(path, map_location="cpu", weights_only=True)
        sam = sam_model_registry[SIZES_BY_WIDTH[weights["image_encoder.pos_embed"].shape[-1]]]()
        sam.load_state_dict(weights)
    except (EOFError, KeyError, RuntimeError, pickle.UnpicklingError, SafetensorError):
        raise ModelError(f"{path} is not a checkpoint of SAM ViT-B, ViT-L or ViT-H") from None
    return sam.eval()


class Encoder(torch.nn.Module):
    def __init__(self, sam: Sam) -> None:
        super().__init__()
        self.normalise = Normalise()
        self.encoder = sam.image_encoder

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return self.encoder(self.normalise(image))


class Decoder(torch.nn.Module):
    """Takes one prompt of many points, from 0 to 1. SAM's own code for them cannot be traced."""

    def __init__(self, sam: Sam, padding_kind: int) -> None:
        super().__init__()
        self.padding_kind = padding_kind
        prompts = sam.prompt_encoder
        self.decoder = sam.mask_decoder
        self.place = prompts.pe_layer
        kinds = [prompts.not_a_point_embed, *prompts.point_embeddings[:2]]
        self.register_buffer("kinds", torch.cat([one.weight for one in kinds]).detach())
        self.register_buffer("positions", prompts.get_dense_pe())
        self.register_buffer("no_mask", prompts.no_mask_embed.weight.detach().view(1, -1, 1, 1))

    def forward(
        self, encoding: torch.Tensor, points: torch.Tensor, kind: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        prompt = (
            self.place._pe_encoding(points) * (kind != self.padding_kind)[:, None]
            + self.kinds[kind]
        )
        logits, quality = self.decoder(
            encoding, self.positions, prompt[None], self.no_mask, multimask_output=True
        )
        return logits[0], quality[0]


def _original_name(name: str) -> str:
    for pattern, replacement in HUB_TO_ORIGINAL:
        name = re.sub(pattern, replacement, name)
    return name
