"""Which of a bag's topics feeds each input of the pipeline."""

from litter_lab.recordings.bags import BagReader
from litter_lab.recordings.topics import (
    IMAGE_TYPES,
    PING_TYPES,
    find_named,
    only_topic,
    require_named,
    topics_of_type,
)
from litter_perception.configuration import Configuration, info_topic_beside
from litter_perception.errors import InputError
from litter_perception.node_settings import OFF, SonarNodeSettings
from litter_perception.settings import Settings
from litter_perception.wiring import INPUTS

SENSORS = ("camera", "sonar")
DEFAULT_SONAR = SonarNodeSettings.parse({})
INFO_TYPES = (INPUTS["camera_info"],)
RANGE_TYPES = (INPUTS["altitude"],)
TF_TYPES = (INPUTS["tf"], "tf/msg/tfMessage")


def choose_topics(
    bag: BagReader, configuration: Configuration, *, as_live: bool = False
) -> dict[str, str]:
    """The topic of each input that the bag has.

    A topic with another name than its default must exist. The default is taken if it is there,
    and else the only topic of the right type. `as_live` goes by names alone, as the nodes did.
    """

    def choose(
        role: str, settings: Settings, field: str, types: tuple[str, ...], candidates: list[str]
    ) -> str | None:
        name = getattr(settings, field)
        if name == OFF:
            return None
        if as_live:
            return find_named(bag, name, types)
        if name != type(settings).model_fields[field].default:
            return require_named(bag, name, types)
        if default := find_named(bag, name, types):
            return default
        return only_topic(bag, candidates, role, f"{role}:=TOPIC") if candidates else None

    sonar_settings, fusion = configuration.sonar_segmenter, configuration.fusion
    images, pings = topics_of_type(bag, IMAGE_TYPES), topics_of_type(bag, PING_TYPES)
    named_camera = find_named(bag, configuration.camera_segmenter.topic, IMAGE_TYPES)
    if not pings and sonar_settings.profile != DEFAULT_SONAR.profile:
        pings = [topic for topic in images if topic != named_camera]
    sonar = choose("sonar", sonar_settings, "topic", PING_TYPES + IMAGE_TYPES, pings)
    unused_sonar = find_named(bag, DEFAULT_SONAR.topic, IMAGE_TYPES)
    cameras = [topic for topic in images if topic not in (sonar, unused_sonar)]
    camera = choose("camera", configuration.camera_segmenter, "topic", IMAGE_TYPES, cameras)
    if not (camera or sonar):
        raise InputError(
            f"{bag.path} has no camera or sonar; expected a topic of Image, CompressedImage "
            "or ProjectedSonarImage that is not turned off"
        )
    ranges = topics_of_type(bag, RANGE_TYPES)
    if as_live:
        camera_info = find_named(bag, fusion.camera_info_topic, INFO_TYPES)
    else:
        camera_info = camera and _camera_info(bag, camera, images, configuration)
    topics = {
        "camera": camera,
        "sonar": sonar,
        "camera_info": camera_info,
        "altitude": choose("altitude", fusion, "altitude_topic", RANGE_TYPES, ranges),
        "tf": find_named(bag, "/tf", TF_TYPES),
        "tf_static": find_named(bag, "/tf_static", TF_TYPES),
    }
    return {role: topic for role, topic in topics.items() if topic}


def _camera_info(
    bag: BagReader, camera: str, images: list[str], configuration: Configuration
) -> str | None:
    """A camera may have none, but another camera's calibration must never stand in."""
    name = configuration.fusion.camera_info_topic
    if name == OFF:
        return None
    named_image = configuration.camera_segmenter.topic
    if name != info_topic_beside(named_image):
        return require_named(bag, name, INFO_TYPES)
    if beside := find_named(bag, info_topic_beside(camera), INFO_TYPES):
        return beside
    taken = {info_topic_beside(image) for image in images}
    free = [topic for topic in topics_of_type(bag, INFO_TYPES) if topic not in taken]
    return only_topic(bag, free, "camera_info", "camera_info:=TOPIC") if free else None
