import itertools

from hypothesis import given
from hypothesis import strategies as st

from litter_lab.replay.order import MAX_WAITING_BYTES, Arrival, in_stamp_order

MS = 10**6
PATIENCE_NS = 1000 * MS


def ordered(*entries):
    """Each entry is a role, its stamp and the time of its recording, in milliseconds."""
    arrivals = [Arrival(role, None, stamp * MS, log * MS) for role, stamp, log in entries]
    return [(one.role, one.stamp_ns // MS) for one in in_stamp_order(arrivals, PATIENCE_NS)]


@given(st.lists(st.tuples(st.integers(1, 9000), st.integers(0, 900)), max_size=60))
def test_messages_delayed_by_less_than_the_patience_come_out_sorted(stamps_and_delays):
    entries = [("camera", stamp, stamp + delay) for stamp, delay in stamps_and_delays]
    stamps = [stamp for _, stamp in ordered(*sorted(entries, key=lambda entry: entry[2]))]
    assert stamps == sorted(stamp for stamp, _ in stamps_and_delays)


def test_transform_and_calibration_come_before_the_frame_of_their_stamp():
    roles = ordered(("camera", 5, 10), ("camera_info", 5, 11), ("tf", 5, 12))
    assert [role for role, _ in roles] == ["tf", "camera_info", "camera"]


def test_two_sides_of_a_jump_back_in_time_are_not_mixed():
    before = [("camera", 9000, 0), ("sonar", 9050, 50)]
    after = [("camera", 100, 100), ("sonar", 150, 150), ("camera", 200, 200)]
    assert ordered(*before, *after) == [entry[:2] for entry in before + after]


def test_sensor_whose_clock_is_hours_ahead_is_held_back_no_longer_than_the_patience():
    endless = (
        Arrival(role, None, log_ns + offset_ns, log_ns)
        for log_ns in itertools.count(MS, 100 * MS)
        for role, offset_ns in (("camera", 7200_000 * MS), ("sonar", 0))
    )
    first = itertools.islice(in_stamp_order(endless, PATIENCE_NS), 13)
    assert "camera" in [arrival.role for arrival in first]


def test_large_messages_recorded_at_one_instant_do_not_pile_up():
    taken = []

    def arrivals():
        for stamp_ns in itertools.count(1):
            taken.append(stamp_ns)
            yield Arrival("camera", None, stamp_ns, 0, MAX_WAITING_BYTES // 4)

    next(in_stamp_order(arrivals(), PATIENCE_NS))
    assert len(taken) == 4
