import threading

import numpy as np

from litter_ros.health import Health
from litter_ros.worker import NewestItemWorker
from ros.live import wait_for

PERIOD_NS = 33_333_333


def health_after(frames):
    health = Health()
    for frame in frames:
        health.note_stamp(10**12 + round(frame * PERIOD_NS))
    return health


def test_gaps_in_stamps_count_the_frames_that_never_came():
    health = health_after(frame for frame in range(100) if frame % 5 != 3)
    assert health.values()["lost"] == 20


def test_heavy_loss_names_the_cure():
    health = health_after(frame for frame in range(100) if frame % 4 < 2)
    assert "DDS profile" in health.problems()[0]


def test_jitter_a_pause_and_a_loop_are_no_loss():
    jitter = np.random.default_rng(0).uniform(-0.15, 0.15, 150)
    health = health_after(np.r_[0:50, 500:550, 0:50] + jitter)
    assert (health.values()["lost"], health.problems()) == (0, [])


def test_busy_worker_takes_only_the_newest_item():
    done, release = [], threading.Event()
    worker = NewestItemWorker(lambda item: (done.append(item), release.wait()), lambda: None)
    worker.offer("first")
    wait_for(lambda: done, "the first item")
    displaced = [worker.offer(item) for item in ("second", "third", "fourth")]
    release.set()
    wait_for(lambda: len(done) == 2, "the next item")
    worker.stop()
    assert (done, displaced) == (["first", "fourth"], [False, True, True])
