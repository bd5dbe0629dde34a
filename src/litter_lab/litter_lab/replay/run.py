"""`litter replay`: a bag or a video through the stages, in the order of stamps."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from pathlib import Path

from natsort import natsorted

from litter_lab.evaluation.targets import read_truth
from litter_lab.provenance import describe_run
from litter_lab.recordings.bags import BAG_FOLDER, BagReader, BagWriter, is_bag
from litter_lab.recordings.topics import find_named
from litter_lab.recordings.video import VideoWriter, is_video
from litter_lab.replay.background import Background, read_ahead
from litter_lab.replay.dive_video import VIDEO_HZ, DiveVideo
from litter_lab.replay.feed import WHOLE, Excerpt, Feed, Rejections, with_progress
from litter_lab.replay.inputs import choose_topics, list_unused
from litter_lab.replay.interruption import stop_on_interrupt
from litter_lab.replay.observer import Observer
from litter_lab.replay.order import Arrival, in_stamp_order
from litter_lab.replay.pipeline import Pipeline
from litter_lab.replay.result import (
    ReplayResult,
    SurveyOptions,
    list_damage,
    list_rejections,
    sum_up,
    write_result,
)
from litter_lab.replay.trackers import CountingTracker, FusionTracker, Tracker, missing_geometry
from litter_lab.replay.video_feed import VideoFeed
from litter_lab.survey.layout import VIDEO_FILE
from litter_perception.configuration import Configuration
from litter_perception.errors import InputError
from litter_perception.messages.images import read_frame
from litter_perception.messages.segmentation import SEGMENTATION_TYPE
from litter_perception.messages.targets import DECISION_TYPE
from litter_perception.stamps import NS_PER_S

log = logging.getLogger(__name__)

PATIENCE_NS = NS_PER_S
"""How much later than others of its stamp a message may be recorded and still be put in order."""
PILOT_TOPICS = {"decisions": DECISION_TYPE, "camera/segmentation": SEGMENTATION_TYPE}
"""Of a recorded live run: what was decided, and what a pilot pointed out."""


@dataclass(frozen=True)
class _Recording:
    name: str
    feed: Feed | VideoFeed
    arrivals: Iterable[Arrival]
    topics: dict[str, str]
    """By role; empty for a video."""
    source: dict[str, object]
    missing_geometry: str
    notices: Callable[[], list[str]]


def replay(
    paths: Path | Sequence[Path],
    out: Path,
    configuration: Configuration,
    *,
    excerpt: Excerpt = WHOLE,
    truth: Path | None = None,
    video: bool = True,
    options: SurveyOptions | None = None,
) -> ReplayResult:
    """Fills the folder `out`. Ctrl-C ends it early, with all files valid and marked partial."""
    true_objects, rejections = read_truth(truth) if truth else None, Rejections()
    with ExitStack() as stack:
        paths = _with_folders_opened([paths] if isinstance(paths, Path) else paths)
        recording = _open(paths, configuration, rejections, excerpt, stack)
        topics, feed = recording.topics, recording.feed
        configuration = configuration.for_camera(topics.get("camera"))
        missing = recording.missing_geometry
        if missing and truth:
            raise InputError(f"--truth scores positions, but {recording.name} has {missing}")
        tracker = (
            CountingTracker(configuration) if missing else FusionTracker(configuration, topics)
        )
        observer, partial = _play(recording, tracker, configuration, rejections, out, video, stack)

        notices = list_damage(recording.notices(), paths)
        notices += list_rejections(topics, rejections) + tracker.problems()
        if truth and (partial or excerpt.start_s or excerpt.end_s):
            notices.append("Recall counts all of the truth, though only part of the bag was run.")
        targets = tracker.history()
        options = options or SurveyOptions()
        survey = sum_up(
            observer, recording.name, targets, notices, configuration, options, true_objects
        )
        if partial:
            notices = [f"Interrupted {survey.end_s:.1f} s into the recording.", *survey.notices]
            survey = survey.model_copy(update={"partial": True, "notices": tuple(notices)})
        elif not any(summary.segmented for summary in survey.sensors.values()):
            causes = "; ".join(notices) or "no frame or ping lies between --start and --end"
            raise InputError(f"nothing usable in {paths[0]}: {causes}")
        source = recording.source | asdict(excerpt)
        provenance = describe_run(configuration, feed.sensors) | {"input": source}
        result = ReplayResult(survey, targets, provenance, true_objects)
        write_result(out, result, observer.pictures(survey))
    return result


def _with_folders_opened(paths: Sequence[Path]) -> list[Path]:
    """A folder that is no bag stands for its videos, in natural order."""
    opened = []
    for path in paths:
        holds_videos = path.is_dir() and not is_bag(path)
        opened += (natsorted(filter(is_video, path.iterdir())) if holds_videos else []) or [path]
    return opened


def _open(
    paths: Sequence[Path],
    configuration: Configuration,
    rejections: Rejections,
    excerpt: Excerpt,
    stack: ExitStack,
) -> _Recording:
    if all(map(is_video, paths)):
        frames = VideoFeed(paths, excerpt)
        name = paths[0].name + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
        source: dict[str, object] = {"videos": [str(path.resolve()) for path in paths]}
        return _Recording(name, frames, frames, {}, source, "no calibration", lambda: frames.damage)
    for path in paths:
        if not (is_video(path) or is_bag(path)):
            cause = "is not a bag or a video, by its ending" if path.exists() else "does not exist"
            raise InputError(f"{path} {cause}")
    if len(paths) > 1:
        raise InputError("give one bag, whose parts lie in one folder, or any number of videos")
    bag = stack.enter_context(BagReader(paths[0]))
    topics = choose_topics(bag, configuration)
    log.info("Replaying %s.", ", ".join(topics.values()))
    notices = [str(one) for one in list_unused(bag, configuration, topics)]
    if missing := missing_geometry(bag, topics, configuration.fusion):
        notices.append(f"The bag has {missing}, so items are counted but have no positions.")
    for notice in notices:
        log.info(notice)
    for role, typename in PILOT_TOPICS.items():
        if topic := find_named(bag, configuration.resolve(role), [typename]):
            topics[role] = topic
    feed = Feed(bag, topics, configuration, rejections, excerpt)
    arrivals = _with_frames(in_stamp_order(feed, PATIENCE_NS), rejections)
    source = {"bag": str(paths[0].resolve()), "topics": topics}
    return _Recording(
        bag.name, feed, arrivals, topics, source, missing, lambda: bag.damage + notices
    )


def _with_frames(arrivals: Iterable[Arrival], rejections: Rejections) -> Iterator[Arrival]:
    """Decodes the camera's messages. One that is rejected goes on as None, to be counted."""
    for arrival in arrivals:
        if arrival.role == "camera":
            frame = None
            with rejections.counting("camera"):
                frame = read_frame(arrival.message)
            arrival = arrival._replace(message=frame)
        yield arrival


def _play(
    recording: _Recording,
    tracker: Tracker,
    configuration: Configuration,
    rejections: Rejections,
    out: Path,
    video: bool,
    stack: ExitStack,
) -> tuple[Observer, bool]:
    """Also says whether it was interrupted."""
    feed, partial = recording.feed, False
    with ExitStack() as files:
        results = files.enter_context(BagWriter(out / BAG_FOLDER))
        writer = files.enter_context(VideoWriter(out / VIDEO_FILE, VIDEO_HZ)) if video else None
        background = files.enter_context(Background())
        film = DiveVideo(writer, background)
        observer = Observer(feed.sensors, feed.origin_ns, feed.start_ns, tracker.fusion, film)
        # Pictures in the result bag are for viewing beside the input's, which a video has not.
        pictures = bool(recording.topics)
        pipeline = Pipeline(
            configuration, feed.sensors, tracker, observer, results, background, pictures=pictures
        )
        stop = stack.enter_context(stop_on_interrupt())
        arrivals = files.enter_context(closing(read_ahead(recording.arrivals)))
        for arrival in with_progress(arrivals, feed, "Replaying"):
            if partial := stop.is_set():
                break
            observer.add_input(arrival.role, arrival.log_ns)
            if arrival.message is not None:
                with rejections.counting(arrival.role):
                    pipeline.take(arrival)
        pipeline.finish()
        observer.finish()
    return observer, partial
