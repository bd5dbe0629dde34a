import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from litter_perception.errors import InputError
from litter_perception.geometry.transforms import Transform, TransformBuffer, TransformError, apply

S = 10**9
LEVEL, QUARTER_TURN = (0, 0, 0, 1), (0, 0, 0.5**0.5, 0.5**0.5)
vectors = st.tuples(*[st.floats(-3, 3)] * 3)


def buffer_of(*transforms):
    buffer = TransformBuffer()
    for transform in transforms:
        buffer.add(transform, static=transform.stamp_ns == 0)
    return buffer


def test_a_chain_of_fixed_and_moving_links_is_taken_at_the_stamp():
    buffer = buffer_of(
        Transform("odom", "base", (0, 0, 0), QUARTER_TURN, 1 * S),
        Transform("odom", "base", (4, 0, 0), QUARTER_TURN, 2 * S),
        Transform("base", "camera", (1, 0, 0), LEVEL),
    )
    point = apply(buffer.lookup("odom", "camera", S + S // 4), np.array([2.0, 0, 0]))
    assert point == pytest.approx([1, 3, 0])


def test_two_sensors_are_related_without_odometry_at_that_stamp():
    buffer = buffer_of(
        Transform("odom", "base", (0, 0, 0), LEVEL, S),
        Transform("base", "camera", (1, 0, 0), LEVEL),
        Transform("base", "sonar", (0, 1, 0), LEVEL),
    )
    assert buffer.lookup("sonar", "camera", 99 * S)[:3, 3] == pytest.approx([1, -1, 0])


@pytest.mark.parametrize(
    ("time_s", "cause"), [(0.5, "begins 0.50 s"), (3, "gap"), (7, "ends 1.00")]
)
def test_nothing_is_made_up_outside_the_samples(time_s, cause):
    buffer = buffer_of(*(Transform("odom", "base", (0, 0, 0), LEVEL, t * S) for t in (1, 6)))
    with pytest.raises(TransformError, match=cause):
        buffer.lookup("odom", "base", int(time_s * S))


def test_only_the_last_half_minute_is_kept():
    buffer = buffer_of(*(Transform("odom", "base", (0, 0, 0), LEVEL, t * S) for t in range(1, 200)))
    assert buffer.stamps_ns("odom", "base") == [t * S for t in range(169, 200)]


@pytest.mark.parametrize(
    "bad",
    [
        Transform("base", "odom", (0, 0, 0), LEVEL),
        Transform("base", "base", (0, 0, 0), LEVEL),
        Transform("odom", "base", (np.nan, 0, 0), LEVEL),
        Transform("odom", "base", (1e30, 0, 0), LEVEL),
        Transform("odom", "base", (0, 0, 0), (0, 0, 0, 0)),
    ],
)
def test_a_loop_or_a_broken_transform_is_refused_and_changes_nothing(bad):
    buffer = buffer_of(Transform("odom", "base", (1, 2, 3), LEVEL))
    with pytest.raises(InputError, match="'base'"):
        buffer.add(bad, static=True)
    assert buffer.lookup("odom", "base", S)[:3, 3] == pytest.approx([1, 2, 3])


@given(vectors, vectors, st.floats(0, 1), st.sampled_from([-1, 1]), st.booleans())
def test_interpolation_agrees_with_slerp(start, turn, share, sign, swapped):
    first = Rotation.from_rotvec(start)
    second = first * Rotation.from_rotvec(np.multiply(turn, 0.05))
    samples = [
        Transform("odom", "base", (0, 0, 0), first.as_quat(), S),
        Transform("odom", "base", (0, 0, 0), sign * second.as_quat(), 2 * S),
    ]
    pose = buffer_of(*samples[:: -1 if swapped else 1]).lookup("odom", "base", S + int(share * S))
    expected = Slerp([0, 1], Rotation.concatenate([first, second]))(share)
    np.testing.assert_allclose(pose[:3, :3], expected.as_matrix(), atol=2e-4)


@given(st.lists(st.tuples(st.integers(0, 9), vectors, vectors), min_size=2, max_size=6))
def test_every_way_round_a_tree_comes_back_to_its_start(links):
    buffer = buffer_of(
        *(
            Transform(
                f"f{parent % child}", f"f{child}", shift, Rotation.from_rotvec(turn).as_quat()
            )
            for child, (parent, shift, turn) in enumerate(links, start=1)
        )
    )
    last = f"f{len(links)}"
    round_trip = (
        buffer.lookup("f0", "f1", S) @ buffer.lookup("f1", last, S) @ buffer.lookup(last, "f0", S)
    )
    np.testing.assert_allclose(round_trip, np.eye(4), atol=1e-9)
