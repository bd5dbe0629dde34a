"""Reads a result of release 0.1, which has no `survey.json` and its pictures only in the report."""

import base64
import html
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from litter_lab.datasets.tables import FORMULA_STARTS, read_records
from litter_lab.survey import layout
from litter_lab.survey.categories import read_categories
from litter_lab.survey.model import Item, Picture, SensorSummary, Survey
from litter_perception.errors import InputError
from litter_perception.stamps import NS_PER_S

OLD_REPORT_FILE = "report-0.1.html"
JPEG = r'src="data:image/jpeg;base64,([^"]+)"'
CROP = re.compile(JPEG + r' alt="Target (\d+) in the (camera|sonar)"')
POSTER = re.compile('class="wide" ' + JPEG)
CONFIRMED_AT = re.compile(r'id="target-(\d+)"(?:(?!</tr>).)*?>([\d.]+) s</td>', re.DOTALL)
VECTORS = {
    "position_m": ("x", "y", "z"),
    "sigma_m": ("sigma_x", "sigma_y", "sigma_z"),
    "extent_m": ("length", "width", "height"),
    "grasp_m": ("grasp_x", "grasp_y", "grasp_z"),
}


def read_old_result(folder: Path, run: Mapping[str, Any]) -> tuple[Survey, dict[str, bytes]]:
    """The survey, and its pictures by their names in `layout`."""
    report, table = folder / layout.REPORT_FILE, folder / layout.TARGETS_FILE
    page = report.read_text("utf-8", "replace") if report.is_file() else ""
    crops = {(int(id), sensor): jpeg for jpeg, id, sensor in CROP.findall(page)}
    pictures = {layout.picture_file(*key): jpeg for key, jpeg in crops.items()}
    if poster := POSTER.search(page):
        pictures[layout.POSTER_FILE] = poster[1]
    confirmed_s = {int(id): float(time_s) for id, time_s in CONFIRMED_AT.findall(page)}
    start_s = run.get("input", {}).get("start_s", 0.0)
    rows, items = read_records(table, ("id", "label", "handling", "status")), []
    try:
        for row in rows:
            time_s = confirmed_s.get(int(row["id"]))
            picture = Picture(time_s=time_s, video_s=time_s and max(0, time_s - start_s))
            sensors = [
                sensor for sensor in ("camera", "sonar") if (int(row["id"]), sensor) in crops
            ]
            items.append(_item(row, picture, sensors))
    except (ValueError, KeyError, ArithmeticError):
        raise InputError(f"{table} is damaged in row {len(items) + 2}") from None
    title, length = re.search("<h1>(.*)</h1>", page), re.search(r'"about">\s*(\d+) s', page)
    survey = Survey(
        name=html.unescape(title[1]) if title else folder.resolve().name,
        live="input" not in run,
        partial=run.get("partial", False),
        frame_id=run.get("settings", {}).get("fusion", {}).get("target_frame", ""),
        start_s=start_s,
        end_s=start_s + (int(length[1]) if length else 0),
        items=items,
        classes=sorted({item.label for item in items}),
        handlings={item.label: item.handling for item in items if item.handling != "inspect"},
        sensors={name: SensorSummary(**counts) for name, counts in run.get("messages", {}).items()},
        notices=[*run.get("notices", []), f"The track and the timeline are in {OLD_REPORT_FILE}."],
        categories=read_categories(),
    )
    return survey, {name: base64.b64decode(jpeg) for name, jpeg in pictures.items()}


def _item(row: Mapping[str, str], picture: Picture, pictured_by: list[str]) -> Item:
    label = row["label"]
    if label.startswith(tuple(f"'{start}" for start in FORMULA_STARTS)):
        label = label[1:]
    vectors = {
        name: [row[column] for column in columns]
        for name, columns in VECTORS.items()
        if row[columns[0]]
    }
    graspable = row["handling"] != "hazard"
    return Item.model_validate(
        {name: row[name] for name in ("id", "handling", "score", "status")}
        | {name: vector for name, vector in vectors.items() if graspable or name != "grasp_m"}
        | {f"{end}_ns": int(Decimal(row[end]) * NS_PER_S) for end in ("first_seen", "last_seen")}
        | {
            "label": label,
            "model_label": label,
            "grasp_width_m": row["grasp_width"] if graspable and row["grasp_width"] else None,
            "sensors": row["sensors"].split("+"),
            "time_s": picture.time_s,
            "first_video_s": picture.video_s,
            "video_s": picture.video_s,
            "pictures": dict.fromkeys(pictured_by, picture),
        }
    )
