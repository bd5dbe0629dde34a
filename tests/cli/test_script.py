"""`./litter` on machines that lack something. Each gets a PATH of its own, in an empty checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
TOOLS = "bash cc c++ cmake dirname find grep make readlink rm sha256sum sort xargs"


@pytest.fixture
def run_without(tmp_path):
    shutil.copy(REPOSITORY / "litter", tmp_path)
    shutil.copytree(REPOSITORY / "requirements", tmp_path / "requirements")
    tools = tmp_path / "bin"
    tools.mkdir()

    def run(missing="", machine="Linux x86_64", **environment):
        for tool in set(TOOLS.split()) - {missing}:
            (tools / tool).symlink_to(shutil.which(tool))
        (tools / "python3").symlink_to(sys.executable)
        (tools / "uname").write_text(f"#!/bin/sh\necho {machine}\n")
        (tools / "uname").chmod(0o755)
        environment["PATH"] = str(tools)
        result = subprocess.run(
            [tmp_path / "litter", "demo"], env=environment, capture_output=True, text=True
        )
        assert result.returncode == 1
        (line,) = result.stderr.splitlines()
        return line

    return run


@pytest.mark.parametrize(
    ("machine", "cure"),
    [
        ({"missing": "c++"}, "apt install build-essential"),
        ({"missing": "cmake"}, "apt install cmake"),
        ({"machine": "Linux aarch64"}, "source a ROS 2 installation"),
        ({"machine": "Darwin arm64"}, "pip install ."),
        ({"PYTHON": "/bin/false"}, "PYTHON=python3.12"),
    ],
)
def test_what_is_missing_is_said_in_one_line_with_the_cure(run_without, machine, cure):
    assert cure in run_without(**machine)


def test_environment_of_the_other_route_is_not_mixed_in(run_without, tmp_path):
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "pyvenv.cfg").write_text("include-system-site-packages = false\n")
    assert "use a clean shell" in run_without(ROS_DISTRO="jazzy")
