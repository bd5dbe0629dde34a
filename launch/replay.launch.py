"""The nodes on a bag, in its own time. Playback starts once they are active."""

from collections.abc import Mapping
from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, Shutdown, TimerAction

from litter_ros.launching import Actions, launch_graph

DISCOVERY_S = 3.0
LAST_RESULTS_S = 3.0


def play(arguments: Mapping[str, str], inputs: list[str]) -> Actions:
    """A bag of `record:=` also holds that run's results, which must not reach the nodes."""
    bag = Path(arguments["bag"])
    bag = bag / "bag" if (bag / "bag").is_dir() else bag
    player = {
        "ros2": ["ros2", "bag", "play", str(bag), "--topics", *inputs, "--delay", str(DISCOVERY_S)],
        "litter": ["litter", "play", str(bag)],
    }[arguments["player"]]
    return [
        ExecuteProcess(
            cmd=[*player, "--rate", arguments["rate"], "--clock"],
            output="screen",
            on_exit=[TimerAction(period=LAST_RESULTS_S, actions=[Shutdown(reason="bag ended")])],
        )
    ]


def generate_launch_description() -> LaunchDescription:
    own_arguments = (
        DeclareLaunchArgument("bag", description="The bag to play."),
        DeclareLaunchArgument("rate", default_value="1.0", description="1 is as recorded."),
        DeclareLaunchArgument(
            "player",
            default_value="ros2",
            choices=["ros2", "litter"],
            description="`ros2 bag play`, or `litter play`, which also reads ROS 1 bags.",
        ),
    )
    return launch_graph(
        __file__,
        "litter",
        own_arguments=own_arguments,
        defaults={"use_sim_time": "true", "fusion.state_file": "none"},
        once_active=play,
    )
