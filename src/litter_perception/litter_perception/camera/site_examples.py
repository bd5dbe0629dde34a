"""What the site memory holds, and the file that keeps it from one dive to the next."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.errors import SettingsError
from litter_perception.files import staged
from litter_perception.segmentation import BACKGROUND

FORMAT_VERSION = 1
FEATURES = 384
MAX_EXAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Example:
    """One object that a pilot judged."""

    is_litter: bool
    label: str
    """The pilot's for litter; otherwise what it was mistaken for."""
    stamp_ns: int
    descriptor: Floats
    picture_jpeg: bytes


def read_site_file(path: Path) -> tuple[Example, ...]:
    try:
        content = json.loads(path.expanduser().read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise SettingsError(
                f"the site file {path} has format {content['format_version']}, but this release "
                f"reads up to {FORMAT_VERSION}; upgrade litter"
            )
        return tuple(map(_read_example, content["examples"]))
    except OSError as error:
        raise SettingsError(f"cannot read the site file {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError) as error:
        raise SettingsError(f"{path} is damaged, or is no site file: {error!r}") from None


def write_site_file(path: Path, examples: Sequence[Example]) -> None:
    content = {"format_version": FORMAT_VERSION, "examples": list(map(_write_example, examples))}
    try:
        with staged(path.expanduser().resolve()) as draft:
            draft.write_text(json.dumps(content, indent=1) + "\n")
    except OSError as error:
        raise SettingsError(f"cannot write the site file {path}: {error.strerror}") from None


def _read_example(entry: dict[str, object]) -> Example:
    match entry:
        case {
            "is_litter": bool(is_litter),
            "label": str(label),
            "stamp_ns": int(stamp_ns),
            "descriptor": str(packed),
            "picture_jpeg": str(picture),
        } if label.strip() not in ("", BACKGROUND) and 0 <= stamp_ns < 2**63:
            descriptor = np.frombuffer(base64.b64decode(packed), "<f4")
            if len(descriptor) == FEATURES and abs(np.linalg.norm(descriptor) - 1) < 0.01:
                return Example(is_litter, label, stamp_ns, descriptor, base64.b64decode(picture))
    raise ValueError("an example is incomplete")


def _write_example(example: Example) -> dict[str, object]:
    return {
        "is_litter": example.is_litter,
        "label": example.label,
        "stamp_ns": example.stamp_ns,
        "descriptor": base64.b64encode(example.descriptor.astype("<f4").tobytes()).decode(),
        "picture_jpeg": base64.b64encode(example.picture_jpeg).decode(),
    }
