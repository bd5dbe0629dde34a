"""Plain eager PyTorch on a CPU, and what tracing a module needs."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from litter_perception.arrays import Array
from litter_perception.inference.network import DYNAMIC, Network


class EagerRunner:
    def __init__(self, module: torch.nn.Module, threads: int) -> None:
        if threads:
            torch.set_num_threads(threads)
        self._module = module.eval()

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        with torch.inference_mode():
            outputs = self._module(*(torch.tensor(one.copy()) for one in inputs))
        return tuple(output.numpy() for output in as_tuple(outputs))


def as_tuple(outputs: torch.Tensor | tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
    return (outputs,) if isinstance(outputs, torch.Tensor) else tuple(outputs)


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
