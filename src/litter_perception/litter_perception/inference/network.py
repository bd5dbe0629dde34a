"""What the inference layer needs to know of a network, stated without importing PyTorch."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from litter_perception.arrays import Array
from litter_perception.inference.device_arrays import DeviceArray

if TYPE_CHECKING:
    import torch

DYNAMIC = -1


@dataclass(frozen=True)
class TensorSpec:
    shape: tuple[int, ...]
    """`DYNAMIC` marks a size that changes from call to call."""
    dtype: str = "float32"
    traced_shape: tuple[int, ...] | None = None
    """The sizes to trace with, if 2 will not do for those that are dynamic."""


@dataclass(frozen=True)
class Quantisation:
    """How to make the int8 network that CPUs run."""

    samples: Callable[[], Iterable[tuple[Array, ...]]]
    """Inputs to take ranges from. They ship with the model, so all users get the same network."""
    transformer: bool = False
    keep_float: tuple[str, ...] = ()
    """Regular expressions for the names of layers that int8 would spoil."""


@dataclass(frozen=True)
class Network:
    name: str
    fingerprint: str
    """Changes whenever the weights, the graph or the samples do; it keys the cache."""
    build: Callable[[], torch.nn.Module]
    """Makes the module with its weights. Only this may import PyTorch or download."""
    inputs: tuple[TensorSpec, ...]
    quantisation: Quantisation | None = None
    avoid_bfloat16: bool = False
    """Keeps float32 on CPUs that have bfloat16, whose 8 bits are too few for some networks."""
    half_weights: bool = False
    """Stores the converted weights as float16, which halves a large network on disk."""


class Runner(Protocol):
    """A loaded network. One thread may use it at a time.

    It gives NumPy's arrays, which are the caller's to keep; within a fused function, the device's.
    """

    def __call__(self, *inputs: DeviceArray) -> tuple[DeviceArray, ...]: ...
