"""The graph as actions of `ros2 launch`. It imports only what a ROS installation has."""

import json
import subprocess
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python import get_package_prefix
from launch.action import Action
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    LogInfo,
    OpaqueFunction,
    TimerAction,
)
from launch.events.process import ProcessExited
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.logging import get_logger
from launch_ros.actions import Node

from litter_ros.respawn import RESPAWN_DELAY_S, is_restarted
from litter_ros.shared_memory import free_abandoned_segments

Actions = list[Action]


def launch_graph(
    launch_file: str,
    litter: str,
    *,
    own_arguments: tuple[DeclareLaunchArgument, ...] = (),
    defaults: dict[str, str] | None = None,
    once_active: Callable[[Mapping[str, str], list[str]], Actions] | None = None,
) -> LaunchDescription:
    """`once_active` takes the arguments and input topics, and gives what to start then.

    `litter` is the program that `record:=` and `console:=` run, from the caller's dependencies.
    """
    defaults = defaults or {}
    arguments = _describe("--arguments")
    # A launch file that includes this one has arguments of its own, which are no misspellings.
    strict = any(Path(word).name == Path(launch_file).name for word in sys.argv)
    own = {argument.name for argument in own_arguments}

    def start(context: LaunchContext) -> Actions:
        values = dict(context.launch_configurations)
        typed = {word.partition(":=")[0] for word in context.argv} - own if strict else set()
        given = {
            name: value
            for name, value in values.items()
            if name in arguments or name in typed or _is_node_setting(name)
        }
        assignments = (f"{name}:={value}" for name, value in (defaults | given).items())
        graph = _describe(litter, *assignments)
        actions = [_node(node) for node in graph["nodes"]]
        for name, command in graph["companions"].items():
            actions.append(_respawning(name, partial(ExecuteProcess, cmd=command), is_node=False))
        if once_active:
            then = once_active(values, graph["inputs"])
            actions.append(_wait_until_active(graph["nodes"], then))
        return actions

    # Declared after `start` and in a scope of their own, these only serve `--show-args`. Set any
    # earlier, a default would look chosen and would override the parameter file.
    shown = GroupAction(
        [
            DeclareLaunchArgument(name, default_value=defaults.get(name, default), description=text)
            for name, (default, text) in arguments.items()
        ]
    )
    return LaunchDescription([*own_arguments, OpaqueFunction(function=start), shown])


def on_success(actions: Actions) -> Callable[[ProcessExited, LaunchContext], Actions]:
    """An `on_exit` handler."""
    return lambda event, context: [] if event.returncode or context.is_shutdown else actions


def _is_node_setting(name: str) -> bool:
    return name.startswith(("enhancer.", "camera_segmenter.", "sonar_segmenter.", "fusion."))


def _describe(*arguments: str) -> Any:
    program = Path(get_package_prefix("litter_ros"), "lib", "litter_ros", "describe")
    result = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(result.stderr.strip())
    for warning in result.stderr.splitlines():
        get_logger("litter").warning(warning)
    return json.loads(result.stdout)


def _respawning(name: str, start: Callable[..., Action], *, is_node: bool) -> Action:
    """launch's own `respawn` would also restart, for ever, a node that lacks its model."""

    def on_exit(event: ProcessExited, context: LaunchContext) -> Actions:
        free_abandoned_segments()
        if context.is_shutdown:
            return []
        if not is_restarted(event.returncode, is_node=is_node):
            return [LogInfo(msg=f"{name} has ended and is not started again; see above.")]
        again = _respawning(name, start, is_node=is_node)
        return [TimerAction(period=RESPAWN_DELAY_S, actions=[again])]

    return start(name=name, output="screen", on_exit=on_exit)


def _node(node: dict[str, Any]) -> Action:
    start = partial(
        Node,
        package="litter_ros",
        executable=node["name"],
        namespace=node["namespace"],
        parameters=[node["parameters"]],
        additional_env=node["environment"],
    )
    return _respawning(node["name"], start, is_node=True)


def _wait_until_active(nodes: list[dict[str, Any]], then: Actions) -> Node:
    return Node(
        package="litter_ros",
        executable="wait_until_active",
        arguments=[node["full_name"] for node in nodes],
        output="screen",
        on_exit=on_success(then),
    )
