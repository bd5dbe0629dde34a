"""The kinds of evaluation that `litter eval` runs. Each gives a scoresheet and fills a folder."""

from collections.abc import Mapping
from pathlib import Path

from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.pairs import Pair
from litter_lab.eval_runs.predictions import Predictor
from litter_lab.evaluation.enhancement import score_enhancer
from litter_lab.evaluation.scores import Scorer
from litter_lab.evaluation.scoresheet import Scoresheet, measured
from litter_lab.evaluation.targets import read_truth, score_targets
from litter_lab.progress import progress
from litter_lab.provenance import describe_run
from litter_lab.replay.recorded import report_recorded
from litter_lab.replay.run import replay
from litter_lab.reports.evaluation import write_evaluation_report
from litter_lab.research.paper.loading import load_camera
from litter_lab.research.paper.sweep import sweep_paper
from litter_lab.segmenting.stages import Sensor
from litter_perception.configuration import Configuration


def evaluate_masks(
    title: str,
    dataset: Dataset,
    sensor: Sensor,
    configuration: Configuration,
    *,
    recording: Path | None = None,
    recorded: bool = False,
    class_map: Mapping[str, str] | None = None,
    out: Path | None = None,
) -> Scoresheet:
    """With a `recording`, the labels are of its frames; `recorded` scores its own outputs."""
    predictor, scorer = Predictor(sensor, configuration), Scorer(dataset, class_map)
    if recording is None:
        predictions = predictor.on_stills(dataset)
    else:
        predictions = (predictor.as_recorded if recorded else predictor.on_recording)(
            recording, dataset
        )
    for sample, result in progress(predictions, "Scoring", len(dataset.samples)):
        scorer.add(sample, result)
    pace = {"frames": len(dataset.samples), "frames_per_s": predictor.frames_per_s}
    metrics, intervals = measured(scorer.summary() | pace), scorer.intervals()
    if out:
        write_evaluation_report(out / "report.html", title, scorer, metrics, intervals)
    tally = scorer.total()
    by_class = tally.class_scores()
    rows = {
        name: measured({score: values[index] for score, values in by_class.items()})
        for index, name in enumerate(scorer.classes)
    }
    confusion = {
        name: {marked: int(px) for marked, px in zip(scorer.classes, row, strict=True) if px}
        for name, row in zip(scorer.classes, tally.confusion, strict=True)
    }
    classes = {name: row for name, row in rows.items() if row}
    run = {} if recorded else describe_run(configuration, [sensor])
    return Scoresheet(title, metrics, intervals, classes, confusion, run, tally.counts())


def evaluate_sweep(
    title: str, dataset: Dataset, configuration: Configuration, class_map: Mapping[str, str] | None
) -> Scoresheet:
    segmenter = load_camera(configuration.camera_segmenter)
    samples = progress(dataset.samples, "Sweeping")
    scorers = sweep_paper(segmenter, dataset, samples, class_map=class_map)
    shown = ("litter_class_miou", "litter_iou", "object_f1")
    rows = {
        f"area {area:.0%}, overlap {overlap}": measured(
            {name: value for name, value in scorer.summary().items() if name in shown}
        )
        for (area, overlap), scorer in scorers.items()
    }
    run = describe_run(configuration, ["camera"])
    return Scoresheet(title, {"frames": len(dataset.samples)}, classes=rows, run=run)


def evaluate_targets(
    title: str, bag: Path, truth: Path, configuration: Configuration, out: Path, *, recorded: bool
) -> Scoresheet:
    run = report_recorded if recorded else replay
    dive = run(bag, out, configuration, truth=truth, video=False)
    if dive.partial:
        raise KeyboardInterrupt
    scores = score_targets(dive.targets, read_truth(truth))
    counts = {"targets": scores.targets, "true_objects": scores.truths}
    return Scoresheet(title, measured(scores.summary() | counts), run=dive.provenance)


def evaluate_enhancer(title: str, pairs: list[Pair], configuration: Configuration) -> Scoresheet:
    waters = score_enhancer(pairs, configuration.enhancer)
    shown = ("pairs", "enhanced_psnr_db", "stretch_psnr_db", "raw_psnr_db")
    rows = {water: {name: row[name] for name in shown} for water, row in waters.items()}
    return Scoresheet(title, waters["all"], classes=rows)
