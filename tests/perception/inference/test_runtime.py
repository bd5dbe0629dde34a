import numpy as np
import pytest
import torch

from litter_perception.errors import ModelError, SettingsError
from litter_perception.inference.hub import HubModel
from litter_perception.inference.network import DYNAMIC, Input, Network, Quantisation
from litter_perception.inference.runtime import InferenceSettings, Runtime

PICTURES = np.random.default_rng(0).random((5, 3, 16, 16), dtype=np.float32)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")


def build():
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3), torch.nn.ReLU(), torch.nn.Conv2d(8, 2, 1))


NETWORK = Network(
    "tiny", "1", build, (Input((DYNAMIC, 3, 16, 16)),), Quantisation(lambda: [(PICTURES,)])
)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LITTER_CACHE", str(tmp_path))


@pytest.mark.parametrize("device", ["cpu", "torch", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize(("precision", "tolerance"), [("auto", 0.02), ("float32", 1e-3)])
def test_every_device_computes_what_pytorch_does(device, precision, tolerance):
    run = Runtime(InferenceSettings(device=device, precision=precision), prepare=True).load(NETWORK)
    batches = [PICTURES[:1], PICTURES[1:4], PICTURES[4:]]
    outputs = np.concatenate([run(batch)[0] for batch in batches])
    expected = build()(torch.from_numpy(PICTURES)).detach().numpy()
    np.testing.assert_allclose(outputs, expected, atol=tolerance)


def test_node_never_prepares_and_names_the_command():
    with pytest.raises(ModelError, match="litter models prepare"):
        Runtime(InferenceSettings(device="cpu")).load(NETWORK)


def test_hub_model_is_not_downloaded_unasked():
    with pytest.raises(ModelError, match="litter models prepare"):
        HubModel("litter/absent", "0" * 40, ("model.safetensors",), "MIT").folder()


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_missing_gpu_is_an_error_not_a_fallback():
    with pytest.raises(SettingsError, match="no CUDA GPU"):
        Runtime(InferenceSettings(device="cuda"))
