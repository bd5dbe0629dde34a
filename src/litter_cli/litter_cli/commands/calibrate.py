"""`litter calibrate`"""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli.options import Assignments
from litter_perception.errors import InputError
from litter_perception.files import staged

LONGEST_S = 180.0


def command(
    bag: Annotated[Path, typer.Argument(help="A dive past litter, with both sensors and /tf.")],
    assignments: Assignments = None,
    out: Annotated[Path, typer.Option(help="The YAML file to write.")] = Path("calibration.yaml"),
    start: Annotated[float, typer.Option(min=0, help="Seconds into the bag to begin at.")] = 0.0,
    duration: Annotated[
        float, typer.Option(min=1, max=600, help="The most seconds to use.")
    ] = LONGEST_S,
) -> None:
    """Estimate how the camera and the sonar are turned and delayed, from objects that both see."""
    from litter_lab.calibration.run import as_params_file, observe_bag
    from litter_lab.calibration.solve import calibrate
    from litter_lab.recordings.bags import BagReader
    from litter_lab.replay.feed import Excerpt
    from litter_perception.configuration import load_configuration

    if out.exists():
        raise InputError(f"{out} exists already; choose another --out")
    configuration = load_configuration(assignments)
    with BagReader(bag) as reader:
        observed = observe_bag(reader, configuration, Excerpt(start, start + duration))
    text = as_params_file(observed, calibrate(observed), configuration.fusion)
    with staged(out) as draft:
        draft.write_text(text)
    print(f"{text}\nUse it with params_file:={out}, or copy its settings into your own file.")
