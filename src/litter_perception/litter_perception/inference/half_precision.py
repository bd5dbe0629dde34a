"""A module in float16, behind float32 inputs and outputs."""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from litter_perception.inference.torch_backend import as_tuple


class HalfPrecision(torch.nn.Module):
    """Weights are converted once. Autocast serves the modules that make float32 as they run."""

    def __init__(self, module: torch.nn.Module) -> None:
        super().__init__()
        self.module = module
        for layer in module.modules():
            if isinstance(layer, torch.nn.BatchNorm2d):
                # Its variances can leave float16's range.
                continue
            for tensor in (*layer.parameters(recurse=False), *layer.buffers(recurse=False)):
                tensor.data = _cast(tensor.data, torch.float16)
            if isinstance(layer, (torch.nn.Conv2d, torch.nn.ConvTranspose2d)):
                layer.to(memory_format=torch.channels_last)

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        with torch.autocast(inputs[0].device.type, torch.float16), _HalfLayerNorms():
            outputs = self.module(*(_cast(one, torch.float16) for one in inputs))
        return tuple(_cast(one, torch.float32) for one in as_tuple(outputs))


class _HalfLayerNorms(TorchFunctionMode):
    """Spares a transformer autocast's copies around each norm, which sums in float32 anyway."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        if func is not torch.nn.functional.layer_norm:
            return func(*args, **(kwargs or {}))
        with torch.autocast(args[0].device.type, enabled=False):
            return func(args[0].half(), *args[1:], **kwargs)


def _cast(tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    return tensor.to(dtype) if tensor.is_floating_point() else tensor
