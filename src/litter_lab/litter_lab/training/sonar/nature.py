"""How a sonar model treats what no tank holds: simulated rocks, fish and bare seabed."""

from collections import Counter
from itertools import islice

import numpy as np

from litter_lab.simulator.random_pings import MIXED, random_pings
from litter_lab.simulator.sonar import Sonar
from litter_lab.training.sonar.simulated import as_ping
from litter_perception.sonar.segmenter import SonarSegmenter

MIN_SEEN_SAMPLES = 20
"""An object with a smaller highlight is at the beam's edge, and is not counted."""
MARKED_SHARE = 0.25


def marked_as_debris(segmenter: SonarSegmenter, pings: int, seed: int = 0) -> dict[str, float]:
    """For each simulated kind, the share of its sightings of which a quarter or more is marked."""
    seen: Counter[str] = Counter()
    marked: Counter[str] = Counter()
    for simulated in islice(random_pings(seed, MIXED, Sonar()), pings):
        debris = np.zeros(simulated.ids.shape, bool)
        for instance in segmenter(as_ping(simulated)).litter:
            debris[instance.region.box.slices] |= instance.region.mask
        for body, kind in simulated.kinds.items():
            highlight = debris[simulated.ids == body]
            if highlight.size >= MIN_SEEN_SAMPLES:
                seen[kind] += 1
                marked[kind] += int(highlight.mean() >= MARKED_SHARE)
    return {kind: marked[kind] / count for kind, count in sorted(seen.items())}


def false_instances_per_ping(segmenter: SonarSegmenter, pings: int, seed: int = 0) -> float:
    """On simulated bare seabed."""
    bare = islice(random_pings(seed, kinds=()), pings)
    return sum(len(segmenter(as_ping(one)).instances) for one in bare) / pings
