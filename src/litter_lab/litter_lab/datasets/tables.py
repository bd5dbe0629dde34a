"""The JSON and CSV files that people keep beside their pictures, and open in spreadsheets."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from litter_perception.errors import InputError
from litter_perception.files import staged

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None


def read_versioned_json(path: Path, newest_version: int) -> dict[str, Any]:
    """A file that litter wrote, with its `format_version`."""
    document = read_json(path)
    version = document.get("format_version") if isinstance(document, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path} is damaged or not litter's: it has no format_version")
    if version > newest_version:
        raise InputError(
            f"{path} has format {version}, but this release reads up to {newest_version}; "
            "upgrade litter"
        )
    return document


def read_text(path: Path) -> str:
    text = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1.0).best()
    if text is None:
        raise InputError(f"{path} is not a text file")
    return str(text)


def read_rows(path: Path) -> list[list[str]]:
    """The trimmed cells of a table with commas, semicolons or tabs, without its empty rows."""
    lines = read_text(path).splitlines(keepends=True)
    if lines and lines[0].lower().startswith("sep="):
        lines = lines[1:]

    def filled_rows(delimiter: str) -> list[list[str]]:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        return [cells for row in rows if any(cells := [cell.strip() for cell in row])]

    try:
        # Where commas split as many rows as semicolons do, they are decimal commas.
        tables = [filled_rows(delimiter) for delimiter in "\t;,"]
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}") from None
    return max(tables, key=lambda rows: sum(len(row) > 1 for row in rows))


def read_records(path: Path, columns: tuple[str, ...]) -> list[dict[str, str]]:
    """The rows below the first one that names all `columns`, keyed by its lower-case names."""
    rows = read_rows(path)
    for position, row in enumerate(rows):
        header = [cell.lower() for cell in row]
        if set(columns) <= set(header):
            padding = [""] * len(header)
            return [
                dict(zip(header, cells + padding, strict=False)) for cells in rows[position + 1 :]
            ]
    raise InputError(f"{path} needs a header with the columns {', '.join(columns)}")


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with (
        staged(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        csv.writer(file).writerows([columns, *rows])


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell
