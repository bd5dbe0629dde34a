import runpy
from pathlib import Path

from litter_perception.node_settings import NODE_SETTINGS

DOCS = Path(__file__).parents[2] / "docs"


def test_tables_of_settings_are_current():
    page = (DOCS / "nodes.md").read_text("utf-8")
    regenerated = runpy.run_path(str(DOCS / "generate_nodes.py"))["regenerated"]
    assert all(f"<!-- table: {name} -->" in page for name in ("arguments", *NODE_SETTINGS))
    assert page == regenerated(page), "run: ./litter exec python docs/generate_nodes.py"
