"""The GPU path: half precision, replayed as CUDA graphs, which need no compiler."""

import threading

import torch

from litter_perception.arrays import Array
from litter_perception.inference.torch_backend import as_tuple

MATRIX_LAYERS = (torch.nn.Conv2d, torch.nn.ConvTranspose2d, torch.nn.Linear)
WARM_UP_RUNS = 2
MAX_GRAPHS = 32

# PyTorch allows one capture at a time in a process.
_capturing = threading.Lock()


class CudaRunner:
    """Records a graph for each set of input shapes that it meets."""

    def __init__(self, module: torch.nn.Module, *, half: bool) -> None:
        module.eval().requires_grad_(False)
        if half:
            # Autocast would convert these weights on every run. Norms keep float32.
            for layer in module.modules():
                if isinstance(layer, MATRIX_LAYERS):
                    layer.half()
        self._module = module.cuda()
        self._half = half
        self._stream = torch.cuda.Stream()
        self._stream.wait_stream(torch.cuda.current_stream())
        self._pool = torch.cuda.graph_pool_handle()
        self._graphs: dict[tuple[tuple[int, ...], ...], _Graph] = {}

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        shapes = tuple(one.shape for one in inputs)
        with torch.inference_mode(), torch.cuda.stream(self._stream):
            if shapes not in self._graphs:
                if len(self._graphs) == MAX_GRAPHS:
                    del self._graphs[next(iter(self._graphs))]
                self._graphs[shapes] = self._record(inputs)
            return self._graphs[shapes].replay(inputs)

    def _record(self, example: tuple[Array, ...]) -> "_Graph":
        inputs = [torch.from_numpy(one.copy()).cuda() for one in example]
        graph = torch.cuda.CUDAGraph()
        with _capturing:
            for _ in range(WARM_UP_RUNS):
                self._forward(inputs)
            with torch.cuda.graph(
                graph, pool=self._pool, stream=self._stream, capture_error_mode="thread_local"
            ):
                outputs = self._forward(inputs)
        return _Graph(graph, inputs, outputs)

    def _forward(self, inputs: list[torch.Tensor]) -> list[torch.Tensor]:
        # Some models make index tensors as they run, and a graph cannot copy those from the host.
        autocast = torch.autocast("cuda", torch.float16, enabled=self._half, cache_enabled=False)
        with torch.device("cuda"), autocast:
            outputs = as_tuple(self._module(*inputs))
        return [(one.float() if one.is_floating_point() else one).contiguous() for one in outputs]


class _Graph:
    def __init__(
        self, graph: torch.cuda.CUDAGraph, inputs: list[torch.Tensor], outputs: list[torch.Tensor]
    ) -> None:
        self._graph, self._inputs, self._outputs = graph, inputs, outputs
        self._uploads = [_pinned_like(one) for one in inputs]

    def replay(self, arrays: tuple[Array, ...]) -> tuple[Array, ...]:
        for array, upload, resident in zip(arrays, self._uploads, self._inputs, strict=True):
            upload.numpy()[...] = array
            resident.copy_(upload, non_blocking=True)
        self._graph.replay()
        # PyTorch reuses pinned blocks once they are freed, so fresh ones spare a second copy.
        downloads = [_pinned_like(one).copy_(one, non_blocking=True) for one in self._outputs]
        torch.cuda.current_stream().synchronize()
        return tuple(download.numpy() for download in downloads)


def _pinned_like(tensor: torch.Tensor) -> torch.Tensor:
    return torch.empty(tensor.shape, dtype=tensor.dtype, pin_memory=True)
