"""`litter play`"""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from litter_cli.live import require_ros
from litter_perception.errors import InputError

logger = logging.getLogger(__name__)

FRAME_IDS = {"camera": "camera_optical", "sonar": "sonar"}


def command(
    recording: Annotated[Path, typer.Argument(help="A bag, video, image, folder or .aris file.")],
    sensor: Annotated[
        Literal["camera", "sonar"] | None,
        typer.Option(help="Whose pictures a video or images are. The camera's, unless given."),
    ] = None,
    topic: Annotated[str | None, typer.Option(help="In place of the sensor's default.")] = None,
    frame_id: Annotated[str | None, typer.Option(help="In place of the sensor's default.")] = None,
    rate: Annotated[float, typer.Option(min=0.001, help="1 is the recording's own pace.")] = 1.0,
    fps: Annotated[float, typer.Option(min=0.001, help="The pace of a folder of images.")] = 10.0,
    loop: Annotated[bool, typer.Option("--loop", help="Start again at the end.")] = False,
    clock: Annotated[
        bool, typer.Option("--clock", help="Publish a bag's time, for use_sim_time:=true.")
    ] = False,
    wait_s: Annotated[float, typer.Option(min=0, help="How long to wait for subscribers.")] = 30.0,
) -> None:
    """Publish a recording. A bag keeps its topics and stamps; the rest is stamped as it is sent."""
    require_ros()
    from litter_cli.live.cues import bag_programme, file_programme
    from litter_lab.progress import progress
    from litter_lab.recordings.bags import is_bag
    from litter_perception.configuration import load_configuration
    from litter_ros.player import Player
    from litter_ros.session import session

    if is_bag(recording):
        if sensor or topic or frame_id:
            raise InputError("a bag plays as recorded; name its topics to the nodes with camera:=")
        programme = bag_programme(recording)
    elif clock:
        raise InputError(f"--clock is for a bag; {recording} is stamped with the present time")
    else:
        sensor = sensor or ("sonar" if recording.suffix.lower() == ".aris" else "camera")
        configuration = load_configuration([f"{sensor}:={topic}"] if topic else [])
        topic = getattr(configuration, f"{sensor}_segmenter").topic
        programme = file_programme(recording, sensor, topic, frame_id or FRAME_IDS[sensor], fps)

    with suppress(KeyboardInterrupt), session("play") as node:
        player = Player(node, programme.typenames, clock=clock)
        logger.info("Playing %s on %s.", recording, ", ".join(programme.typenames))
        if not player.wait_for_subscribers(wait_s):
            logger.warning("Nobody subscribes; is `litter run` up, in the same ROS_DOMAIN_ID?")
        while True:
            for _ in progress(
                player.play(programme.cues(), rate), "Playing", None, unit=" messages"
            ):
                pass
            if not loop:
                break
        player.flush()
