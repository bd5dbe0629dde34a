"""The folder that a command writes into."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from litter_perception.errors import InputError
from litter_perception.files import staged

MARKER_FILE = ".litter-results"


@contextmanager
def results_folder(
    path: Path, *, overwrite: bool = False, reading: Path | Sequence[Path] = ()
) -> Iterator[Path]:
    """Yields a folder that becomes `path` when the block ends well, and vanishes otherwise.

    `overwrite` replaces only what a litter command wrote, so that a slip such as `--out .`
    cannot cost anybody their own files, and never the input that the command is `reading`.
    """
    path = path.resolve()
    inputs = [reading] if isinstance(reading, Path) else reading
    if any(one.resolve().is_relative_to(path) for one in inputs):
        raise InputError(f"{path} holds the input; choose another --out")
    # A shell that stands in a replaced folder would find it empty.
    if Path.cwd().is_relative_to(path):
        raise InputError(f"{path} holds the current folder; give --out a new folder inside it")
    if path.is_mount():
        raise InputError(f"{path} is a mount point; give --out a new folder inside it")
    if path.is_file():
        raise InputError(f"{path} is a file; --out takes a folder")
    if path.exists() and any(path.iterdir()):
        if not (path / MARKER_FILE).exists():
            raise InputError(f"{path} holds files that litter did not write; choose another --out")
        if not overwrite:
            raise InputError(f"{path} holds results; choose another --out, or pass --overwrite")
    with staged(path) as draft:
        draft.mkdir()
        (draft / MARKER_FILE).touch()
        yield draft
