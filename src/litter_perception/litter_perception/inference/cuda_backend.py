"""The GPU path: functions replayed as CUDA graphs, which need no compiler."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import torch

from litter_perception.arrays import Array
from litter_perception.inference.device_arrays import Fused

WARM_UP_RUNS = 2
# Pictures of ever new sizes must not fill the device. Past either limit, recording starts afresh.
MAX_GRAPHS = 128
MAX_INPUT_BYTES = 64 * 2**20

# PyTorch reuses its 32 streams, so a recording could otherwise take in another thread's work.
_streams_in_use = threading.Lock()


@dataclass(frozen=True, eq=False)
class Pending:
    """An output on the device, which `stream` may still be computing."""

    tensor: torch.Tensor
    stream: torch.cuda.Stream

    def __array__(self, dtype: object = None, copy: object = None) -> Array:
        download = torch.empty_like(self.tensor, device="cpu", pin_memory=True)
        with _working_on(self.stream):
            return download.copy_(self.tensor).numpy()


class _Graph(NamedTuple):
    recording: torch.cuda.CUDAGraph
    outputs: tuple[Pending, ...]


class GraphedFunction:
    """Records a graph for each set of input shapes that it meets.

    Each function has its own stream, so those that need nothing from each other run side by side.
    """

    def __init__(self, function: Fused) -> None:
        self._function = function
        self._stream = torch.cuda.Stream()
        self._arrival = torch.cuda.Event()
        self._start_afresh()

    def __call__(self, *inputs: Array | Pending) -> tuple[Pending, ...]:
        places = tuple(_place(index, one) for index, one in enumerate(inputs))
        with _working_on(self._stream):
            if places not in self._graphs and self._is_full():
                self._stream.synchronize()
                self._start_afresh()
            tensors = [self._receive(*pair) for pair in zip(places, inputs, strict=True)]
            if places not in self._graphs:
                self._graphs[places] = self._record(tensors)
            graph = self._graphs[places]
            graph.recording.replay()
        return graph.outputs

    def _is_full(self) -> bool:
        input_bytes = sum(one.nbytes for one in self._inputs.values())
        return len(self._graphs) >= MAX_GRAPHS or input_bytes > MAX_INPUT_BYTES

    def _start_afresh(self) -> None:
        self._graphs: dict[Hashable, _Graph] = {}
        self._inputs: dict[Hashable, torch.Tensor] = {}
        self._pool = torch.cuda.graph_pool_handle()

    def _receive(self, place: Hashable, value: Array | Pending) -> torch.Tensor:
        """Copies an input to the address at which graphs read it."""
        if isinstance(value, Pending):
            self._arrival.record(value.stream)
            self._stream.wait_event(self._arrival)
        source = value.tensor if isinstance(value, Pending) else _pinned(value)
        if place not in self._inputs:
            self._inputs[place] = torch.empty_like(source, device="cuda")
        return self._inputs[place].copy_(source, non_blocking=True)

    def _record(self, inputs: list[torch.Tensor]) -> _Graph:
        recording = torch.cuda.CUDAGraph()
        # Functions make index tensors as they run, and a graph cannot copy those from the host.
        with torch.no_grad(), torch.device("cuda"):
            for _ in range(WARM_UP_RUNS):
                self._function(*inputs)
            with torch.cuda.graph(
                recording, self._pool, self._stream, capture_error_mode="thread_local"
            ):
                outputs = [one.contiguous() for one in self._function(*inputs)]
        return _Graph(recording, tuple(Pending(one, self._stream) for one in outputs))


def upload(array: Array) -> Pending:
    tensor = _pinned(array).cuda(non_blocking=True)
    return Pending(tensor, torch.cuda.current_stream(tensor.get_device()))


@contextmanager
def _working_on(stream: torch.cuda.Stream) -> Iterator[None]:
    # `torch.cuda.stream` looks for the device anew each time, which costs as much as a launch.
    before = torch.cuda.current_stream(stream.device_index)
    with _streams_in_use:
        torch.cuda.set_stream(stream)
        try:
            yield
        finally:
            torch.cuda.set_stream(before)


def _place(index: int, value: Array | Pending) -> Hashable:
    array = value.tensor if isinstance(value, Pending) else value
    return index, array.shape, array.dtype


def _pinned(array: Array) -> torch.Tensor:
    # PyTorch hands out a pinned block again only once the device has read it.
    tensor = torch.empty(array.shape, dtype=getattr(torch, array.dtype.name), pin_memory=True)
    tensor.numpy()[...] = array
    return tensor
