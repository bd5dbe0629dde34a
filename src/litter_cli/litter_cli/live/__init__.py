"""What the commands that talk to a live graph need of both `litter_ros` and `litter_lab`."""

import sys
from importlib.util import find_spec

from litter_perception.errors import LitterError

LITTER = (sys.executable, "-m", "litter_cli")


def require_ros() -> None:
    if not all(map(find_spec, ("rclpy", "litter_msgs"))):
        raise LitterError(
            "this command needs ROS 2 and litter's built messages; run it as `./litter …` in a "
            "checkout, or source the workspace's install/setup.bash"
        )
