"""`litter replay`: every frame and ping of a bag through the stages, in the order of stamps."""

import logging
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from litter_lab.evaluation.targets import read_truth
from litter_lab.recordings.bags import BAG_FOLDER, BagReader, BagWriter
from litter_lab.recordings.video import VideoWriter
from litter_lab.replay.chronicle import VIDEO_HZ, Chronicle
from litter_lab.replay.feed import WHOLE, Excerpt, Feed, Rejections, with_progress
from litter_lab.replay.inputs import choose_topics
from litter_lab.replay.interruption import stop_on_interrupt
from litter_lab.replay.order import in_stamp_order
from litter_lab.replay.outcome import list_notices, write_outcome
from litter_lab.replay.pipeline import Pipeline
from litter_lab.replay.provenance import describe_run
from litter_lab.reports.dive import VIDEO_FILE, Dive
from litter_perception.configuration import Configuration
from litter_perception.errors import InputError
from litter_perception.fusion.stage import Fusion
from litter_perception.stamps import NS_PER_S

log = logging.getLogger(__name__)

PATIENCE_NS = NS_PER_S
"""How much later than others of its stamp a message may be recorded and still be put in order."""


def replay(
    path: Path,
    out: Path,
    configuration: Configuration,
    *,
    excerpt: Excerpt = WHOLE,
    truth: Path | None = None,
    video: bool = True,
) -> Dive:
    """Fills the folder `out`. Ctrl-C ends it early, with all files valid and marked partial."""
    true_objects = read_truth(truth) if truth else None
    with ExitStack() as stack:
        bag = stack.enter_context(BagReader(path))
        topics = choose_topics(bag, configuration)
        configuration = configuration.for_camera(topics.get("camera"))
        fusion, rejections = Fusion(configuration.fusion), Rejections()
        feed = Feed(bag, topics, configuration, rejections, excerpt)
        log.info("Replaying %s.", ", ".join(topics.values()))
        with ExitStack() as files:
            results = files.enter_context(BagWriter(out / BAG_FOLDER))
            film = files.enter_context(VideoWriter(out / VIDEO_FILE, VIDEO_HZ)) if video else None
            chronicle = Chronicle(feed, fusion, film)
            pipeline = Pipeline(configuration, feed.sensors, fusion, results, chronicle)
            stop, partial = stack.enter_context(stop_on_interrupt()), False
            for arrival in with_progress(in_stamp_order(feed, PATIENCE_NS), feed, "Replaying"):
                if partial := stop.is_set():
                    break
                chronicle.add_input(arrival.role, arrival.log_ns)
                with rejections.counting(arrival.role):
                    pipeline.take(arrival)
            pipeline.finish()
        story = chronicle.finish()
        notices = bag.damage + list_notices(story, topics, rejections)
        if partial:
            notices.insert(0, f"Interrupted {story.end_s:.1f} s into the recording.")
        elif not any(timeline.segmented for timeline in story.timelines.values()):
            causes = "; ".join(notices) or "no frame or ping lies between --start and --end"
            raise InputError(f"nothing usable in {path}: {causes}")
        if truth and (partial or excerpt.start_s or excerpt.end_s):
            notices.append("Recall counts all of the truth, though only part of the bag was run.")
        source = {"bag": str(path.resolve()), "topics": topics, **asdict(excerpt)}
        provenance = describe_run(configuration, feed.sensors) | {"input": source}
        dive = Dive(
            bag.name, fusion.history(), story, notices, provenance, true_objects, partial=partial
        )
        write_outcome(out, dive)
    return dive
