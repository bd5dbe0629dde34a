"""Scoresheets as tables in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table

from litter_lab.evaluation.scoresheet import Scoresheet


def print_scoresheet(sheet: Scoresheet, other: Scoresheet | None = None) -> None:
    """With `other`, the two stand side by side."""
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(sheet.title if other is None else f"A: {sheet.title}\nB: {other.title}")
    console.print(_metrics_table(sheet, other))
    if sheet.classes:
        console.print(_classes_table(sheet, other))


def _metrics_table(sheet: Scoresheet, other: Scoresheet | None) -> Table:
    columns = ["value (95% interval)"] if other is None else ["A", "B", "A - B"]
    table = Table("metric", *columns, box=box.SIMPLE)
    for name, value in sheet.metrics.items():
        cells = [_with_interval(sheet, name)]
        if other is not None and name in other.metrics:
            cells += [_with_interval(other, name), f"{value - other.metrics[name]:+.3f}"]
        table.add_row(name, *cells)
    return table


def _classes_table(sheet: Scoresheet, other: Scoresheet | None) -> Table:
    scores = list(dict.fromkeys(score for row in sheet.classes.values() for score in row))
    sides = {"": sheet} if other is None else {" A": sheet, " B": other}
    table = Table("", *(score + side for score in scores for side in sides), box=box.SIMPLE)
    for name in sheet.classes:
        rows = [one.classes.get(name, {}) for one in sides.values()]
        table.add_row(name, *(_number(row.get(score)) for score in scores for row in rows))
    return table


def _with_interval(sheet: Scoresheet, name: str) -> str:
    value = _number(sheet.metrics[name])
    if name not in sheet.intervals:
        return value
    return "{} ({:.3f} to {:.3f})".format(value, *sheet.intervals[name])


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return str(value) if isinstance(value, int) else f"{value:.3f}"
