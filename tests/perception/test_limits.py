"""Input past a stated limit is refused by name, before it can take any memory."""

import resource
import struct
import zlib
from contextlib import contextmanager

import numpy as np
import psutil
import pytest

from litter_lab.recordings.message_types import make_message
from litter_perception.camera.vocabulary import Vocabulary
from litter_perception.errors import LitterError
from litter_perception.image_codec import encode_image
from litter_perception.limits import MAX_INSTANCES, MAX_PROMPTS
from litter_perception.messages.images import COMPRESSED_TYPE, IMAGE_TYPE, read_frame
from litter_perception.messages.pings import PING_TYPE, read_ping
from litter_perception.messages.segmentation import SEGMENTATION_TYPE, read_segmentation
from litter_perception.sonar.profile import load_profile

PROFILE = load_profile("generic")


@contextmanager
def memory_cap(spare_mb):
    before = resource.getrlimit(resource.RLIMIT_AS)
    cap = psutil.Process().memory_info().vms + spare_mb * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (cap, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def compressed_that_claims(suffix, side):
    data = bytearray(encode_image(np.zeros((8, 8, 3), np.uint8), suffix))
    if suffix == ".png":
        struct.pack_into(">II", data, 16, side, side)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    else:
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    return make_message(COMPRESSED_TYPE, data=np.frombuffer(data, np.uint8))


def raw_that_claims(side):
    return make_message(IMAGE_TYPE, width=side, height=side, step=3 * side, encoding="bgr8")


def ping_that_claims(ranges, beams):
    image = make_message("marine_acoustic_msgs/msg/SonarImageData", beam_count=beams)
    return make_message(PING_TYPE, ranges=np.arange(ranges, dtype=np.float32), image=image)


def full_masks(count, side):
    instance = make_message(
        "litter_msgs/msg/Instance",
        class_index=1,
        class_scores=np.array([0, 1], np.float32),
        width=side,
        height=side,
        mask_runs=np.array([0, side**2], np.uint32),
    )
    return make_message(
        SEGMENTATION_TYPE,
        width=side,
        height=side,
        classes=["background", "bag"],
        instances=[instance] * count,
    )


def read_sonar(message):
    return read_ping(message, PROFILE)


def read_vocabulary(phrases):
    return Vocabulary.parse({"classes": {"bag": phrases}})


PAST_THE_LIMIT = {
    "raw image": (read_frame, raw_that_claims(30_000)),
    "png": (read_frame, compressed_that_claims(".png", 9_000)),
    "huge png": (read_frame, compressed_that_claims(".png", 90_000)),
    "jpeg": (read_frame, compressed_that_claims(".jpg", 9_000)),
    "ping": (read_sonar, ping_that_claims(30_000, 30_000)),
    "long ping": (read_sonar, ping_that_claims(40_000, 2)),
    "sonar picture": (read_sonar, compressed_that_claims(".png", 9_000)),
    "prompts": (Vocabulary.of_prompts, [f"thing {number}" for number in range(10_000)]),
    "phrases": (read_vocabulary, [f"bag {number}" for number in range(MAX_PROMPTS + 1)]),
    "instances": (read_segmentation, full_masks(MAX_INSTANCES + 1, 1000)),
    "masks": (read_segmentation, full_masks(MAX_INSTANCES, 8192)),
}


@pytest.mark.parametrize("kind", PAST_THE_LIMIT)
def test_input_past_a_limit_is_refused_in_one_line_within_32_mb(kind):
    read, content = PAST_THE_LIMIT[kind]
    with pytest.raises(LitterError, match="past the limit") as refusal, memory_cap(32):
        read(content)
    assert len(str(refusal.value)) < 200


def test_the_cap_stops_an_allocation_of_the_size_that_was_claimed():
    with pytest.raises(MemoryError), memory_cap(32):
        np.ones((30_000, 30_000, 3), np.uint8)


def test_real_use_is_within_the_limits():
    eight_k = np.zeros((4320, 7680), np.uint8)
    message = make_message(COMPRESSED_TYPE, data=np.frombuffer(encode_image(eight_k, ".png"), "u1"))
    assert read_frame(message).image_bgr.shape == (4320, 7680, 3)
    assert len(read_segmentation(full_masks(MAX_INSTANCES, 500)).instances) == MAX_INSTANCES
