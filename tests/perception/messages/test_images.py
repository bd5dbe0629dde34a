import array
import contextlib
import io
import pickle
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from litter_lab.recordings.message_types import make_message
from litter_perception.errors import InputError
from litter_perception.messages.images import (
    PICTURE_LAYOUTS,
    read_frame,
    read_pixels,
    write_compressed,
    write_image,
)
from perception.messages.pictures import (
    COLUMNS,
    HEADER,
    PICTURE,
    REJECTED,
    ROWS,
    compressed,
    encoded,
    mosaic,
    raw,
)

BAYER_PATTERNS = ("rggb", "bggr", "gbrg", "grbg")

CV_BRIDGE = """
import pickle, sys
from cv_bridge import CvBridge
from sensor_msgs.msg import Image
encoding_fields = pickle.load(sys.stdin.buffer)
pictures = [CvBridge().imgmsg_to_cv2(Image(**fields), wanted) for wanted, fields in encoding_fields]
pickle.dump([picture.tolist() for picture in pictures], sys.stdout.buffer)
"""


def luma_chroma():
    """ITU-R BT.601 at studio swing."""
    blue, green, red = np.moveaxis(PICTURE / 255, 2, 0)
    y = 16 + 65.481 * red + 128.553 * green + 24.966 * blue
    u = 128 - 37.797 * red - 74.203 * green + 112 * blue
    v = 128 + 112 * red - 93.786 * green - 18.214 * blue
    return [plane.round().astype(np.uint8) for plane in (y, u, v)]


def error_of(message):
    return np.abs(read_frame(message).image_bgr.astype(int) - PICTURE).max()


def cv_bridge(requests):
    system_python = ["/usr/bin/python3", "-I", "-c"]
    try:
        subprocess.run([*system_python, "import cv_bridge.boost"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs Debian's python3-cv-bridge")
    names = ("height", "width", "encoding", "is_bigendian", "step")
    plain = [
        (
            wanted,
            {name: getattr(message, name) for name in names} | {"data": message.data.tobytes()},
        )
        for wanted, message in requests
    ]
    reply = subprocess.run(
        [*system_python, CV_BRIDGE], input=pickle.dumps(plain), stdout=subprocess.PIPE, check=True
    )
    return [np.array(picture) for picture in pickle.loads(reply.stdout)]


def test_frame_keeps_the_stamp_and_frame_of_its_message():
    frame = read_frame(raw(PICTURE, "bgr8"))
    assert (frame.stamp_ns, frame.frame_id) == (1_500_000_000, "camera_optical")


@pytest.mark.parametrize("padding", [0, 1, 32])
@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("order", ["bgr", "rgb", "bgra", "rgba"])
def test_colour_encodings_give_the_plain_picture(order, bits, big_endian, padding):
    pixels = np.dstack([PICTURE, np.full_like(ROWS, 255, np.uint8)])[
        ..., ["bgra".index(c) for c in order]
    ]
    if bits == 16:
        # The low byte differs from the high one, so that a wrong byte order shows.
        pixels = pixels.astype(np.uint16) * 257 - 30
    assert error_of(raw(pixels, f"{order}{bits}", padding=padding, big_endian=big_endian)) == 0


@pytest.mark.parametrize(("encoding", "scale"), [("mono8", 1), ("8UC1", 1), ("mono16", 257)])
def test_grey_fills_all_three_channels(encoding, scale):
    grey = PICTURE[..., 0]
    stored = grey if scale == 1 else grey.astype(np.uint16) * scale
    assert (read_frame(raw(stored, encoding)).image_bgr == grey[..., None]).all()


@pytest.mark.parametrize("pattern", BAYER_PATTERNS)
def test_bayer_gives_the_plain_picture_raw_or_compressed(pattern):
    pixels, name = mosaic(pattern), f"bayer_{pattern}"
    assert error_of(raw(pixels, f"{name}8")) <= 2
    assert error_of(raw(pixels.astype(np.uint16) * 257, f"{name}16", big_endian=True)) <= 2
    assert error_of(compressed(encoded(pixels, ".png"), f"{name}8; png compressed ")) <= 2
    assert error_of(compressed(encoded(pixels, ".jpg"), f"{name}8; jpeg compressed {name}8")) <= 4


@pytest.mark.parametrize("encoding", ["yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21"])
def test_yuv_gives_the_plain_picture(encoding):
    y, u, v = luma_chroma()
    chroma = np.where(COLUMNS % 2 == 0, *((v, u) if encoding == "nv21" else (u, v)))
    if encoding.startswith("nv"):
        pixels = np.vstack([y, chroma[::2]])
    else:
        pixels = np.dstack([chroma, y] if encoding in ("yuv422", "uyvy") else [y, chroma])
    assert error_of(raw(pixels, encoding, padding=6, height=48)) <= 4


@pytest.mark.parametrize(
    "described",
    [
        "rgb8; png compressed bgr8",
        "bgr8; png compressed ",
        "png",
        "",
        "bayer_rggb8; png compressed bgr8",
    ],
)
def test_compressed_colour_is_bgr_whatever_the_original_was(described):
    assert error_of(compressed(encoded(PICTURE, ".png"), described)) == 0


def test_compressed_picture_that_says_it_is_stored_as_rgb_is_swapped():
    swapped = encoded(PICTURE[..., ::-1], ".png")
    assert error_of(compressed(swapped, "rgb8; png compressed rgb8")) == 0


def test_jpeg_padded_by_its_camera_is_whole():
    assert error_of(compressed(encoded(PICTURE, ".jpg") + bytes(100), "jpeg")) <= 4


def test_exif_rotation_of_a_message_is_ignored_so_that_camera_info_holds():
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.fromarray(PICTURE).save(file, "JPEG", exif=exif)
    assert read_frame(compressed(file.getvalue(), "jpeg")).image_bgr.shape == PICTURE.shape


def test_data_may_be_the_array_that_rclpy_gives():
    message = raw(PICTURE, "bgr8")
    message.data = array.array("B", message.data.tobytes())
    assert error_of(message) == 0


def test_every_encoding_that_cv_bridge_knows_converts_as_it_does():
    rng = np.random.default_rng(0)
    unknown_to_it = ("uyvy", "yuyv", "yuv422_yuy2", "nv12", "nv21", "8UC1", "8UC3", "8UC4")
    messages = [
        raw(
            rng.integers(0, np.iinfo(layout.dtype).max, (6, 8, layout.channels), layout.dtype),
            encoding,
            big_endian=big_endian,
        )
        for encoding, layout in PICTURE_LAYOUTS.items()
        for big_endian in (False, True)
        if encoding not in unknown_to_it
    ]
    expected = cv_bridge([("bgr8", message) for message in messages])
    for message, picture in zip(messages, expected, strict=True):
        np.testing.assert_array_equal(read_frame(message).image_bgr, picture, message.encoding)


def test_plain_numbers_read_as_cv_bridge_reads_them():
    dtypes = {
        "8U": "u1",
        "8S": "i1",
        "16U": "u2",
        "16S": "i2",
        "32S": "i4",
        "32F": "f4",
        "64F": "f8",
    }
    messages = [
        raw(np.arange(24 * n).reshape(4, 6, n).astype(dtype), f"{depth}C{n}", big_endian=big_endian)
        for depth, dtype in dtypes.items()
        for n in (1, 2, 3, 4)
        for big_endian in (False, True)
    ]
    expected = cv_bridge([("passthrough", message) for message in messages])
    for message, values in zip(messages, expected, strict=True):
        np.testing.assert_array_equal(read_pixels(message), values, message.encoding)


@pytest.mark.parametrize("cause", REJECTED)
def test_unusable_message_is_rejected_with_its_cause(cause):
    with pytest.raises(InputError, match=cause):
        read_frame(REJECTED[cause])


@pytest.mark.parametrize(("rows", "columns"), [(320, 416), (308, 411), (616, 410)])
def test_buffer_with_more_than_its_step_and_height_say_is_rejected(rows, columns):
    data = np.zeros(rows * columns, np.uint8)
    message = raw(PICTURE, "mono8", width=410, height=308, step=410, data=data)
    with pytest.raises(InputError, match="step of 410 and its height make 126,280"):
        read_frame(message)


@given(
    st.sampled_from([*PICTURE_LAYOUTS, "32FC1", "64FC", ""]),
    st.integers(0, 5),
    st.integers(0, 5),
    st.integers(0, 45),
    st.integers(0, 300),
)
def test_any_raw_message_gives_a_picture_of_its_size_or_a_cause(
    encoding, width, height, step, size
):
    data = np.zeros(size, np.uint8)
    message = raw(PICTURE, encoding, width=width, height=height, step=step, data=data)
    with contextlib.suppress(InputError):
        assert read_frame(message).image_bgr.shape == (height, width, 3)


@pytest.mark.parametrize(
    ("pixels", "encoding"),
    [(PICTURE, "bgr8"), (PICTURE[::2, ::2, 0], "mono8"), (ROWS.astype(np.uint16) * 300, "mono16")],
)
def test_written_images_read_back_unchanged(pixels, encoding):
    plain = write_image(make_message, pixels, encoding, HEADER)
    lossless = write_compressed(make_message, pixels, encoding, HEADER, jpeg_quality=None)
    np.testing.assert_array_equal(read_pixels(plain), pixels)
    np.testing.assert_array_equal(read_pixels(lossless), pixels)


def test_written_jpeg_is_described_as_image_transport_describes_it():
    message = write_compressed(make_message, PICTURE, "bgr8", HEADER)
    assert message.format == "bgr8; jpeg compressed bgr8"
    assert error_of(message) <= 8


@given(
    st.sampled_from([".png", ".jpg", ".tif"]),
    st.dictionaries(st.integers(0, 199), st.integers(0, 255), max_size=4),
    st.sampled_from(["jpeg", "bayer_rggb8; png compressed ", "bayer_;", "rgb8; compressed rgb8"]),
)
def test_garbled_compressed_message_gives_a_picture_or_a_cause(suffix, changes, described):
    data = bytearray(encoded(PICTURE, suffix))
    for offset, value in changes.items():
        data[offset] = value
    with contextlib.suppress(InputError):
        image = read_frame(compressed(bytes(data), described)).image_bgr
        assert (image.dtype, image.shape[2]) == (np.uint8, 3)
