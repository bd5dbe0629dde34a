"""Loads transformers' models without its progress bars and notes, which users cannot act on."""

from pathlib import Path
from typing import Any

import torch
import transformers


def load_pretrained(model_class: Any, folder: Path) -> torch.nn.Module:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # SAM 2.1's folder describes the video model, of which the image model is a part.
    config = model_class.config_class.from_json_file(folder / "config.json")
    return model_class.from_pretrained(folder, config=config)
