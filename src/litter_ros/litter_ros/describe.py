"""Prints the graph as JSON, for the launch files.

`ros2 launch` runs in the system's Python, which lacks litter's libraries. This program is built
with the Python that has them.
"""

import json
import sys
from dataclasses import asdict

from litter_perception.configuration import launch_arguments, load_configuration
from litter_perception.errors import LitterError
from litter_ros.graph import check_can_start, describe_companions, describe_graph
from litter_ros.inputs import possible_names
from litter_ros.recorder import input_topics


def main() -> None:
    """Takes the `litter` program and `name:=value` arguments, or `--arguments` to list them."""
    litter, *assignments = sys.argv[1:]
    if litter == "--arguments":
        print(json.dumps(_arguments()))
        return
    try:
        configuration = load_configuration(assignments)
        nodes = describe_graph(configuration)
        check_can_start(nodes)
        graph = {
            "nodes": [asdict(node) for node in nodes],
            "companions": describe_companions(configuration, assignments, [litter]),
            "inputs": [
                name
                for topic, typenames in input_topics(configuration).items()
                for name in possible_names(topic, typenames)
            ],
        }
    except LitterError as error:
        sys.exit(str(error))
    print(json.dumps(graph))


def _arguments() -> dict[str, tuple[str, str | None]]:
    """The default and the description of each."""
    return {
        name: (json.dumps(field.default).strip('"'), field.description)
        for name, field in launch_arguments().items()
    }
