"""Checks this machine: the libraries, ROS, the device and the models."""

import platform
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec

from litter_lab.doctor.finding import Finding
from litter_lab.models import STAGES
from litter_perception.configuration import Configuration
from litter_perception.errors import LitterError
from litter_perception.settings import OFF

LIBRARIES = ("numpy", "torch", "openvino")
ROS_PACKAGES = ("rclpy", "litter_msgs", "vision_msgs", "tf2_msgs", "marine_acoustic_msgs")


def check_installation(configuration: Configuration) -> Iterator[Finding]:
    versions = [
        f"{name} {found.version}"
        for name in LIBRARIES
        for found in list(metadata.distributions(name=name))[:1]
    ]
    machine = f"Python {platform.python_version()} on {platform.machine()}"
    yield Finding("ok", "install", ", ".join([machine, *versions]))
    if missing := [name for name in ROS_PACKAGES if not find_spec(name)]:
        yield Finding(
            "warning",
            "ROS",
            f"{', '.join(missing)} not found, so only offline commands work; use `./litter …`, "
            "or source the workspace's install/setup.bash",
        )
    else:
        yield Finding("ok", "ROS", "rclpy and all message packages are here")
    for name, stage in STAGES.items():
        settings = getattr(configuration, name)
        if settings.topic != OFF:
            try:
                yield Finding("ok", name, f"{settings.model} loads on {stage(settings).device}")
            except LitterError as error:
                yield Finding("error", name, str(error))
