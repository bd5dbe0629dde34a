import numpy as np
import pytest
import torch

from litter_perception.errors import ModelError, SettingsError
from litter_perception.inference.hub import HubModel
from litter_perception.inference.network import DYNAMIC, Network, Quantisation, TensorSpec
from litter_perception.inference.runtime import InferenceSettings, Runtime
from perception.devices import on_every_device

PICTURES = np.random.default_rng(0).random((5, 3, 16, 16), dtype=np.float32)


def build():
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3), torch.nn.ReLU(), torch.nn.Conv2d(8, 2, 1))


NETWORK = Network(
    "tiny", "1", build, (TensorSpec((DYNAMIC, 3, 16, 16)),), Quantisation(lambda: [(PICTURES,)])
)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LITTER_CACHE", str(tmp_path))


@on_every_device
@pytest.mark.parametrize(("precision", "tolerance"), [("auto", 0.02), ("float32", 1e-3)])
def test_every_device_computes_what_pytorch_does(device, precision, tolerance):
    run = Runtime(InferenceSettings(device=device, precision=precision), prepare=True).load(NETWORK)
    batches = [PICTURES[:1], PICTURES[1:4], PICTURES[4:]]
    outputs = np.concatenate([run(batch)[0] for batch in batches])
    expected = build()(torch.from_numpy(PICTURES)).detach().numpy()
    np.testing.assert_allclose(outputs, expected, atol=tolerance)


@on_every_device
def test_fused_steps_hand_on_a_networks_output(device):
    runtime = Runtime(InferenceSettings(device=device, precision="float32"), prepare=True)
    run = runtime.load(NETWORK)
    first = runtime.fuse(lambda pictures: run(2 * pictures))
    second = runtime.fuse(lambda outputs, offset: (outputs.mean(axis=1) + offset,))
    for pictures in (PICTURES[:2], PICTURES[2:], PICTURES[:2:-1]):
        (found,) = second(*first(runtime.upload(pictures)), np.float32([5]))
        expected = build()(torch.tensor(2 * pictures)).detach().numpy().mean(axis=1) + 5
        np.testing.assert_allclose(np.asarray(found), expected, atol=2e-3)


def test_a_compiled_network_is_kept_and_a_damaged_one_is_replaced(tmp_path):
    def run():
        return Runtime(InferenceSettings(device="cpu"), prepare=True).load(NETWORK)(PICTURES)[0]

    expected = run()
    (kept,) = tmp_path.rglob("*.compiled")
    whole, written_ns = kept.read_bytes(), kept.stat().st_mtime_ns
    assert np.array_equal(run(), expected) and kept.stat().st_mtime_ns == written_ns
    for damaged in (b"", whole[:10], whole[: len(whole) // 2]):
        kept.write_bytes(damaged)
        assert np.array_equal(run(), expected) and kept.stat().st_size == len(whole)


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
