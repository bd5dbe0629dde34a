"""Rewrites the tables of nodes.md from the settings classes. Run it with `./litter exec python`."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from pydantic.fields import FieldInfo

from litter_perception.configuration import SHORTHANDS, launch_arguments
from litter_perception.node_settings import NODE_SETTINGS
from litter_ros.parameters import describe_range

PAGE = Path(__file__).with_name("nodes.md")


def table(name: str) -> str:
    if name == "arguments":
        sets = {key: ", ".join(f"`{path}`" for path in SHORTHANDS[key]) for key in SHORTHANDS}
        return _table(launch_arguments(), "Sets", sets)
    fields = NODE_SETTINGS[name].model_fields
    return _table(fields, "Range", {key: describe_range(fields[key]) for key in fields})


def _table(fields: Mapping[str, FieldInfo], heading: str, column: Mapping[str, str]) -> str:
    rows = [f"| Name | Default | {heading} | Meaning |", "|---|---|---|---|"]
    for name, field in fields.items():
        default = json.dumps(field.default).strip('"') or '""'
        rows.append(f"| `{name}` | `{default}` | {column.get(name, '')} | {field.description} |")
    return "\n".join(rows)


def regenerated(page: str) -> str:
    return re.sub(
        r"(<!-- table: (\w+) -->).*?(<!-- end -->)",
        lambda match: f"{match[1]}\n{table(match[2])}\n{match[3]}",
        page,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    PAGE.write_text(regenerated(PAGE.read_text("utf-8")), "utf-8")
