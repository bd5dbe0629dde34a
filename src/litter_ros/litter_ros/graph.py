"""Which nodes run, with what parameters and environment. Both launchers start exactly this."""

import json
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from litter_perception.configuration import Configuration
from litter_perception.errors import SettingsError
from litter_perception.node_settings import NodeSettings
from litter_perception.settings import OFF
from litter_ros.environment import (
    config_file,
    dds_environment,
    require_log_folder,
    require_writable,
)
from litter_ros.parameters import ParameterValue, changed_parameters
from litter_ros.twins import claim_name

TUNING = {
    # Only the networks get several threads; idle pools of these libraries would spin.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    # Reuse each frame's memory. Fresh pages for every frame triple the cost of receiving it.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}


@dataclass(frozen=True)
class NodeSpec:
    name: str
    """The node's name, and its executable's in `litter_ros`."""
    namespace: str
    full_name: str
    parameters: dict[str, ParameterValue]
    environment: dict[str, str]
    """To be added to the launcher's own."""


def describe_graph(configuration: Configuration, cores: int | None = None) -> list[NodeSpec]:
    camera, sonar = configuration.camera_segmenter, configuration.sonar_segmenter
    enhancer = configuration.enhancer
    if camera.topic == sonar.topic == OFF:
        raise SettingsError("camera and sonar are both none; at least one sensor is needed")
    nodes: dict[str, NodeSettings] = {}
    if OFF not in (enhancer.topic, enhancer.model):
        nodes["enhancer"] = enhancer
    if camera.topic != OFF:
        nodes["camera_segmenter"] = camera
    if sonar.topic != OFF:
        nodes["sonar_segmenter"] = sonar

    threads = share_cores(cores or len(os.sched_getaffinity(0)), camera=camera.topic != OFF)
    environment = {name: value for name, value in TUNING.items() if name not in os.environ}
    environment |= dds_environment(os.environ)
    # Fusion reports a sensor that has no segmenter as off, and not as silent.
    off = tuple(name for name, one in (("camera", camera), ("sonar", sonar)) if one.topic == OFF)
    nodes["fusion"] = configuration.fusion.model_copy(update={"sensors_off": off})
    specs = []
    for name, settings in nodes.items():
        parameters: dict[str, ParameterValue] = (
            {"threads": threads[name]} if name in threads else {}
        )
        parameters |= changed_parameters(settings)
        parameters["use_sim_time"] = configuration.launch.use_sim_time
        full_name = configuration.resolve(name)
        specs.append(NodeSpec(name, configuration.namespace, full_name, parameters, environment))
    return specs


def check_can_start(nodes: Sequence[NodeSpec]) -> None:
    """Gives one error, where each node would give its own, and before any has published."""
    require_log_folder()
    for node in reversed(nodes):
        claim_name(node.full_name).close()


def describe_companions(
    configuration: Configuration, assignments: Sequence[str], litter: Sequence[str]
) -> dict[str, list[str]]:
    """The commands, by name, that run beside the nodes. `litter` starts the `litter` command."""
    launch = configuration.launch
    commands = {"heartbeat_monitor": node_command("heartbeat_monitor", configuration.namespace, {})}
    if launch.record != OFF:
        folder = Path(launch.record).expanduser()
        if folder.is_file() or any(folder.glob("*")):
            raise SettingsError(f"{folder} exists already; give record:= a new folder")
        require_writable(folder, "give record:= a folder that can")
        commands["record"] = [*litter, "record", *assignments, "--out", str(folder), "--append"]
    if launch.console:
        commands["console"] = [*litter, "console", *assignments]
    if launch.rviz:
        if not shutil.which("rviz2"):
            raise SettingsError("rviz2 is not installed; install it, or pass rviz:=false")
        commands["rviz"] = ["rviz2", "-d", str(config_file("litter.rviz"))]
        commands["rviz"] += ["-f", configuration.fusion.target_frame]
        commands["rviz"] += _ros_arguments(
            configuration.namespace, {"use_sim_time": launch.use_sim_time}
        )
    return commands


def node_command(name: str, namespace: str, parameters: Mapping[str, ParameterValue]) -> list[str]:
    """What `ros2 run litter_ros NAME` would start."""
    program = [sys.executable, "-m", "litter_ros.programs", name]
    return program + _ros_arguments(namespace, parameters)


def _ros_arguments(namespace: str, parameters: Mapping[str, ParameterValue]) -> list[str]:
    arguments = ["--ros-args", "-r", f"__ns:={namespace}"]
    for name, value in parameters.items():
        # JSON is YAML in which a text such as "5" or "off" stays a text.
        arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return arguments


def share_cores(cores: int, *, camera: bool) -> dict[str, int]:
    """Inference threads for each node whose `threads` the user left at 0.

    Sonar has a small share at full priority. The camera's keyframes may use every core of a small
    computer, since its niceness makes it yield them at once; a larger one keeps the sonar's free.
    """
    sonar = min(4, max(1, cores // (4 if camera else 2)))
    return {
        "enhancer": 1,
        "camera_segmenter": cores if cores <= 4 else cores - sonar,
        "sonar_segmenter": sonar,
    }
