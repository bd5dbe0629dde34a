"""The CPU path: converted and quantised once, then run with no PyTorch in the process."""

import hashlib
import logging
from contextlib import suppress
from pathlib import Path

import numpy as np
import openvino as ov

from litter_perception.arrays import Array
from litter_perception.files import staged
from litter_perception.inference import cpu
from litter_perception.inference.cache import COMPILED_SUFFIX
from litter_perception.inference.network import Network, Quantisation

MODEL_FILE = "model.xml"
PRECISION = "INFERENCE_PRECISION_HINT"


class OpenVinoRunner:
    def __init__(
        self, model_file: Path, threads: int, *, float32: bool, keep_compiled: bool = False
    ) -> None:
        config: dict[str, object] = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            # Several nodes share the cores; pinned, all of them would take the first.
            "ENABLE_CPU_PINNING": False,
        }
        if float32:
            config[PRECISION] = "f32"
        if keep_compiled:
            compiled = _compile_once(model_file, config)
        else:
            compiled = ov.Core().compile_model(model_file, "CPU", config)
        self._request = compiled.create_infer_request()

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        return tuple(self._request.infer(inputs, share_inputs=True).to_tuple())


def _compile_once(model_file: Path, config: dict[str, object]) -> ov.CompiledModel:
    """Keeps the result beside the model; it loads in a fifth of the time that compiling takes.

    OpenVINO's own cache is not used, so that the key and the atomic write are ours.
    """
    key = f"{ov.__version__} {sorted(cpu.cpu_flags())} {cpu.isa_cap()} {config.get(PRECISION)}"
    kept = model_file.with_name(hashlib.sha256(key.encode()).hexdigest()[:16] + COMPILED_SUFFIX)
    with suppress(OSError, RuntimeError):  # Missing or damaged.
        return ov.Core().import_model(kept.read_bytes(), "CPU", config)
    compiled = ov.Core().compile_model(model_file, "CPU", config)
    with suppress(OSError), staged(kept) as draft:  # A vehicle's disk may be read-only.
        draft.write_bytes(compiled.export_model().getbuffer())
    return compiled


def export(network: Network, folder: Path, *, quantise: bool) -> None:
    from litter_perception.inference.torch_backend import example_inputs, quiet_tracing

    with quiet_tracing():
        model = ov.convert_model(
            network.build().eval(),
            example_input=example_inputs(network),
            input=[(list(one.shape), ov.Type(np.dtype(one.dtype))) for one in network.inputs],
        )
    if quantise and network.quantisation:
        model = _quantise(model, network.quantisation)
    folder.mkdir()
    ov.save_model(model, folder / MODEL_FILE, compress_to_fp16=network.half_weights)


def _quantise(model: ov.Model, recipe: Quantisation) -> ov.Model:
    import nncf

    nncf.set_log_level(logging.ERROR)
    samples = [list(sample) for sample in recipe.samples()]
    ignored = nncf.IgnoredScope(patterns=list(recipe.keep_float), validate=not recipe.transformer)
    advanced = nncf.AdvancedQuantizationParameters()
    if recipe.transformer:
        # With NNCF's defaults a ViT's patch features drift on scenes unlike the samples.
        ignored.types = ["ScaledDotProductAttention", "Convolution"]
        advanced.smooth_quant_alphas.matmul = 0.5
        advanced.disable_bias_correction = True
    return nncf.quantize(
        model,
        nncf.Dataset(samples),
        subset_size=len(samples),
        model_type=nncf.ModelType.TRANSFORMER if recipe.transformer else None,
        ignored_scope=ignored,
        advanced_parameters=advanced,
    )
