"""The nodes, on a vehicle's camera and sonar. `--show-args` lists the arguments."""

from launch import LaunchDescription

from litter_ros.launching import launch_graph


def generate_launch_description() -> LaunchDescription:
    return launch_graph(__file__, "litter")
