"""Prints pyproject.toml's dependencies for pip."""

import argparse
import importlib
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

DESK_ONLY = {
    # They build, convert and train networks.
    *("nncf", "open-clip-torch", "segment-anything", "segmentation-models-pytorch", "timm"),
    *("torch", "torchvision", "transformers"),
    # They simulate, score and plot.
    *("embreex", "matplotlib", "pycocotools"),
    # Only a user's own ONNX detector needs it.
    "onnxruntime",
}
"""What a vehicle that runs prepared models on its CPU does without."""
SYSTEM_MODULES = {"numpy": "numpy", "opencv-python-headless": "cv2"}
"""ROS's messages and cv_bridge are built against the system's."""
VENDOR_BUILDS = ("torch", "torchvision")
"""A vendor's are the only ones that run on its GPU."""


def declared(run_only: bool) -> list[Requirement]:
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    requirements = map(Requirement, project["dependencies"])
    return [one for one in requirements if not (run_only and one.name in DESK_ONLY)]


def installed_version(name: str) -> Version | None:
    try:
        if name in SYSTEM_MODULES:
            return Version(importlib.import_module(SYSTEM_MODULES[name]).__version__)
        return Version(metadata.version(name)) if name in VENDOR_BUILDS else None
    except ImportError:
        return None


def keeping_system(requirements: list[Requirement]) -> Iterator[str]:
    for requirement in requirements:
        name, version = requirement.name, installed_version(requirement.name)
        if name == "transformers" and installed_version("torch"):
            # Each release disables a torch that is too old for it, and only this extra says which.
            yield f"transformers[torch]{requirement.specifier}"
        elif version is None:
            yield str(requirement)
        # Vendors number their builds as alphas of a release, such as 2.4.0a0.
        elif not requirement.specifier.contains(version.base_version):
            # A newer NumPy of the same major version still loads the system's extensions.
            yield f"{requirement},<{version.major + 1}" if name == "numpy" else str(requirement)
        elif name == "opencv-python-headless":
            yield f"# OpenCV {version} is the system's"
        else:
            yield f"{name}=={version}"
    yield "setuptools>=77,<80  # torch and colcon agree only on these"
    yield "packaging>=24.2  # which those need"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep-system", action="store_true", help="keep what the system has")
    parser.add_argument("--run-only", action="store_true", help="leave out what only a desk needs")
    arguments = parser.parse_args()
    wanted = declared(arguments.run_only)
    print(*(keeping_system(wanted) if arguments.keep_system else wanted), sep="\n")
