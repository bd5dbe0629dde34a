"""Arguments that several commands share."""

import json
import os
import signal
import sys
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from litter_perception.errors import SettingsError

INTERRUPTED_STATUS = 130

Out = Annotated[Path, typer.Option(help="The folder to write.", metavar="DIR")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results in DIR.")]
Assignments = Annotated[
    list[str] | None,
    typer.Argument(
        help="The launch file's arguments, or `node.setting:=value`.", metavar="[NAME:=VALUE]..."
    ),
]


class SensorChoice(str, Enum):
    CAMERA = "camera"
    SONAR = "sonar"


Model = Annotated[
    str | None, typer.Option(help="A model's name or folder, as for the launch file.")
]
Prompts = Annotated[
    list[str] | None,
    typer.Option("--prompt", help="What the camera looks for; give one or several."),
]
Topic = Annotated[str | None, typer.Option(help="The sensor's topic, if a bag has several.")]


def exit_when_terminated() -> None:
    """Makes `kill` and a closed terminal unwind as Ctrl-C does, so that drafts are removed."""
    for one in (signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a hang-up stays ignored.
        if signal.getsignal(one) == signal.SIG_DFL:
            signal.signal(one, lambda number, _: sys.exit(128 + number))


def files_read(assignments: list[str] | None, *paths: Path | None) -> list[Path]:
    """A command's inputs: these paths, and any model or settings file that an argument names."""
    values = (assignment.partition(":=")[2] for assignment in assignments or ())
    return [*filter(None, paths), *(Path(value) for value in values if os.path.lexists(value))]


def recorded_settings(recording: Path) -> list[str]:
    """The launch argument that restores the settings of a `record:=DIR` folder, if it is one."""
    return [f"params_file:={path}" for path in recording.glob("params.yaml")]


def stage_assignments(
    stage: str,
    words: list[str] | None,
    model: str | None,
    prompts: list[str] | None,
    topic: str | None,
) -> list[str]:
    """The options as launch arguments. In `--prompt tire rope`, `rope` arrives among `words`."""
    assignments = [word for word in words or () if ":=" in word or not prompts]
    if prompts:
        if stage != "camera":
            raise SettingsError(f"--prompt is for the camera; the {stage} takes none")
        texts = [*prompts, *(word for word in words or () if ":=" not in word)]
        assignments.append(f"camera_segmenter.prompts:={json.dumps(texts, ensure_ascii=False)}")
    if stage == "enhancer":
        chosen = {"enhancer": model, "camera": topic}
    else:
        chosen = {f"{stage}_model": model, stage: topic}
    return assignments + [f"{name}:={value}" for name, value in chosen.items() if value]
