"""`litter run`"""

import time
from contextlib import suppress

from litter_cli.live import LITTER, require_ros
from litter_cli.options import Assignments


def command(assignments: Assignments = None) -> None:
    """Run the live nodes until Ctrl-C, as `ros2 launch litter_bringup auv.launch.py` does."""
    require_ros()
    from litter_perception.configuration import load_configuration
    from litter_ros.graph import describe_companions, describe_graph
    from litter_ros.signals import interrupt_once
    from litter_ros.supervisor import Supervisor

    configuration = load_configuration(assignments)
    nodes = describe_graph(configuration)
    companions = describe_companions(configuration, assignments or [], LITTER)
    interrupt_once()
    with suppress(KeyboardInterrupt), Supervisor(nodes, companions) as supervisor:
        while True:
            supervisor.tend()
            time.sleep(0.1)
