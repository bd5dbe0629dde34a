"""Networks and fused functions in PyTorch, and what tracing a module needs."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import torch

from litter_perception.inference.device_arrays import DeviceArray, Fused
from litter_perception.inference.network import DYNAMIC, Network


def eager(function: Fused) -> Fused:
    """Runs a function on PyTorch's tensors, on the CPU."""

    @torch.inference_mode()
    def run(*inputs: DeviceArray) -> tuple[torch.Tensor, ...]:
        return function(*(one if torch.is_tensor(one) else _to_tensor(one) for one in inputs))

    return run


class TorchRunner:
    def __init__(self, module: torch.nn.Module, fuse: Callable[[Fused], Fused]) -> None:
        self._forward = partial(_outputs, module.eval().requires_grad_(False))
        self._fused = fuse(self._forward)

    def __call__(self, *inputs: DeviceArray) -> tuple[DeviceArray, ...]:
        if all(map(torch.is_tensor, inputs)):
            return self._forward(*inputs)
        return tuple(map(np.asarray, self._fused(*inputs)))


class EagerRunner(TorchRunner):
    def __init__(self, module: torch.nn.Module, threads: int) -> None:
        if threads:
            torch.set_num_threads(threads)
        super().__init__(module, eager)


def as_tuple(outputs: torch.Tensor | tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
    return (outputs,) if isinstance(outputs, torch.Tensor) else tuple(outputs)


def _to_tensor(array: DeviceArray) -> torch.Tensor:
    # PyTorch shares neither read-only arrays nor reversed views.
    return torch.from_numpy(array.copy())


def _outputs(module: torch.nn.Module, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
    return as_tuple(module(*inputs))


def example_inputs(network: Network) -> tuple[torch.Tensor, ...]:
    return tuple(
        torch.ones(
            one.traced_shape or [2 if size == DYNAMIC else size for size in one.shape],
            dtype=getattr(torch, one.dtype),
        )
        for one in network.inputs
    )


@contextmanager
def quiet_tracing() -> Iterator[None]:
    """Tracing warns of every shape test in third-party models, which users cannot act on."""
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield
