"""Bags that release 0.1 recorded. `released_msgs/` holds its definitions."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from rosbags import rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from litter_lab.recordings.bags import BagReader
from litter_lab.recordings.message_types import known_types, make_message


@pytest.fixture(scope="module")
def released():
    store, types = get_typestore(Stores.ROS2_JAZZY), {}
    for path in (Path(__file__).parent / "released_msgs").glob("*.msg"):
        types |= get_types_from_msg(path.read_text(), f"litter_msgs/msg/{path.stem}")
    store.register(types)
    return store


def own(name, **fields):
    return make_message(f"litter_msgs/msg/{name}", **fields)


def cdr(types, message):
    return bytes(types.serialize_cdr(message, message.__msgtype__))


@pytest.mark.parametrize("with_definitions", [True, False], ids=["jazzy", "humble"])
def test_new_fields_take_their_defaults_and_the_rest_is_kept(tmp_path, released, with_definitions):
    instances = [own("Instance", id=id_, mask_runs=np.array([0, 4])) for id_ in (7, 8)]
    targets = [own("Target", id=id_, label="can", grasp_valid=True) for id_ in (3, 4)]
    messages = [
        own("Segmentation", classes=["can"], instances=instances, sonar=[own("SonarView")]),
        own("Segmentation", width=640),
        own("TargetArray", camera=own("TargetSensor", state="ok"), targets=targets),
        own("TargetArray", sonar=own("TargetSensor", state="silent")),
    ]
    with rosbag2.Writer(tmp_path / "dive", version=8) as writer:
        for index, message in enumerate(messages):
            connection = writer.add_connection(
                f"/t{index}", message.__msgtype__, typestore=released
            )
            writer.write(connection, index, cdr(released, message))
    if not with_definitions:
        with closing(sqlite3.connect(tmp_path / "dive/dive.db3")) as database:
            database.executescript(
                "DROP TABLE message_definitions; UPDATE schema SET schema_version=3"
            )
    with BagReader(tmp_path / "dive") as bag:
        read = [record.read() for record in bag.records()]
    assert [cdr(known_types(), one) for one in read] == [cdr(known_types(), m) for m in messages]
    assert (read[0].instances[1].kind, read[2].targets[1].camera_box.tolist()) == ("", [0] * 4)


def test_messages_have_only_gained_fields_at_their_ends(released):
    for typename, (_, fields) in released.fielddefs.items():
        if typename.startswith("litter_msgs/"):
            assert known_types().fielddefs[typename][1][: len(fields)] == fields
