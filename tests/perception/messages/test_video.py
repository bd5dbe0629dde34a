from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from litter_lab.recordings.message_types import make_message
from litter_perception.errors import InputError
from litter_perception.messages.images import COMPRESSED_TYPE, read_frame
from litter_perception.messages.video import PictureStream
from perception.messages.streams import (
    FOXGLOVE_TYPE,
    PACKET_TYPE,
    PERIOD_NS,
    START_NS,
    picture,
    stream,
)


def shown(messages):
    """The indices that the stamps give, once each picture is known to be that index's."""
    decoder, pictures, indices = PictureStream(make_message), [], []
    for message in messages:
        with suppress(InputError):
            pictures += decoder.push(message)
    for frame in map(read_frame, pictures + decoder.finish()):
        indices.append((frame.stamp_ns - START_NS) // PERIOD_NS)
        assert frame.frame_id == "eye"
        assert np.abs(frame.image_bgr - picture(indices[-1]).astype(int)).mean() < 5
    return indices


@pytest.mark.parametrize(
    ("typename", "codec"),
    [
        (PACKET_TYPE, "libx264"),
        (PACKET_TYPE, "hevc;yuv420p;bgr8;rgb8"),
        (FOXGLOVE_TYPE, "h264"),
        (FOXGLOVE_TYPE, "h265"),
        (COMPRESSED_TYPE, "H264"),
        (COMPRESSED_TYPE, "hevc_nvenc"),
    ],
)
def test_every_picture_comes_with_its_stamp(typename, codec):
    assert shown(stream(make_message, typename, codec, 12)) == list(range(12))


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_reordered_pictures_keep_their_own_stamps(codec):
    assert shown(stream(make_message, codec=codec, options="bframes=3")) == list(range(40))


@pytest.mark.parametrize(
    ("codec", "options"),
    [("h264", "bframes=0"), ("h264", "bframes=0:cqm=jvt:slices=3"), ("h265", "bframes=0")],
)
@pytest.mark.parametrize(
    ("lost", "missing"), [((0, 1, 2), range(10)), ((14,), range(14, 20)), ((20,), range(20, 30))]
)
def test_nothing_is_shown_from_a_loss_until_the_next_key_frame(codec, options, lost, missing):
    messages = stream(make_message, codec=codec, options=options)
    kept = [message for index, message in enumerate(messages) if index not in lost]
    assert shown(kept) == [index for index in range(40) if index not in missing]


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_each_unit_may_come_in_a_message_of_its_own(codec):
    units = [
        replace(message, data=np.frombuffer(b"\0\0\1" + unit, np.uint8))
        for message in stream(make_message, codec=codec, count=12, options="bframes=0:aud=1")
        for unit in message.data.tobytes().split(b"\0\0\1")[1:]
    ]
    assert shown(units) == list(range(12))


def test_packet_that_is_cut_short_is_a_loss():
    messages = stream(make_message)
    messages[24].data = messages[24].data[: len(messages[24].data) // 2]
    assert shown(messages) == [*range(24), *range(30, 40)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({}, "waits for a key frame"),
        ({"encoding": "av1"}, "'av1'; expected H.264 or H.265"),
        ({"data": np.arange(9, dtype=np.uint8)}, "expected Annex B"),
    ],
)
def test_packet_without_a_picture_says_why(change, cause):
    message = stream(make_message, count=3)[2]
    vars(message).update(change)
    with pytest.raises(InputError, match=cause):
        PictureStream(make_message).push(message)
