"""A camera topic's pictures, whether each was recorded alone or as video."""

from collections.abc import Iterable, Iterator

from litter_lab.recordings.bags import Record
from litter_lab.recordings.message_types import make_message
from litter_perception.errors import InputError
from litter_perception.messages.factory import Message
from litter_perception.messages.video import PictureStream


def read_pictures(records: Iterable[Record]) -> Iterator[Message | InputError]:
    """Each is for `read_frame`, or says why a message gave no picture."""
    stream = PictureStream(make_message)
    for record in records:
        try:
            yield from stream.push(record.read())
        except InputError as error:
            yield error
    yield from stream.finish()
