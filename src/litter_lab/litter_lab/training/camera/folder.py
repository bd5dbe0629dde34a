"""Writes the parts of a camera model's folder."""

from collections.abc import Mapping
from pathlib import Path

from litter_lab.training.camera.threshold import describe_scores
from litter_perception.camera.trained.config import TrainedConfig
from litter_perception.model_folder import CARD_FILE, ModelFolder


def write_manifest(path: Path, kind: str, terms: str, config: TrainedConfig) -> ModelFolder:
    folder = ModelFolder(path, kind, terms, config.model_dump(mode="json"))
    folder.write_manifest()
    return folder


def write_card(folder: ModelFolder, facts: Mapping[str, str], scores: Mapping[str, float]) -> None:
    rows = {
        "Terms": folder.terms,
        "Classes": ", ".join(folder.config["classes"][1:]),
        "Not litter": ", ".join(folder.config["not_litter"]) or "none",
        **facts,
        "Threshold": str(folder.config["threshold"]),
        "On the frames that chose the threshold": describe_scores(scores),
    }
    lines = [f"- **{name}:** {text}" for name, text in rows.items()]
    (folder.path / CARD_FILE).write_text("\n".join(["# Camera model", "", *lines, ""]), "utf-8")
