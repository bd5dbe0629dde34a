import shutil

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from litter_lab.recordings.bags import BagWriter
from litter_lab.recordings.images import read_grey_image, read_image, save_image
from litter_lab.recordings.message_types import make_message
from litter_lab.recordings.sources import Excerpt, open_frames, open_pings
from litter_lab.recordings.video import VideoWriter, read_video, video_duration_s
from litter_perception.errors import InputError
from litter_perception.messages.factory import write_header
from litter_perception.messages.images import write_compressed, write_image
from litter_perception.sonar.profile import load_profile
from litter_perception.sonar.settings import SonarSettings

ROWS, COLUMNS = np.mgrid[:48, :64]
PICTURE = np.dstack([COLUMNS * 3, ROWS * 4, 200 - ROWS - COLUMNS]).astype(np.uint8)
EXIF_ORIENTATION, TURN_CLOCKWISE = 0x0112, 6


def differs_by(image, expected=PICTURE):
    return np.abs(image.astype(int) - expected).mean()


@pytest.mark.parametrize("suffix", [".png", ".TIFF"])
def test_alpha_and_16_bits_give_the_plain_picture(tmp_path, suffix):
    with_alpha = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2BGRA)
    for pixels in (with_alpha, PICTURE.astype(np.uint16) * 257, with_alpha.astype(np.uint16) * 257):
        save_image(path := tmp_path / f"baía norte{suffix}", pixels)
        assert differs_by(read_image(path)) == 0


@pytest.mark.parametrize("mode", ["L", "LA", "P"])
def test_grey_and_palette_files_give_three_channels(tmp_path, mode):
    Image.fromarray(PICTURE[..., 0]).convert(mode).save(path := tmp_path / "grey.png")
    assert differs_by(read_image(path), PICTURE[..., :1]) == 0


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_picture_stored_on_its_side_is_turned_upright(tmp_path, suffix):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = TURN_CLOCKWISE
    Image.fromarray(np.rot90(PICTURE[..., ::-1])).save(path := tmp_path / f"a{suffix}", exif=exif)
    assert differs_by(read_image(path)) < 3
    assert read_grey_image(path).shape == (48, 64)


def test_grey_reading_keeps_16_bits(tmp_path):
    save_image(tmp_path / "ping.png", echoes := (ROWS * 50).astype(np.uint16))
    np.testing.assert_array_equal(read_grey_image(tmp_path / "ping.png"), echoes)


def test_folder_is_read_in_natural_order_past_stray_and_broken_files(tmp_path, caplog):
    for name in ("10.PNG", "2.jpg", "2.png", "ilha à noite.png"):
        save_image(tmp_path / name, PICTURE)
    for name in ("._2.png", "Thumbs.db", "notes.txt", "dive.bag", "broken.jpg"):
        (tmp_path / name).write_bytes(b"stray")
    source = open_frames(tmp_path)
    assert [(stem, name) for stem, name, _ in source] == [
        ("2.jpg", "2.jpg"),
        ("2.png", "2.png"),
        ("10", "10.PNG"),
        ("ilha à noite", "ilha à noite.png"),
    ]
    assert not source.is_sequence
    assert "skipped broken.jpg" in caplog.text


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent.png", "does not exist"),
        ("notes.txt", "is not an image, a video"),
        ("a.png", "do not start a picture"),
        ("a.mp4", "as a video: Invalid data"),
        ("a.aris", "--sensor sonar"),
        ("empty", "holds no images"),
    ],
)
def test_unusable_path_is_refused_with_its_cause(tmp_path, name, cause):
    (tmp_path / "empty").mkdir()
    for present in ("notes.txt", "a.png", "a.mp4", "a.aris"):
        (tmp_path / present).write_text("depth 12 m")
    with pytest.raises(InputError, match=cause):
        list(open_frames(tmp_path / name))


def write_video(path, frames):
    with VideoWriter(path, 20) as video:
        for frame in frames:
            video.write(frame)
    return path


def test_written_video_is_h264_that_reads_back_numbered_and_stamped(tmp_path):
    path = write_video(tmp_path / "dive 12:30.mp4", [PICTURE, PICTURE, PICTURE[::2, ::2].copy()])
    with av.open(str(path)) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    stems, _, frames = zip(*open_frames(path), strict=True)
    assert stems == ("000000", "000001", "000002")
    assert [frame.stamp_ns for frame in frames] == [0, 50_000_000, 100_000_000]
    assert all(differs_by(frame.image_bgr) < 6 for frame in frames)


def test_an_excerpt_keeps_its_frames_numbers(tmp_path):
    source = open_frames(write_video(tmp_path / "dive.mp4", [PICTURE] * 20))
    source.narrow(Excerpt(start_s=0.25, end_s=0.6, stride=3))
    assert [stem for stem, _, _ in source] == ["000005", "000008", "000011"]
    late = open_frames(tmp_path / "dive.mp4")
    late.narrow(Excerpt(start_s=5))
    with pytest.raises(InputError, match=r"ends at 0\.9 s, before --start"):
        list(late)


def test_a_video_is_read_no_faster_than_asked(tmp_path):
    path = write_video(tmp_path / "dive.mp4", [PICTURE] * 20)
    stamps_ns = [frame.stamp_ns for frame in read_video(path, max_hz=5, start_s=0.5)]
    assert (stamps_ns, video_duration_s(path)) == ([500e6, 700e6, 900e6], 1)


def test_subfolders_are_read_without_hidden_ones_or_earlier_results(tmp_path):
    for name in ("1.png", "day 2/1.png", "day 10/1.png", ".thumbnails/1.png", "out/masks/1.png"):
        save_image(tmp_path / name, PICTURE)
    (tmp_path / "out/.litter-results").touch()
    source = open_frames(tmp_path, subfolders=True)
    assert [stem for stem, _, _ in source] == ["1", "day 2/1", "day 10/1"]
    with pytest.raises(InputError, match="holds stills"):
        source.narrow(Excerpt(end_s=1))


def test_video_that_is_cut_off_gives_its_whole_frames(tmp_path, caplog):
    noise = np.random.default_rng(0).integers(0, 255, (40, 48, 64, 3), np.uint8)
    path = write_video(tmp_path / "dive.mp4", noise)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert 20 <= len(list(open_frames(path))) < 40
    assert "cut off" in caplog.text


def test_raw_and_compressed_copies_of_a_camera_and_recorded_outputs_leave_no_doubt(tmp_path):
    header = write_header(make_message, 5, "camera")
    with BagWriter(tmp_path / "bag") as bag:
        for topic in ("/down/image", "/litter/camera/overlay"):
            bag.write(topic, write_image(make_message, PICTURE, "bgr8", header), 9)
        bag.write(
            "/down/image/compressed", write_compressed(make_message, PICTURE, "bgr8", header), 9
        )
    ((_, _, frame),) = open_frames(tmp_path / "bag")
    assert (differs_by(frame.image_bgr), frame.stamp_ns) == (0, 5)


def test_real_video_gives_all_its_frames(data):
    source = open_frames(data / "recordings/litter_dive.mp4")
    stamps_ns = [frame.stamp_ns for _, _, frame in source]
    assert len(stamps_ns) == pytest.approx(source.count, abs=1)
    assert stamps_ns[-1] / 1e9 == pytest.approx(39, abs=1)


def test_ros1_bags_give_the_same_picture_raw_and_compressed(data):
    raw, compressed = (
        next(iter(open_frames(data / "recordings" / name, topic="/spot/camera/hand_color/image")))
        for name in ("ros1_raw_images.bag", "ros1_compressed_images.bag")
    )
    assert differs_by(raw[2].image_bgr, compressed[2].image_bgr) < 6


@pytest.mark.parametrize(
    ("name", "topic", "cause"),
    [
        ("ros1_raw_images.bag", None, "several topics .* /spot/camera/hand_mono/image.* --topic"),
        ("ros1_raw_images.bag", "/spot/depth/frontleft/image", "16UC1, which holds depth"),
        ("ros1_compressed_images.bag", "/spot/depth/frontleft/image", "16UC1, which holds depth"),
        ("ros1_raw_images.bag", "/camera", "topics of that type: /spot/camera/frontleft/image"),
        ("ros2_mcap", "/test/sensor_msgs/image", "bytes of data, but needs"),
        ("ros2_sqlite3", "/test/sensor_msgs/compressed_image", "picture|cut off"),
    ],
)
def test_real_bag_without_one_usable_camera_is_refused_with_its_cause(data, name, topic, cause):
    with pytest.raises(InputError, match=cause):
        list(open_frames(data / "recordings" / name, topic=topic))


def test_aris_file_gives_its_six_pings(data, tmp_path):
    path = shutil.copy(data / "recordings/sample.aris", tmp_path / "DIVE.ARIS")
    pings = list(open_pings(path, load_profile(SonarSettings().profile)))
    assert [ping.echoes.size for _, _, ping in pings] == [48 * 2000] * 6


def test_default_names_tell_a_camera_from_a_sonar_that_sends_images(tmp_path):
    header = write_header(make_message, 5, "sensor")
    profile = load_profile("generic")
    for name, topics in {"both": ("/camera/image_raw", "/sonar/image"), "one": ()}.items():
        with BagWriter(tmp_path / name) as bag:
            for side, topic in enumerate(topics or ["/camera/image_raw"], start=8):
                picture = np.zeros((side, side), np.uint8)
                bag.write(topic, write_image(make_message, picture, "mono8", header), 9)
    assert next(iter(open_frames(tmp_path / "both")))[2].image_bgr.shape == (8, 8, 3)
    assert next(iter(open_pings(tmp_path / "both", profile)))[2].echoes.shape == (9, 9)
    with pytest.raises(InputError, match="no topic that could be a sonar"):
        open_pings(tmp_path / "one", profile)
