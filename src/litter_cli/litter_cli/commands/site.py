"""`litter site`"""

from datetime import datetime, timezone
from pathlib import Path
from typing import Annotated

import typer

from litter_perception.errors import InputError


def command(
    file: Annotated[Path, typer.Argument(help="The camera segmenter's site_file.")],
    forget: Annotated[
        list[int] | None, typer.Option(help="Take this example out.", metavar="NUMBER")
    ] = None,
    pictures: Annotated[
        Path | None, typer.Option(help="A new folder for a picture of each.", metavar="DIR")
    ] = None,
) -> None:
    """List what a pilot's decisions have taught the camera, or take some of it back."""
    from litter_perception.camera.site_examples import read_site_file, write_site_file

    examples = dict(enumerate(read_site_file(file), start=1))
    if unknown := set(forget or ()) - examples.keys():
        raise InputError(f"{file} has {len(examples)} examples, so there is no {min(unknown)}")
    if pictures:
        pictures.mkdir(parents=True)
    kept = [one for number, one in examples.items() if number not in (forget or ())]
    if forget:
        write_site_file(file, kept)
    for number, one in enumerate(kept, start=1):
        seen = datetime.fromtimestamp(one.stamp_ns / 1e9, timezone.utc)
        verdict = "confirmed" if one.is_litter else "rejected"
        print(f"{number:>4}  {seen:%Y-%m-%d %H:%M:%S}Z  {verdict:<9}  {one.label!r}")
        if pictures:
            (pictures / f"{number}.jpg").write_bytes(one.picture_jpeg)
    print(f"{len(kept)} in all.")
