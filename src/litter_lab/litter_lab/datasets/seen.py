"""Records what a model was fitted or tuned on, so that it is never scored on the same pictures."""

import hashlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from litter_lab.datasets.dataset import Sample

SEEN_FILE = "seen.txt"


def picture_key(sample: Sample) -> str:
    """The same for `batch_1/000008.JPG` and its copy `images/batch_1_000008.jpg`."""
    name = PurePosixPath(sample.name.removeprefix("images/")).with_suffix("")
    return hashlib.sha256("_".join(name.parts).encode()).hexdigest()[:12]


def add_seen(path: Path, keys: Iterable[str]) -> None:
    every = sorted(read_seen(path).union(keys))
    (path / SEEN_FILE).write_text("".join(f"{key}\n" for key in every))


def read_seen(path: Path) -> set[str]:
    return set((path / SEEN_FILE).read_text().split()) if (path / SEEN_FILE).exists() else set()
