"""The models that litter uses: their terms, preparing them, and carrying them to a vehicle."""

import tarfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from typing import NamedTuple, Protocol

from huggingface_hub.constants import HF_HUB_CACHE

from litter_lab.progress import progress
from litter_lab.research.paper.networks import SAM_BASE
from litter_perception.camera.networks.dino import DINO
from litter_perception.camera.networks.sam import SAM
from litter_perception.camera.networks.siglip import SIGLIP
from litter_perception.camera.networks.text import TOKENIZER
from litter_perception.camera.stage import CameraStage
from litter_perception.configuration import Configuration
from litter_perception.enhance.enhancer import Enhancer
from litter_perception.errors import InputError, ModelError
from litter_perception.files import staged
from litter_perception.inference.cache import COMPILED_SUFFIX, cache_dir
from litter_perception.model_folder import SHIPPED_MODELS, ModelFolder
from litter_perception.node_settings import OFF
from litter_perception.sonar.segmenter import SonarSegmenter


class Stage(Protocol):
    @property
    def device(self) -> str: ...


STAGES: dict[str, Callable[..., Stage]] = {
    "sonar_segmenter": SonarSegmenter,
    "enhancer": Enhancer,
    "camera_segmenter": partial(CameraStage, live=True),
}
PRETRAINED = {
    SIGLIP: "zero_shot, paper",
    TOKENIZER: "zero_shot, paper",
    SAM: "zero_shot",
    DINO: "zero_shot, trained",
    SAM_BASE: "paper",
}
ARCHIVE_ROOT = "litter-models-1"
"""The archive's top folder, which names its format."""


class Entry(NamedTuple):
    name: str
    used_by: str
    place: str
    terms: str


def list_models() -> Iterator[Entry]:
    for path in sorted(SHIPPED_MODELS.iterdir()):
        folder = ModelFolder.open(path)
        yield Entry(path.name.removeprefix(f"{folder.kind}_"), folder.kind, "shipped", folder.terms)
    for model, used_by in PRETRAINED.items():
        place = "not downloaded"
        with suppress(ModelError):
            model.folder()
            place = "downloaded"
        yield Entry(model.repository, used_by, place, model.terms)


def prepare_models(configuration: Configuration) -> Iterator[tuple[str, str, str]]:
    """Prepares each stage that is switched on, and yields its name, model and device."""
    for name, stage in STAGES.items():
        settings = getattr(configuration, name)
        if settings.topic != OFF:
            yield name, settings.model, stage(settings, prepare=True).device


def export_models(archive: Path, *, pretrained: bool) -> None:
    """Packs all that is prepared and, for vehicles that run PyTorch, the pretrained weights."""
    if archive.exists():
        raise InputError(f"{archive} exists already; choose another name")
    files = {
        f"cache/{name}": path
        for path in sorted(cache_dir().rglob("*"))
        if path.is_file()
        and path.suffix != COMPILED_SUFFIX
        and ".partial-" not in (name := path.relative_to(cache_dir()).as_posix())
    }
    for model in PRETRAINED if pretrained else ():
        with suppress(ModelError):
            paths = [model.folder() / name for name in model.files]
            files |= {f"hub/{path.relative_to(HF_HUB_CACHE).as_posix()}": path for path in paths}
    with staged(archive) as draft, tarfile.open(draft, "w", dereference=True) as packed:
        for name, path in progress(files.items(), "Packing"):
            packed.add(path, f"{ARCHIVE_ROOT}/{name}")


def import_models(archive: Path) -> None:
    """A prepared network appears whole or not at all, even if the archive was cut off."""
    roots = {"cache": cache_dir(), "hub": Path(HF_HUB_CACHE)}
    try:
        with tarfile.open(archive) as packed:
            places = {member: _place(member, roots, archive) for member in packed.getmembers()}
            # The file whose presence says "prepared" is the network's folder, so it is staged too.
            units: dict[Path, list[tarfile.TarInfo]] = {}
            for member, place in places.items():
                is_network = place.parent.parent == cache_dir() / "networks"
                units.setdefault(place.parent if is_network else place, []).append(member)
            for unit, members in progress(units.items(), "Unpacking"):
                with staged(unit) as draft:
                    for member in members:
                        _unpack(packed, member, draft / places[member].relative_to(unit))
    except tarfile.TarError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{archive} is not a whole archive of models: {reason}") from None


def _place(member: tarfile.TarInfo, roots: dict[str, Path], archive: Path) -> Path:
    parts = PurePosixPath(member.name).parts
    if parts[:1] != (ARCHIVE_ROOT,):
        raise InputError(
            f"{archive} holds '{member.name}', not the '{ARCHIVE_ROOT}' of `litter models export`; "
            "if a newer release wrote it, upgrade litter"
        )
    if not member.isfile() or len(parts) < 3 or parts[1] not in roots or ".." in parts:
        raise InputError(f"{archive} holds '{member.name}', which is no model file")
    return roots[parts[1]].joinpath(*parts[2:])


def _unpack(packed: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    content = packed.extractfile(member)
    assert content is not None
    with path.open("wb") as file:
        copyfileobj(content, file)
