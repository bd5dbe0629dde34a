"""The folder of prepared models."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    return Path(os.environ.get("LITTER_CACHE") or platformdirs.user_cache_dir("litter"))
