"""What the device's short number formats cost in accuracy, against float32 on the same device."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from litter_lab.bench.timing import Row
from litter_lab.eval_runs.request import Request
from litter_perception.configuration import Configuration
from litter_perception.node_settings import OFF

TRIALS = (
    ("sonar", "fls", "paper_split/test", ("miou",)),
    ("camera", "trashcan", "test", ("litter_iou", "object_f1")),
)


def compare_precisions(configuration: Configuration, data: Path) -> Iterator[Row]:
    for sensor, folder, split, metrics in TRIALS:
        node = f"{sensor}_segmenter"
        settings = getattr(configuration, node)
        if settings.topic == OFF:
            continue
        scores = {}
        for precision in ("auto", "float32"):
            changed = {node: settings.model_copy(update={"precision": precision})}
            with TemporaryDirectory() as out:
                request = Request(data / folder, split)
                sheet = request.run(sensor, replace(configuration, **changed), Path(out))
            scores[precision] = sheet.metrics
        for metric in metrics:
            auto, float32 = (one[metric] for one in scores.values())
            figures = {"auto": auto, "float32": float32, "loss": float32 - auto}
            yield Row(f"{settings.model}, {metric} on {folder} test", figures)
