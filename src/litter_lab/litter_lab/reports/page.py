"""Fills a template into one HTML file that needs nothing beside it, or a KML file."""

import base64
import hashlib
import math
from pathlib import Path
from typing import Any

import jinja2

from litter_perception.drawing import label_colour_bgr
from litter_perception.files import staged


def write_page(path: Path, template: str, **values: Any) -> None:
    """Every value is escaped, so that labels and file names stay text."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"jpeg_uri": _jpeg_uri, "colour": _colour, "sha256": _sha256}
    environment.filters |= {"fixed": _fixed, "rounded": _rounded}
    with staged(path) as draft:
        draft.write_text(environment.get_template(template).render(values), "utf-8", "replace")


def _jpeg_uri(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


def _sha256(script: str) -> str:
    """As a content security policy names the one script that may run."""
    return "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _rounded(value: float) -> str:
    """To three significant digits, with thin spaces between thousands."""
    return f"{float(f'{value:.3g}'):,.10g}".replace(",", "\N{NARROW NO-BREAK SPACE}")


def _colour(label: str) -> str:
    blue, green, red = label_colour_bgr(label)
    return f"#{red:02x}{green:02x}{blue:02x}"


def _fixed(value: float | None, digits: int = 2) -> str:
    return f"{value:.{digits}f}" if value is not None and math.isfinite(value) else "–"
