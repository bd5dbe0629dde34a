"""The options of the commands that serve a page."""

from typing import Annotated

import typer

LOOPBACK = "127.0.0.1"

Host = Annotated[
    str, typer.Option(help="The page's address. Any but loopback needs the token that is printed.")
]
Port = Annotated[int, typer.Option(help="The page's port; 0 is any.", min=0, max=65535)]
