"""`litter simulate`"""

from typing import Annotated, Any

import typer

from litter_cli.options import Out, Overwrite
from litter_lab.results import results_folder
from litter_lab.simulator.settings import DiveSettings

_DEFAULT = DiveSettings()


def _option(setting: str) -> Any:
    return typer.Option(help=DiveSettings.model_fields[setting].description)


def command(
    context: typer.Context,
    out: Out,
    seed: Annotated[int, _option("seed")] = _DEFAULT.seed,
    world: Annotated[str, _option("world")] = _DEFAULT.world,
    duration_s: Annotated[float, _option("duration_s")] = _DEFAULT.duration_s,
    approach: Annotated[str, _option("approach")] = _DEFAULT.approach,
    litter: Annotated[bool, _option("litter")] = _DEFAULT.litter,
    turbidity: Annotated[float, _option("turbidity")] = _DEFAULT.turbidity,
    camera_hz: Annotated[float, _option("camera_hz")] = _DEFAULT.camera_hz,
    sonar_hz: Annotated[float, _option("sonar_hz")] = _DEFAULT.sonar_hz,
    width: Annotated[int, _option("width")] = _DEFAULT.width,
    height: Annotated[int, _option("height")] = _DEFAULT.height,
    sonar_fan_deg: Annotated[float, _option("sonar_fan_deg")] = _DEFAULT.sonar_fan_deg,
    sonar_beams: Annotated[int, _option("sonar_beams")] = _DEFAULT.sonar_beams,
    drift: Annotated[float | None, _option("drift")] = _DEFAULT.drift,
    mount_error_deg: Annotated[
        tuple[float, float, float], _option("mount_error_deg")
    ] = _DEFAULT.mount_error_deg,
    sonar_delay_s: Annotated[float, _option("sonar_delay_s")] = _DEFAULT.sonar_delay_s,
    overwrite: Overwrite = False,
) -> None:
    """Render a dive for camera and sonar as DIR/bag, and list its litter in DIR/truth.csv."""
    from litter_lab.recordings.bags import BAG_FOLDER, TRUTH_FILE
    from litter_lab.simulator.recording import record_dive

    values = {name: context.params[name] for name in DiveSettings.model_fields}
    settings = DiveSettings.parse(values, "simulate")
    with results_folder(out, overwrite=overwrite) as folder:
        pieces = record_dive(settings, folder)
    typer.echo(f"Wrote {out / BAG_FOLDER} and {out / TRUTH_FILE}; litter in view: {len(pieces)}.")
