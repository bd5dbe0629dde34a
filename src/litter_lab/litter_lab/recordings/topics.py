"""Finding a sensor's topic in a bag by its type."""

from collections.abc import Collection

from litter_lab.recordings.bags import BagReader
from litter_perception.errors import InputError
from litter_perception.inputs import describe_types, with_transports, without_transport

# What litter publishes is never a sensor, in whichever namespace it was recorded.
_OUTPUT_ENDINGS = (
    *("/camera/enhanced", "/camera/attention", "/fused/mask", "/fused/labels"),
    *("/detections_3d", "/markers"),
    *(
        f"/{sensor}/{output}"
        for sensor in ("camera", "sonar")
        for output in ("mask", "instances", "overlay", "detections", "labels")
    ),
)


def is_output(topic: str, typename: str) -> bool:
    return typename.startswith("litter_msgs/") or without_transport(topic).endswith(_OUTPUT_ENDINGS)


def topics_of_type(bag: BagReader, typenames: Collection[str]) -> list[str]:
    """A picture that was recorded in several forms is listed once, in the best."""
    names = {
        without_transport(name)
        for name, (typename, _) in bag.topics.items()
        if typename in typenames and not is_output(name, typename)
    }
    return sorted(filter(None, (find_named(bag, name, typenames) for name in names)))


def find_named(bag: BagReader, name: str, typenames: Collection[str]) -> str | None:
    """The topic that a node set to `name` would have received."""
    for absolute in with_transports("/" + name.lstrip("/")):
        for candidate in (absolute, absolute[1:]):
            if candidate in bag.topics and bag.topics[candidate].typename in typenames:
                return candidate
    return None


def require_named(bag: BagReader, name: str, typenames: Collection[str]) -> str:
    if topic := find_named(bag, name, typenames):
        return topic
    expected = describe_types(typenames)
    if name in bag.topics:
        raise InputError(
            f"{name} of {bag.path} is {bag.topics[name].typename}; expected {expected}"
        )
    fitting = ", ".join(topics_of_type(bag, typenames)) or "none"
    raise InputError(f"{bag.path} has no {expected} on {name}; topics of that type: {fitting}")


def only_topic(bag: BagReader, candidates: list[str], role: str, option: str) -> str:
    """`option` is how the user names a topic, such as `camera:=TOPIC`."""
    if len(candidates) > 1:
        raise InputError(
            f"several topics of {bag.path} could be the {role}: {', '.join(candidates)}; "
            f"choose one with {option}"
        )
    return candidates[0]
