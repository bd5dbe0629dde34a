"""Small surveys and result folders for tests."""

import csv
import json

import numpy as np

from litter_lab.reports.crops import as_jpeg
from litter_lab.survey.categories import read_categories
from litter_lab.survey.folder import SurveyFolder, save_survey
from litter_lab.survey.layout import picture_file
from litter_lab.survey.model import Georeference, Item, Picture, Survey

MARKUP = '=1+1,"><img src=x onerror=alert(1)><script>document.title="run"</script> & garrafão]]>'
MAGENTA = as_jpeg(np.full((64, 64, 3), (255, 0, 255), np.uint8))
DUBROVNIK = Georeference(
    anchor_m=(0, 0),
    latitude_deg=42.65,
    longitude_deg=18.08,
    heading_deg=90,
    origin_depth_m=5,
    sigma_m=0.4,
    sigma_per_m=0,
)


def item(id, position_m=None, label="plastic", **values):
    placed = {"position_m": position_m, "sigma_m": (0.3, 0.2, 0.1)} if position_m else {}
    usual = {
        "handling": "collect",
        "score": 0.9,
        "model_label": label,
        "sensors": ["camera"],
        "first_seen_ns": 1_700_000_000_050_000_000,
        "last_seen_ns": 1_700_000_002_050_000_000,
        "time_s": 3.0,
        "pictures": {"camera": Picture(video_s=1.2)},
    }
    return Item(id=id, label=label, **usual | placed | values)


def write_folder(path, items, run=None, **values):
    usual = {"name": "dive", "frame_id": "odom", "end_s": 60, "categories": read_categories()}
    survey = Survey(items=items, **usual | values)
    path.mkdir(parents=True, exist_ok=True)
    (path / "run.json").write_text(json.dumps({"format_version": 1, **(run or {})}))
    pictures = {picture_file(one.id, sensor): MAGENTA for one in items for sensor in one.pictures}
    save_survey(path, survey, pictures)
    folder = SurveyFolder(path)
    folder.write_outputs()
    return folder


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
