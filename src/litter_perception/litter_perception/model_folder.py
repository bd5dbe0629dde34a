"""A trained model on disk: `model.json`, safetensors weights and a card. Any stage's fits it."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from litter_perception.errors import ModelError

FORMAT_VERSION = 1
MANIFEST_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
CARD_FILE = "README.md"
SHIPPED_MODELS = Path(__file__).parent / "data" / "models"


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    kind: str
    """Which code runs it, such as `sonar`."""
    terms: str
    """Who may use the weights, in a line."""
    config: dict[str, Any]
    """Whatever that kind of model needs besides its weights."""

    @classmethod
    def open(cls, path: Path, kinds: tuple[str, ...] = ()) -> "ModelFolder":
        """Reads a folder, which must hold one of `kinds` if any are given."""
        try:
            manifest = json.loads((path / MANIFEST_FILE).read_bytes())
            if manifest["format_version"] > FORMAT_VERSION:
                raise ModelError(
                    f"{path} has model format {manifest['format_version']}, but this release "
                    f"reads up to {FORMAT_VERSION}; upgrade litter"
                )
            folder = cls(path, manifest["kind"], manifest["terms"], manifest["config"])
        except OSError:
            raise ModelError(f"{path} is not a model folder: it has no {MANIFEST_FILE}") from None
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{path / MANIFEST_FILE} is damaged: {error!r}") from None
        if kinds and folder.kind not in kinds:
            raise ModelError(f"{path} holds a {folder.kind} model; expected {' or '.join(kinds)}")
        if not folder.weights.is_file():
            raise ModelError(f"{path} has no {WEIGHTS_FILE}")
        return folder

    @property
    def weights(self) -> Path:
        return self.path / WEIGHTS_FILE

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that decides the model's output, wherever the folder lies."""
        digest = hashlib.sha256(json.dumps(self.config, sort_keys=True).encode())
        for file in sorted(self.path.rglob("*")):
            if file.suffix in (".safetensors", ".npz"):
                digest.update(file.read_bytes())
        return digest.hexdigest()

    def write_manifest(self) -> None:
        manifest = {
            "format_version": FORMAT_VERSION,
            "kind": self.kind,
            "terms": self.terms,
            "config": self.config,
        }
        (self.path / MANIFEST_FILE).write_text(json.dumps(manifest, indent=2) + "\n")
