"""A user's ONNX file: what it says of itself, and running it where OpenVINO does not."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from litter_perception.arrays import Array
from litter_perception.errors import ModelError

# It would otherwise report to its maker, starting as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
try:
    import onnxruntime as ort
except ModuleNotFoundError:  # A run-only install leaves it out.
    raise ModelError("ONNX needs onnxruntime; run: .venv/bin/pip install onnxruntime") from None

logger = logging.getLogger(__name__)

ON_CPU, ON_CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
ERRORS_ONLY = 3


@dataclass(frozen=True)
class OnnxFile:
    metadata: dict[str, str]
    shape: tuple[int | None, ...]
    """Of its first input; None where any size will do."""
    dtype: str

    @classmethod
    def read(cls, path: Path) -> "OnnxFile":
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        session = _open(path, options, [ON_CPU])
        first = session.get_inputs()[0]
        return cls(
            session.get_modelmeta().custom_metadata_map,
            tuple(size if isinstance(size, int) else None for size in first.shape),
            "float16" if "float16" in first.type else "float32",
        )


class OnnxRunner:
    def __init__(self, path: Path, threads: int, *, cuda: bool) -> None:
        options = ort.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = _open(path, options, [ON_CUDA, ON_CPU] if cuda else [ON_CPU])
        if cuda and ON_CUDA not in self._session.get_providers():
            logger.warning("%s runs on the CPU; install onnxruntime-gpu to use the GPU.", path.name)

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        names = [one.name for one in self._session.get_inputs()]
        return tuple(self._session.run(None, dict(zip(names, inputs, strict=True))))


def _open(path: Path, options: ort.SessionOptions, providers: list[str]) -> ort.InferenceSession:
    if not path.is_file():
        raise ModelError(f"there is no file {path}")
    options.log_severity_level = ERRORS_ONLY
    usable = [one for one in providers if one in ort.get_available_providers()]
    try:
        return ort.InferenceSession(path, options, usable)
    except Exception as error:  # Its errors have no common base.
        reason = " ".join(str(error).split())[-200:]
        raise ModelError(f"{path} is damaged, or is no ONNX model: {reason}") from None
