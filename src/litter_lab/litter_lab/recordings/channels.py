"""A topic as any of the storage formats describes it."""

from typing import NamedTuple

from mcap import records
from rosbags.interfaces import MessageDefinition, MessageDefinitionFormat
from rosbags.typesys.msg import normalize_msgtype

NO_DEFINITION = MessageDefinition(MessageDefinitionFormat.NONE, "")


class Channel(NamedTuple):
    topic: str
    typename: str
    definition: MessageDefinition
    is_ros1: bool = False


Entry = tuple[Channel, int, bytes]
"""A message's channel, the time at which it was recorded, and its bytes."""


def read_definition(encoding: str, text: str) -> MessageDefinition:
    if encoding.endswith("msg"):
        return MessageDefinition(MessageDefinitionFormat.MSG, text)
    if encoding.endswith("idl"):
        return MessageDefinition(MessageDefinitionFormat.IDL, text)
    return NO_DEFINITION


def mcap_channel(channel: records.Channel, schema: records.Schema | None) -> Channel:
    """An MCAP file may hold ROS 2 and ROS 1 messages, and others, whose type says so."""
    name, encoding = schema.name if schema else "", channel.message_encoding
    if schema is None or encoding not in ("cdr", "ros1"):
        return Channel(channel.topic, f"{name} in {encoding}".strip(), NO_DEFINITION)
    # Foxglove's SDK, with which BlueOS records, has its own names for its ROS messages.
    typename = normalize_msgtype(name.replace("foxglove.", "foxglove_msgs/"))
    definition = read_definition(schema.encoding, schema.data.decode())
    return Channel(channel.topic, typename, definition, encoding == "ros1")
