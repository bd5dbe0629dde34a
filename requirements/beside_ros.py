"""Prints pyproject.toml's dependencies for pip, so that it keeps what the system has.

ROS's messages and cv_bridge are built against the system's NumPy and OpenCV, and a vendor's torch
is the only one that runs on its GPU.
"""

import importlib
from pathlib import Path

import tomli
from packaging.requirements import Requirement
from packaging.version import Version

MODULES = {
    "numpy": "numpy",
    "opencv-python-headless": "cv2",
    "torch": "torch",
    "torchvision": "torchvision",
}


def system_version(distribution: str) -> Version | None:
    try:
        return Version(importlib.import_module(MODULES[distribution]).__version__)
    except (KeyError, ImportError):
        return None


def keeping_system(requirement: Requirement) -> str:
    version = system_version(requirement.name)
    if version is None:
        return str(requirement)
    if not requirement.specifier.contains(version, prereleases=True):
        # A newer NumPy of the same major version still loads the system's extensions.
        cap = f",<{version.major + 1}" if requirement.name == "numpy" else ""
        return f"{requirement}{cap}"
    if requirement.name == "opencv-python-headless":
        return f"# OpenCV {version} is the system's"
    return f"{requirement.name}=={version.base_version}.*"


project = tomli.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for line in project["dependencies"]:
    print(keeping_system(Requirement(line)))
print("setuptools>=77,<80  # torch and colcon agree only on these")
print("packaging>=24.2  # which those need")
