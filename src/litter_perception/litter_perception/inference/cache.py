"""The folder of prepared models."""

import hashlib
import os
from pathlib import Path

import platformdirs

COMPILED_SUFFIX = ".compiled"
"""Of a network as compiled for this machine alone."""


def cache_dir() -> Path:
    return Path(os.environ.get("LITTER_CACHE") or platformdirs.user_cache_dir("litter"))


def prepared_path(name: str, fingerprint: str, suffix: str = "") -> Path:
    digest = hashlib.sha256(fingerprint.encode()).hexdigest()[:16]
    return cache_dir() / "networks" / f"{name}-{digest}{suffix}"
