"""Pretrained weights from Hugging Face: pinned by revision, and fetched only when asked for."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from litter_perception.errors import ModelError

logger = logging.getLogger(__name__)

_downloads_allowed = ContextVar("downloads_allowed", default=False)


@contextmanager
def downloads(*, allowed: bool) -> Iterator[None]:
    token = _downloads_allowed.set(allowed)
    try:
        yield
    finally:
        _downloads_allowed.reset(token)


def downloads_allowed() -> bool:
    return _downloads_allowed.get()


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str
    files: tuple[str, ...]
    terms: str

    def folder(self) -> Path:
        """The local copy. It touches the network only inside `downloads(allowed=True)`."""
        paths = [self._file(name) for name in self.files]
        return paths[0].parent

    def _file(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        local = try_to_load_from_cache(self.repository, name, revision=self.revision)
        if isinstance(local, str):
            return Path(local)
        if not downloads_allowed():
            raise ModelError(
                f"{self.repository} is not on this machine; "
                "run `litter models prepare` with the same arguments as this launch"
            )
        logger.info("Downloading %s of %s (%s).", name, self.repository, self.terms)
        try:
            return Path(hf_hub_download(self.repository, name, revision=self.revision))
        except OSError as error:
            reason = str(error).partition("\n")[0]
            raise ModelError(f"cannot download {name} of {self.repository}: {reason}") from error
