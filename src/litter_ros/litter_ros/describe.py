"""Prints the graph as JSON, for the launch files.

`ros2 launch` runs in the system's Python, which lacks litter's libraries. This program is built
with the Python that has them.
"""

import json
import sys
from dataclasses import asdict

from litter_perception.configuration import launch_arguments, load_configuration
from litter_perception.errors import LitterError
from litter_ros.graph import describe_companions, describe_graph
from litter_ros.recorder import input_topics


def main() -> None:
    """Takes `name:=value` arguments, or `--arguments` to list them."""
    assignments = sys.argv[1:]
    if assignments == ["--arguments"]:
        print(json.dumps(_arguments()))
        return
    try:
        configuration = load_configuration(assignments)
        graph = {
            "nodes": [asdict(node) for node in describe_graph(configuration)],
            "companions": describe_companions(configuration, assignments),
            "inputs": list(input_topics(configuration)),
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
