"""Loads a model folder's weights into its PyTorch module."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from litter_perception.errors import ModelError


def load_weights(module: torch.nn.Module, path: Path) -> None:
    try:
        module.load_state_dict(load_file(path))
    except (SafetensorError, RuntimeError) as error:
        reason = " ".join(str(error).split())[:200]
        raise ModelError(f"{path} is damaged or does not fit its model.json: {reason}") from None
