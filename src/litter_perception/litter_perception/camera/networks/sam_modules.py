"""SAM 2.1 in PyTorch, cut into an encoder and a decoder that run below its native 1024 px."""

import math
from pathlib import Path

import torch
from transformers import Sam2Model

from litter_perception.camera.networks.normalise_modules import Normalise
from litter_perception.camera.networks.pretrained_modules import load_pretrained


class SamEncoder(torch.nn.Module):
    """Gives features at a quarter, an eighth and a sixteenth of the picture's size."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        model = load_pretrained(Sam2Model, folder)
        self.normalise = Normalise()
        self.backbone = model.vision_encoder.backbone
        self.laterals = model.vision_encoder.neck.convs
        self.narrow_fine = model.mask_decoder.conv_s0
        self.narrow_middle = model.mask_decoder.conv_s1
        constant = model.no_memory_embedding + model.prompt_encoder.no_mask_embed.weight
        self.register_buffer("no_memory_or_mask", constant.detach().view(1, -1, 1, 1))

    def forward(self, image: torch.Tensor) -> tuple[torch.Tensor, ...]:
        stages = self.backbone(self.normalise(image)).intermediate_hidden_states
        top, coarse, middle, fine = (
            lateral(stage.permute(0, 3, 1, 2))
            for lateral, stage in zip(self.laterals, stages[::-1], strict=True)
        )
        coarse = coarse + torch.nn.functional.interpolate(top, scale_factor=2.0)
        return self.narrow_fine(fine), self.narrow_middle(middle), coarse + self.no_memory_or_mask


class SamDecoder(torch.nn.Module):
    """Gives all four masks of each prompt: the one for boxes, then the three for a point."""

    def __init__(self, folder: Path, cells: int, padding_kind: int) -> None:
        super().__init__()
        model = load_pretrained(Sam2Model, folder)
        prompts, decoder = model.prompt_encoder, model.mask_decoder
        self.decoder = decoder
        self.cells = cells
        self.padding_kind = padding_kind
        kinds = [prompts.not_a_point_embed.weight, prompts.point_embed.weight[1:]]
        tokens = [decoder.obj_score_token, decoder.iou_token, decoder.mask_tokens]
        self.register_buffer("kinds", torch.cat(kinds).detach())
        self.register_buffer("tokens", torch.cat([one.weight for one in tokens]).detach())
        self.register_buffer("frequencies", prompts.shared_embedding.positional_embedding)
        centres = (torch.arange(cells) + 0.5) / cells
        grid = torch.stack(torch.meshgrid(centres, centres, indexing="xy"), dim=-1)
        self.register_buffer("positions", self._place(grid).permute(2, 0, 1)[None])

    def forward(
        self,
        fine: torch.Tensor,
        middle: torch.Tensor,
        coarse: torch.Tensor,
        points: torch.Tensor,
        kind: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        decoder, count = self.decoder, points.shape[0]
        prompts = self._place(points) * (kind != self.padding_kind)[:, None] + self.kinds[kind]
        tokens, image = decoder.transformer(
            point_embeddings=torch.cat([self.tokens.expand(count, -1, -1), prompts], 1)[:, None],
            image_embeddings=coarse.expand(count, -1, -1, -1),
            image_positional_embeddings=self.positions,
            attention_similarity=None,
        )
        image = image[:, 0].transpose(1, 2).reshape(count, -1, self.cells, self.cells)
        image = decoder.activation(
            decoder.upscale_layer_norm(decoder.upscale_conv1(image) + middle)
        )
        image = decoder.activation(decoder.upscale_conv2(image) + fine)
        filters = torch.stack(
            [mlp(tokens[:, 0, 2 + i]) for i, mlp in enumerate(decoder.output_hypernetworks_mlps)], 1
        )
        logits = (filters @ image.flatten(2)).reshape(count, -1, 4 * self.cells, 4 * self.cells)
        return logits, decoder.iou_prediction_head(tokens[:, 0, 1])

    def _place(self, points: torch.Tensor) -> torch.Tensor:
        angles = 2 * math.pi * (2 * points - 1) @ self.frequencies
        return torch.cat([angles.sin(), angles.cos()], dim=-1)
