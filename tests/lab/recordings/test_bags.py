import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import yaml
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin
from rosbags.typesys import Stores, get_typestore

from litter_lab.recordings.bags import BagReader, BagWriter, next_part
from litter_lab.recordings.message_types import known_types, live_types, make_message
from litter_perception.errors import InputError

STRING = "std_msgs/msg/String"
START_NS, PERIOD_NS = 100 * 10**9, 10**8
MCAP, SQLITE = StoragePlugin.MCAP, StoragePlugin.SQLITE3


def text(index):
    """20 kB that compress by half, so that a bag spans several chunks."""
    return f"{index} {np.random.default_rng(index).bytes(10_000).hex()}"


def write_ros2(path, storage=MCAP, mode=CompressionMode.NONE, indices=range(200)):
    writer = rosbag2.Writer(path, version=8, storage_plugin=storage)
    writer.set_compression(mode, CompressionFormat.ZSTD)
    with writer:
        connection = writer.add_connection("/chat", STRING, typestore=known_types())
        for index in indices:
            data = known_types().serialize_cdr(make_message(STRING, data=text(index)), STRING)
            writer.write(connection, START_NS + index * PERIOD_NS, data)
    return path


def write_ros1(path, compression=None):
    types, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path)
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    with writer:
        connection = writer.add_connection("/chat", STRING, typestore=types)
        for index in range(200):
            data = types.serialize_ros1(types.types[STRING](text(index)), STRING)
            writer.write(connection, START_NS + index * PERIOD_NS, data)
    return path


def write_ros1_mcap(path, **options):
    """As `mcap convert` leaves a ROS 1 bag."""
    types = get_typestore(Stores.ROS1_NOETIC)
    with path.with_suffix(".mcap").open("wb") as file:
        writer = McapWriter(file, **options)
        writer.start("ros1")
        schema = writer.register_schema("std_msgs/String", "ros1msg", b"string data")
        channel = writer.register_channel("/chat", "ros1", schema)
        for index in range(200):
            data = types.serialize_ros1(types.types[STRING](text(index)), STRING)
            writer.add_message(channel, START_NS + index * PERIOD_NS, bytes(data), 0)
        writer.finish()
    return path.with_suffix(".mcap")


def indices(bag, **window):
    texts = [record.read().data for record in bag.records(**window)]
    numbers = [int(one.split()[0]) for one in texts]
    assert texts == [text(number) for number in numbers]
    return numbers


LAYOUTS = {
    "mcap": write_ros2,
    "mcap with zstd chunks": lambda path: write_ros2(path, MCAP, CompressionMode.STORAGE),
    "mcap compressed whole": lambda path: write_ros2(path, MCAP, CompressionMode.FILE),
    "sqlite": lambda path: write_ros2(path, SQLITE),
    "sqlite compressed whole": lambda path: write_ros2(path, SQLITE, CompressionMode.FILE),
    "sqlite compressed by message": lambda path: write_ros2(path, SQLITE, CompressionMode.MESSAGE),
    "ros1": lambda path: write_ros1(path.with_suffix(".bag")),
    "ros1 in mcap": write_ros1_mcap,
    "ros1 in mcap without chunks": lambda path: write_ros1_mcap(path, use_chunking=False),
    "ros1 with lz4 chunks": lambda path: write_ros1(path.with_suffix(".bag"), "LZ4"),
}


@pytest.fixture(params=LAYOUTS)
def stored(request, tmp_path):
    """A bag of 200 messages with no metadata.yaml, and its one storage file."""
    path = LAYOUTS[request.param](tmp_path / "dive")
    if path.is_file():
        return path, path
    (path / "metadata.yaml").unlink()
    return path, next(path.iterdir())


def test_every_layout_reads_whole_without_metadata(stored):
    with BagReader(stored[0]) as bag:
        assert bag.topics == {"/chat": (STRING, 200)}
        assert indices(bag) == list(range(200))
        window = {"start_ns": START_NS + 10 * PERIOD_NS, "end_ns": START_NS + 13 * PERIOD_NS}
        assert indices(bag, **window) == [10, 11, 12]
        assert bag.damage == []


@pytest.mark.parametrize("tail", [b"", bytes(50_000)], ids=["cut", "cut and zero-filled"])
def test_bag_cut_off_by_power_loss_gives_what_is_whole_and_says_how_much(stored, tail):
    path, file = stored
    data = file.read_bytes()
    file.write_bytes(data[: len(data) * 7 // 10] + tail)
    with BagReader(path) as bag:
        whole = indices(bag)
        assert whole == list(range(len(whole)))
        assert 100 <= len(whole) <= 141
        assert f"first {whole[-1] / 10:.1f} s are read, which hold {len(whole)} " in bag.damage[0]


def test_every_message_before_the_cut_of_a_plain_mcap_is_kept(tmp_path):
    file = write_ros2(tmp_path / "dive") / "dive.mcap"
    data = file.read_bytes()
    for index, past_its_start in ((3, 10), (120, -20), (120, 19_000)):
        file.write_bytes(data[: data.index(text(index).encode()) + past_its_start])
        with BagReader(file) as bag:
            assert indices(bag) == list(range(index))


def test_foxglove_names_are_translated_and_other_encodings_are_named(tmp_path):
    with (tmp_path / "blueos.mcap").open("wb") as file:
        writer = McapWriter(file)
        writer.start()
        for topic, encodings in (("video", ("ros2msg", "cdr")), ("other", ("protobuf",) * 2)):
            schema = writer.register_schema("foxglove.CompressedVideo", encodings[0], b"")
            writer.add_message(writer.register_channel(topic, encodings[1], schema), 1, b"", 1)
        writer.finish()
    with BagReader(tmp_path / "blueos.mcap") as bag:
        assert bag.topics["video"].typename == "foxglove_msgs/msg/CompressedVideo"
        assert bag.topics["other"].typename == "foxglove.CompressedVideo in protobuf"


def test_parts_of_a_recorder_that_was_restarted_read_as_one_bag(tmp_path):
    for index in range(3):
        with BagWriter(next_part(tmp_path / "bag")) as writer:
            writer.write("/chat", make_message(STRING, data=text(index)), index + 1)
    with BagReader(tmp_path) as bag:
        assert indices(bag) == [0, 1, 2]


def test_last_messages_are_read_from_the_log_of_a_killed_sqlite_recorder(tmp_path):
    live = write_ros2(tmp_path / "live", SQLITE, indices=range(3))
    with closing(sqlite3.connect(live / "live.db3", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        data = known_types().serialize_cdr(make_message(STRING, data=text(3)), STRING)
        database.execute("INSERT INTO messages VALUES (4, 1, ?, ?)", (START_NS + 10**9, data))
        shutil.copytree(live, tmp_path / "killed")
    with BagReader(tmp_path / "killed") as bag:
        assert indices(bag) == [0, 1, 2, 3]


def test_split_bag_is_read_in_time_order_and_a_lost_part_is_named(tmp_path):
    (bag_path := tmp_path / "dive").mkdir()
    for part in (0, 2, 10):
        written = write_ros2(tmp_path / f"dive_{part}", indices=[2 * part, 2 * part + 1])
        shutil.move(written / f"dive_{part}.mcap", bag_path)
    files = {"relative_file_paths": [f"dive_{part}.mcap" for part in (0, 1, 2, 10)]}
    (bag_path / "metadata.yaml").write_text(yaml.dump({"rosbag2_bagfile_information": files}))
    with BagReader(bag_path) as bag:
        assert indices(bag) == [0, 1, 4, 5, 20, 21]
        assert bag.damage == [f"dive_1.mcap is missing from {bag_path}"]


def test_bags_recorded_side_by_side_are_interleaved(tmp_path):
    for part in (0, 1):
        written = write_ros2(tmp_path / f"part{part}", indices=[part, part + 2])
        shutil.move(written / f"part{part}.mcap", tmp_path)
    with BagReader(tmp_path) as bag:
        assert indices(bag) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("distribution", "variance"), [(Stores.ROS2_HUMBLE, ()), (Stores.ROS2_JAZZY, (0.1,))]
)
def test_bag_without_definitions_reads_either_range_message(tmp_path, distribution, variance):
    types, typename = get_typestore(distribution), "sensor_msgs/msg/Range"
    header = make_message("std_msgs/msg/Header")
    message = types.types[typename](header, 0, 0.1, 0.0, 9.0, 1.5, *variance)
    with rosbag2.Writer(tmp_path / "dive", version=8) as writer:
        connection = writer.add_connection("/altitude", typename, typestore=types)
        writer.write(connection, 1, types.serialize_cdr(message, typename))
    with closing(sqlite3.connect(tmp_path / "dive/dive.db3")) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version=3")
    with BagReader(tmp_path / "dive") as bag:
        assert [record.read().range for record in bag.records()] == [1.5]


def test_raw_bytes_from_humble_are_recorded_with_humbles_definitions(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "humble")
    types, typename = get_typestore(Stores.ROS2_HUMBLE), "sensor_msgs/msg/Range"
    message = types.types[typename](make_message("std_msgs/msg/Header"), 0, 0.1, 0.0, 9.0, 1.5)
    with BagWriter(tmp_path / "dive", types=live_types()) as writer:
        writer.write_serialized("/altitude", typename, types.serialize_cdr(message, typename), 1)
    with BagReader(tmp_path / "dive") as bag:
        assert [record.read().range for record in bag.records()] == [1.5]


def test_folder_name_with_characters_special_to_sqlite_is_harmless(tmp_path):
    moved = write_ros2(tmp_path / "dive", SQLITE, indices=[0]).rename(tmp_path / "dive #2 100%?")
    with BagReader(moved) as bag:
        assert (indices(bag), bag.damage) == ([0], [])


def test_garbled_message_is_rejected_and_the_next_one_reads(tmp_path):
    with BagWriter(tmp_path / "dive") as writer:
        writer.write_serialized("/chat", STRING, b"\0\1\0\0\xff\xff", 1)
        writer.write("/chat", make_message(STRING, data="next"), 2)
    with BagReader(tmp_path / "dive") as bag:
        garbled, following = bag.records()
    with pytest.raises(InputError, match="not a whole std_msgs/msg/String"):
        garbled.read()
    assert following.read().data == "next"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("notes.txt", "is not a bag"),
        ("dive.mcap", "does not start like a bag"),
        ("dive.bag", "does not start like a bag"),
        ("dive.db3", "not a database"),
    ],
)
def test_file_that_is_no_bag_is_refused(tmp_path, name, cause):
    (tmp_path / name).write_text("depth 12 m, poor visibility\n" * 20)
    with pytest.raises(InputError, match=cause):
        BagReader(tmp_path / name)


def test_written_bag_opens_for_a_reader_that_knows_none_of_its_types(tmp_path):
    with BagWriter(tmp_path / "out") as writer:
        writer.write("/seen", make_message("litter_msgs/msg/Segmentation", width=640), 7)
    with AnyReader([tmp_path / "out"]) as reader:
        ((connection, log_ns, data),) = reader.messages()
        assert (log_ns, reader.deserialize(data, connection.msgtype).width) == (7, 640)


def test_static_transforms_and_labels_are_offered_as_transient_local(tmp_path):
    with BagWriter(tmp_path / "out") as writer:
        writer.write("/tf", make_message("tf2_msgs/msg/TFMessage"), 1)
        writer.write("/tf_static", make_message("tf2_msgs/msg/TFMessage"), 1)
        writer.write("/labels", make_message("vision_msgs/msg/LabelInfo"), 1)
    with rosbag2.Reader(tmp_path / "out") as reader:
        offered = [one.ext.offered_qos_profiles[0].durability.name for one in reader.connections]
    assert offered == ["VOLATILE", "TRANSIENT_LOCAL", "TRANSIENT_LOCAL"]


def test_interrupted_writing_leaves_a_valid_bag(tmp_path):
    with pytest.raises(KeyboardInterrupt), BagWriter(tmp_path / "out") as writer:
        writer.write("/chat", make_message(STRING), 1)
        raise KeyboardInterrupt
    with rosbag2.Reader(tmp_path / "out") as reader:
        assert reader.message_count == 1


def test_factory_gives_the_defaults_and_array_types_of_the_definition():
    assert make_message("geometry_msgs/msg/Pose").orientation.w == 1
    typename = "marine_acoustic_msgs/msg/ProjectedSonarImage"
    data = known_types().serialize_cdr(make_message(typename, ranges=np.array([0.5, 2])), typename)
    assert known_types().deserialize_cdr(data, typename).ranges.tolist() == [0.5, 2]


@pytest.mark.parametrize("name", ["ros2_mcap", "ros2_sqlite3"])
def test_every_message_of_a_bag_from_another_writer_reads(data, name):
    with BagReader(data / "recordings" / name) as bag:
        assert len(bag.topics) == 94
        assert len([record.read() for record in bag.records()]) == 188
