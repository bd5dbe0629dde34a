"""`litter console`, which `console:=true` starts."""

from contextlib import suppress

from litter_cli.live import require_ros
from litter_cli.options import Assignments


def command(assignments: Assignments = None) -> None:
    """Serve the pilot's page for nodes that are running, until Ctrl-C."""
    require_ros()
    from litter_console.live.app import live_app
    from litter_console.server import serve
    from litter_perception.configuration import load_configuration
    from litter_ros.session import session, spinning

    configuration = load_configuration(assignments)
    launch = configuration.launch
    with suppress(KeyboardInterrupt), session("console") as node:
        app = live_app(node, configuration)
        with spinning(node):
            serve(app, launch.console_host, launch.console_port)
