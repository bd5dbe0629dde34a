"""Finding a sensor's topic in a bag by its type."""

from collections.abc import Collection

from litter_lab.recordings.bags import BagReader
from litter_perception.errors import InputError
from litter_perception.messages.images import COMPRESSED_TYPE, IMAGE_TYPE
from litter_perception.messages.pings import PING_TYPE

IMAGE_TYPES = (IMAGE_TYPE, COMPRESSED_TYPE)
PING_TYPES = (PING_TYPE,)
# What litter publishes is never a sensor, in whichever namespace it was recorded.
OUTPUT_ENDINGS = (
    "/camera/enhanced",
    "/camera/attention",
    "/fused/mask",
    *(
        f"/{sensor}/{picture}"
        for sensor in ("camera", "sonar")
        for picture in ("mask", "instances", "overlay")
    ),
)


def topics_of_type(bag: BagReader, typenames: Collection[str]) -> list[str]:
    """A picture that was recorded both raw and compressed is listed once, as raw."""
    names = {name for name, topic in bag.topics.items() if topic.typename in typenames}
    return sorted(
        name
        for name in names - {f"{name}/compressed" for name in names}
        if not name.removesuffix("/compressed").endswith(OUTPUT_ENDINGS)
    )


def find_named(bag: BagReader, name: str, typenames: Collection[str]) -> str | None:
    """The topic that a node set to `name` would have received."""
    absolute = "/" + name.lstrip("/")
    for candidate in (absolute, f"{absolute}/compressed", absolute[1:]):
        if candidate in bag.topics and bag.topics[candidate].typename in typenames:
            return candidate
    return None


def require_named(bag: BagReader, name: str, typenames: Collection[str]) -> str:
    if topic := find_named(bag, name, typenames):
        return topic
    fitting = ", ".join(topics_of_type(bag, typenames)) or "none"
    raise InputError(
        f"{bag.path} has no {_short(typenames)} on {name}; topics of that type: {fitting}"
    )


def only_topic(bag: BagReader, candidates: list[str], role: str, option: str) -> str:
    """`option` is how the user names a topic, such as `camera:=TOPIC`."""
    if len(candidates) > 1:
        raise InputError(
            f"several topics of {bag.path} could be the {role}: {', '.join(candidates)}; "
            f"choose one with {option}"
        )
    return candidates[0]


def _short(typenames: Collection[str]) -> str:
    return " or ".join(typename.rpartition("/")[2] for typename in typenames)
