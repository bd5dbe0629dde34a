"""What decided a run's results: the release, every setting, and the hash of each model."""

import hashlib
from collections.abc import Collection
from importlib import metadata
from pathlib import Path
from typing import Any

from litter_lab.datasets.tables import read_versioned_json
from litter_perception.camera.networks.dino import DINO
from litter_perception.camera.networks.sam import SAM
from litter_perception.camera.networks.siglip import SIGLIP
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.trained.config import PATCH_KIND, open_camera_model
from litter_perception.configuration import Configuration
from litter_perception.enhance.learned import open_model
from litter_perception.node_settings import NODE_SETTINGS, OFF
from litter_perception.sonar.model import SonarModel
from litter_perception.sonar.settings import HIGHLIGHTS_MODEL

FORMAT_VERSION = 1
RUN_FILE = "run.json"


def describe_run(
    configuration: Configuration, sensors: Collection[str] = ("camera", "sonar")
) -> dict[str, Any]:
    """Only the models of `sensors` are listed. A pretrained one is known by its revision."""
    camera, sonar = configuration.camera_segmenter, configuration.sonar_segmenter
    models: dict[str, str] = {}
    if "camera" in sensors and camera.topic != OFF:
        models |= _camera_models(camera)
    if "sonar" in sensors and sonar.topic != OFF and sonar.model != HIGHLIGHTS_MODEL:
        models[sonar.model] = SonarModel.open(sonar.model).folder.fingerprint
    return {
        "format_version": FORMAT_VERSION,
        "litter_version": _release(),
        "models": models,
        "settings": {
            node: getattr(configuration, node).model_dump(mode="json") for node in NODE_SETTINGS
        },
    }


def read_run(folder: Path) -> dict[str, Any] | None:
    """The description that lies beside a recording, if one does."""
    path = folder / RUN_FILE
    return read_versioned_json(path, FORMAT_VERSION) if path.is_file() else None


def _camera_models(settings: CameraSettings) -> dict[str, str]:
    models, pretrained = {}, [DINO, SAM, SIGLIP]
    files = [settings.site_file] if settings.site_file else []
    if settings.takes_detections:
        pretrained = [SAM]
    elif settings.model.lower().endswith(".onnx"):
        files, pretrained = [*files, settings.model], [SAM]
    elif settings.model.partition(":")[0] not in ("zero_shot", "paper"):
        folder = open_camera_model(settings.model)
        models[settings.model] = folder.fingerprint
        pretrained = [DINO] if folder.kind == PATCH_KIND else []
    if settings.enhancer not in (OFF, "classical"):
        models[settings.enhancer] = open_model(settings.enhancer).fingerprint
    for name in files:
        # A live node starts a site file that does not exist yet.
        if (path := Path(name).expanduser()).is_file():
            models[name] = hashlib.sha256(path.read_bytes()).hexdigest()
    return models | {model.repository: model.revision for model in pretrained}


def _release() -> str:
    """pip installs one distribution, and colcon one for each package."""
    installed = (
        one for name in ("litter", "litter_lab") for one in metadata.distributions(name=name)
    )
    return next((distribution.version for distribution in installed), "not installed")
