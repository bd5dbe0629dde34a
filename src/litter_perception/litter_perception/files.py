"""Writing files and folders so that a crash or a full disk never leaves half of one."""

import fcntl
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yields a place to write a file or folder, which becomes `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".partial-{zlib.crc32(os.fsencode(path.name)):08x}-"
    for scratch in path.parent.glob(f"{prefix}*"):
        _remove_if_abandoned(scratch)
    with TemporaryDirectory(dir=path.parent, prefix=prefix) as name, _opened(Path(name)) as held:
        with suppress(OSError):  # Some network drives have no locks.
            fcntl.flock(held, fcntl.LOCK_EX)
        draft = Path(name) / path.name
        yield draft
        if path.is_dir():
            path.rename(Path(name) / f"{path.name}.replaced")
        draft.replace(path)


def _remove_if_abandoned(scratch: Path) -> None:
    """A process that was killed outright could not tidy up, and holds its lock no more."""
    with suppress(OSError), _opened(scratch) as held:
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # An empty one may be new, and about to be locked.
        if any(scratch.iterdir()):
            shutil.rmtree(scratch)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
