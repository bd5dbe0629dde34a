"""CPUs of other kinds, which oneDNN's cap on instruction sets stands in for."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from litter_perception.inference import cpu
from litter_perception.inference.network import Network, Quantisation, TensorSpec
from litter_perception.inference.runtime import InferenceSettings, Runtime

TOKENS = np.random.default_rng(0).normal(size=(1, 16, 64)).astype(np.float32)


def build():
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.GELU(), torch.nn.Linear(64, 64))


TRANSFORMER = Network(
    "mlp",
    "1",
    build,
    (TensorSpec(TOKENS.shape),),
    Quantisation(lambda: [(TOKENS,)], transformer=True),
)


@pytest.fixture
def become(tmp_path, monkeypatch):
    monkeypatch.setenv("LITTER_CACHE", str(tmp_path))
    monkeypatch.delenv("ONEDNN_MAX_CPU_ISA", raising=False)
    monkeypatch.setattr(cpu, "CPU_INFO", tmp_path / "cpuinfo")
    return lambda flags: cpu.CPU_INFO.write_text(f"model\t: 1\nflags\t\t: {flags}\n")


def runs_in_int8(network, *, prepare):
    runtime = Runtime(InferenceSettings(device="cpu"), prepare=prepare)
    (found,) = runtime.load(replace(network, avoid_bfloat16=True))(TOKENS)
    return np.abs(found - build()(torch.tensor(TOKENS)).detach().numpy()).max() > 1e-4


@pytest.mark.parametrize(
    ("flags", "int8"), [("avx2 fma", False), ("avx2 avx_vnni", True), ("avx2 avx512bw", True)]
)
def test_a_transformer_is_quantised_only_where_that_makes_it_faster(become, flags, int8):
    become(flags)
    assert runs_in_int8(TRANSFORMER, prepare=True) == int8


def test_a_node_takes_what_another_kind_of_cpu_prepared_and_says_so(become, caplog):
    become("avx2 avx_vnni")
    runs_in_int8(TRANSFORMER, prepare=True)
    become("avx2")
    assert runs_in_int8(TRANSFORMER, prepare=False)
    assert "prepared for another CPU" in caplog.text


@pytest.mark.skipif("avx2" not in cpu.cpu_flags(), reason="not an x86 with AVX2")
def test_the_sonar_network_gives_the_same_classes_with_avx2_alone():
    script = """
import numpy as np
from litter_perception.inference.runtime import InferenceSettings, Runtime
from litter_perception.sonar.model import SonarModel
network = SonarModel.open("debris").network()
(tile,), *_ = network.quantisation.samples()
int8, float32 = (
    Runtime(InferenceSettings(device="cpu", precision=one), prepare=True).load(network)(tile)[0]
    for one in ("auto", "float32")
)
assert np.abs(int8 - float32).sum(axis=1).mean() < 0.05
"""
    capped = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", script], check=True, env=capped)
