"""What `./litter install` asks pip for."""

import os
import runpy
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from command_line import litter

SCRIPT = Path(__file__).parents[2] / "requirements" / "dependencies.py"
VEHICLE = """
import importlib, pkgutil, sys
from importlib.machinery import PathFinder
absent, find = sys.argv.pop(1).split(), PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in absent else find(name, *rest)
import litter_ros
for module in pkgutil.iter_modules(litter_ros.__path__, "litter_ros."):
    if module.name.endswith(("_node", "recorder")):
        importlib.import_module(module.name)
from litter_cli.main import main
main()
"""


def with_their_needs(requirements):
    found, waiting = set(), list(requirements)
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        if name not in found and (not requirement.marker or requirement.marker.evaluate()):
            found.add(name)
            waiting += map(Requirement, metadata.requires(name) or ())
    return found


@pytest.fixture(scope="module")
def on_a_vehicle():
    """Runs `litter`, and imports the nodes, without the packages that only a desk gets."""
    pytest.importorskip("rclpy")
    declared = runpy.run_path(str(SCRIPT))["declared"]
    desk_only = with_their_needs(declared(False)) - with_their_needs(declared(True))
    assert "torch" in desk_only
    modules = [
        module
        for module, names in metadata.packages_distributions().items()
        if {canonicalize_name(name) for name in names} <= desk_only - {"setuptools"}
    ]

    def run(*words):
        command = [sys.executable, "-c", VEHICLE, " ".join(modules), *words]
        result = subprocess.run(command, capture_output=True, text=True)
        return result.stdout + result.stderr

    return run


def test_a_run_only_install_loads_the_default_models(on_a_vehicle):
    litter("models", "prepare", "device:=cpu")
    said = on_a_vehicle("doctor")
    assert "zero_shot loads on cpu" in said and "debris loads on cpu" in said, said


def test_a_run_only_install_says_where_to_prepare_models(on_a_vehicle, tmp_path, monkeypatch):
    monkeypatch.setenv("LITTER_CACHE", str(tmp_path))
    assert "on a full install" in on_a_vehicle("models", "prepare", "camera:=none")


@pytest.mark.parametrize("version", ["2.6.0a0+ecf3bae40a.nv25.1", "2.4.0a0+3bcc3cddb5.nv24.7"])
def test_a_vendors_torch_is_kept_and_transformers_must_accept_it(tmp_path, version):
    (tmp_path / f"torch-{version}.dist-info").mkdir()
    (tmp_path / f"torch-{version}.dist-info" / "METADATA").write_text(
        f"Name: torch\nVersion: {version}\n"
    )
    lines = subprocess.check_output(
        [sys.executable, SCRIPT, "--keep-system"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        text=True,
    ).splitlines()
    assert f"torch=={version}" in lines
    assert any(line.startswith("transformers[torch]") for line in lines)
