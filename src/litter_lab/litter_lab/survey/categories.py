"""The official litter category of an item, from a table that users can replace."""

from collections.abc import Mapping
from pathlib import Path

from litter_lab.datasets.tables import read_records
from litter_lab.survey.model import Category, Item
from litter_perception.errors import InputError

SHIPPED_TABLE = Path(__file__).parents[1] / "data" / "litter_categories.csv"


def read_categories(path: Path | None = None) -> dict[str, Category]:
    """A table with the columns `item`, `code` and `name`."""
    path = path or SHIPPED_TABLE
    categories: dict[str, Category] = {}
    for row in read_records(path, ("item", "code", "name")):
        if not (row["item"] and row["code"]):
            continue
        category = Category(code=row["code"], name=row["name"])
        if categories.setdefault(_key(row["item"]), category).code != category.code:
            raise InputError(f"{path} gives '{row['item']}' two codes; keep one")
    if not categories:
        raise InputError(f"{path} has no row with an item and a code")
    return categories


def category_of(item: Item, categories: Mapping[str, Category]) -> Category | None:
    """The most exact description that the table has decides."""
    keys = map(_key, (item.name, item.kind, item.label))
    return next((categories[key] for key in keys if key in categories), None)


def _key(description: str) -> str:
    return " ".join(description.casefold().replace("-", " ").replace("_", " ").split())
