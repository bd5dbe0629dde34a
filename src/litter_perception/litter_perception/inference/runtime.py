"""Chooses the device and loads networks on it."""

import ctypes
import importlib.util
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import Field

from litter_perception.arrays import Array
from litter_perception.errors import ModelError, SettingsError
from litter_perception.files import staged
from litter_perception.inference import cpu, hub
from litter_perception.inference.cache import cache_dir, prepared_path
from litter_perception.inference.device_arrays import DeviceArray, Fused
from litter_perception.inference.network import Network, Runner
from litter_perception.settings import Settings

logger = logging.getLogger(__name__)

Device = Literal["auto", "cpu", "cuda", "torch"]


class InferenceSettings(Settings):
    """The base of the settings of every stage that runs a network."""

    device: Device = Field(
        "auto",
        description="`cpu` (OpenVINO), `cuda`, or `torch` (eager PyTorch on the CPU). "
        "`auto` takes a GPU if there is one.",
    )
    precision: Literal["auto", "float32"] = Field(
        "auto", description="`auto` is int8 on a CPU and half precision on a GPU."
    )
    threads: int = Field(
        0,
        ge=0,
        le=256,
        description="CPU threads for inference; 0 is all cores, or a live node's share of them.",
    )


class Runtime:
    """Loads networks. With `prepare` it fetches and converts missing ones; nodes never do."""

    def __init__(self, settings: InferenceSettings, *, prepare: bool = False) -> None:
        self.device = resolve_device(settings.device)
        self._threads = settings.threads
        self._float32 = settings.precision == "float32"
        self._prepare = prepare and _has_torch()

    def load(self, network: Network) -> Runner:
        if self.device == "cpu":
            return self._load_openvino(network)
        from litter_perception.inference import half_precision, torch_backend

        with hub.downloads(allowed=self._prepare):
            module = network.build()
        if self.device == "torch":
            return torch_backend.EagerRunner(module, self._threads)
        if not self._float32:
            module = half_precision.HalfPrecision(module)
        return torch_backend.TorchRunner(module.cuda(), self.fuse)

    def load_onnx(self, path: Path) -> Runner:
        """A user's network, in the precision that it was exported with. It cannot be fused."""
        from litter_perception.inference.onnx_backend import OnnxRunner

        if self.device != "cpu":
            return OnnxRunner(path, self._threads, cuda=self.device == "cuda")
        from litter_perception.inference.openvino_backend import OpenVinoRunner

        return OpenVinoRunner(path, self._threads, float32=True)

    def fuse(self, function: Fused) -> Fused:
        """Makes one step on the device of a function of networks and arithmetic.

        The function may depend on the shapes of its arrays, but may not branch on their values.
        The step takes NumPy's arrays and other steps' results. On a GPU it returns at once, and
        its results last until it is called again.
        """
        if self.device == "cpu":
            return function
        from litter_perception.inference import cuda_backend, torch_backend

        if self.device == "torch":
            return torch_backend.eager(function)
        return cuda_backend.GraphedFunction(function)

    def upload(self, array: Array) -> DeviceArray:
        """Sends an array to the device once, for several steps to read."""
        if self.device != "cuda":
            return array
        from litter_perception.inference import cuda_backend

        return cuda_backend.upload(array)

    def cached(
        self, name: str, fingerprint: str, write: Callable[[Path], None], suffix: str = ""
    ) -> Path:
        """The cache's file or folder for `fingerprint`, made by `write` if this runtime may."""
        path = prepared_path(name, fingerprint, suffix)
        if path.exists():
            return path
        if not self._prepare:
            where = "" if _has_torch() else ", on a full install, and import the models here"
            raise ModelError(
                f"the model '{name}' is not prepared for device '{self.device}' in {cache_dir()}; "
                f"run `litter models prepare` with the same arguments as this launch{where}"
            )
        logger.info("Preparing %s for %s. This is done once.", name, self.device)
        with staged(path) as draft, hub.downloads(allowed=True):
            write(draft)
        return path

    def _load_openvino(self, network: Network) -> Runner:
        from litter_perception.inference import openvino_backend

        quantise = self._quantises(network)
        folder = self.cached(
            network.name,
            _openvino_fingerprint(network, quantise),
            lambda path: openvino_backend.export(network, path, quantise=quantise),
        )
        float32 = self._float32 or network.avoid_bfloat16 or cpu.bfloat16_is_capped()
        model_file = folder / openvino_backend.MODEL_FILE
        # A network that is stored at half size is too large to be stored twice.
        return openvino_backend.OpenVinoRunner(
            model_file, self._threads, float32=float32, keep_compiled=not network.half_weights
        )

    def _quantises(self, network: Network) -> bool:
        if network.quantisation is None or self._float32:
            return False
        if not network.quantisation.transformer:
            return True
        best = not cpu.int8_slows_transformers()
        has_best, has_other = (
            prepared_path(network.name, _openvino_fingerprint(network, one)).exists()
            for one in (best, not best)
        )
        if self._prepare or has_best or not has_other:
            return best
        # Models may have been carried here from a machine of another kind.
        logger.warning(
            "%s was prepared for another CPU; `litter models prepare` here makes it faster.",
            network.name,
        )
        return not best


def _openvino_fingerprint(network: Network, quantise: bool) -> str:
    return f"{network.fingerprint} {network.inputs} int8={quantise}"


def resolve_device(requested: Device) -> Device:
    """A device that was asked for and is missing is an error, never a silent fallback."""
    has_openvino = importlib.util.find_spec("openvino") is not None
    if requested == "auto":
        return "cuda" if _has_cuda() else "cpu" if has_openvino else "torch"
    if requested != "cpu" and not _has_torch():
        raise SettingsError(f"device '{requested}' needs PyTorch, which this install lacks")
    if requested == "cuda" and not _has_cuda():
        raise SettingsError("device is 'cuda', but PyTorch finds no CUDA GPU; use device:=auto")
    if requested == "cpu" and not has_openvino:
        raise SettingsError("device 'cpu' needs OpenVINO; install it, or use device:=torch")
    return requested


def _has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def _has_cuda() -> bool:
    # Asking PyTorch costs 700 MB, so look for the driver first.
    try:
        if not _has_torch() or ctypes.CDLL("libcuda.so.1").cuInit(0) != 0:
            return False
    except OSError:
        return False
    import torch

    return bool(torch.cuda.is_available())
