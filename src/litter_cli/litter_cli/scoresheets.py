"""Scoresheets as tables in the terminal."""

from collections.abc import Iterator, Mapping

from rich import box
from rich.console import Console
from rich.table import Column, Table

from litter_lab.evaluation.scoresheet import Scoresheet


def print_scoresheets(runs: Mapping[str, Scoresheet]) -> None:
    """One run, or two side by side under their names, the earlier first."""
    console = Console(markup=False, emoji=False, highlight=False)
    for name, sheet in runs.items():
        console.print(f"{name}: {sheet.title}" if len(runs) > 1 else sheet.title)
    *earlier, last = runs.values()
    for before in earlier:
        for line in _changed_settings(before, last):
            console.print(line)
    console.print(_metrics_table(runs))
    if last.classes:
        console.print(_classes_table(runs))


def _changed_settings(before: Scoresheet, after: Scoresheet) -> Iterator[str]:
    for node, settings in after.run.get("settings", {}).items():
        earlier = before.run.get("settings", {}).get(node, {})
        for name, value in settings.items():
            if earlier.get(name, value) != value:
                yield f"{node}.{name} was {earlier[name]}, and is {value}"


def _metrics_table(runs: Mapping[str, Scoresheet]) -> Table:
    *earlier, last = runs.values()
    columns = [*runs, "change"] if earlier else ["value (95% interval)"]
    table = _table("metric", *columns)
    for name, value in last.metrics.items():
        changes = [f"{value - one.metrics[name]:+.3f}" for one in earlier if name in one.metrics]
        table.add_row(name, *(_metric(sheet, name) for sheet in runs.values()), *changes)
    return table


def _classes_table(runs: Mapping[str, Scoresheet]) -> Table:
    *_, last = runs.values()
    scores = list(dict.fromkeys(score for row in last.classes.values() for score in row))
    table = _table("", *scores)
    for name in last.classes:
        rows = [one.classes.get(name, {}) for one in runs.values()]
        table.add_row(name, *(" > ".join(_number(row.get(one)) for row in rows) for one in scores))
    return table


def _table(*headings: str) -> Table:
    return Table(*(Column(one, overflow="fold") for one in headings), box=box.SIMPLE)


def _metric(sheet: Scoresheet, name: str) -> str:
    text = _number(sheet.metrics.get(name))
    if name in sheet.intervals:
        text += " ({:.3f} to {:.3f})".format(*sheet.intervals[name])
    if name in sheet.counts:
        text += ", {} of {}".format(*sheet.counts[name])
    return text


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return str(value) if isinstance(value, int) else f"{value:.3f}"
