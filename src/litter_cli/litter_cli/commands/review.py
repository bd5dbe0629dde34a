"""`litter review`"""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli.pages import LOOPBACK, Host, Port


def command(
    result: Annotated[Path, typer.Argument(help="The folder of `replay`, `report` or `demo`.")],
    host: Host = LOOPBACK,
    port: Port = 8151,
) -> None:
    """Confirm, reject and relabel a dive's targets in a browser, and update its exports."""
    from litter_console.locking import sole_use
    from litter_console.review import review_app
    from litter_console.server import serve
    from litter_lab.survey.folder import SurveyFolder

    folder = SurveyFolder(result)
    with sole_use(result):
        serve(review_app(folder), host, port)
