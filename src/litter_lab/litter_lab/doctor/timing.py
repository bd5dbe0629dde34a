"""Checks a topic's rate, its gaps and its clock."""

from collections.abc import Iterator, Sequence

import numpy as np

from litter_lab.doctor.finding import Finding
from litter_perception.stamps import NS_PER_S

SLOWEST_HZ = {"camera": 2.0, "sonar": 2.0, "tf": 5.0, "pose": 5.0, "joints": 1.0, "altitude": 0.5}
GAP_PERIODS = 1.75
MAX_LOST_SHARE = 0.1
MAX_DELAY_S = 1.0
MAX_LEAD_S = 0.1


def check_timing(role: str, topic: str, times_ns: Sequence[tuple[int, int]]) -> Iterator[Finding]:
    """`times_ns` holds each message's stamp and the time of its arrival."""
    stamps_ns, arrivals_ns = np.array(times_ns).T
    on_arrival = f", or set {role}_segmenter.stamp_on_arrival" * (role in ("camera", "sonar"))
    if not stamps_ns.any():
        yield Finding("error", role, f"{topic} has zero stamps; stamp it in its driver{on_arrival}")
        return
    delay_s = float(np.median(arrivals_ns - stamps_ns)) / NS_PER_S
    if not -MAX_LEAD_S <= delay_s <= MAX_DELAY_S:
        yield Finding(
            "warning",
            role,
            f"{topic} is stamped {abs(delay_s):.2f} s {'before' if delay_s > 0 else 'after'} it "
            f"arrives; synchronise the clocks (chrony), match use_sim_time{on_arrival}",
        )
    periods_s = np.diff(np.unique(stamps_ns)) / NS_PER_S
    if not len(periods_s):
        yield Finding("warning", role, f"{topic} has only one stamp; check that its driver runs")
        return
    rate_hz, usual_s = 1 / periods_s.mean(), np.median(periods_s)
    gaps_s = periods_s[periods_s > GAP_PERIODS * usual_s]
    lost_share = (gaps_s - usual_s).sum() / periods_s.sum()
    if rate_hz < SLOWEST_HZ[role]:
        cure = f"raise it to {SLOWEST_HZ[role]:g} Hz or more"
        yield Finding("warning", role, f"{topic} comes at {rate_hz:.1f} Hz; {cure}")
    elif lost_share > MAX_LOST_SHARE and role != "tf":
        yield Finding(
            "warning",
            role,
            f"{topic} loses {lost_share:.0%} of its messages, with gaps of up to "
            f"{gaps_s.max():.2f} s; give its publisher config/fastdds.xml, or compress it",
        )
    else:
        yield Finding("ok", role, f"{topic} at {rate_hz:.1f} Hz, {delay_s * 1000:.0f} ms old")
