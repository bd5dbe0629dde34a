"""The nodes on a simulated dive, over and over, with RViz."""

import atexit
import shutil
import tempfile
from collections.abc import Mapping

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess

from litter_ros.launching import Actions, launch_graph, on_success


def simulate_and_play(arguments: Mapping[str, str], _inputs: list[str]) -> Actions:
    folder = tempfile.mkdtemp(prefix="litter-dive-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    dive = ["--seed", arguments["seed"], "--duration-s", arguments["duration_s"]]
    play = ExecuteProcess(
        cmd=["litter", "play", f"{folder}/bag", "--clock", "--loop"], output="screen"
    )
    return [
        ExecuteProcess(
            cmd=["litter", "simulate", *dive, "--out", folder],
            output="screen",
            on_exit=on_success([play]),
        )
    ]


def generate_launch_description() -> LaunchDescription:
    own_arguments = (
        DeclareLaunchArgument("seed", default_value="0", description="Chooses the dive."),
        DeclareLaunchArgument("duration_s", default_value="20", description="Its length."),
    )
    return launch_graph(
        __file__,
        "litter",
        own_arguments=own_arguments,
        defaults={"use_sim_time": "true", "rviz": "true", "fusion.state_file": "none"},
        once_active=simulate_and_play,
    )
