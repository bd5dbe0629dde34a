import json

import pytest

from litter_perception.errors import ModelError
from litter_perception.model_folder import ModelFolder


@pytest.fixture
def folder(tmp_path):
    model = ModelFolder(tmp_path, "sonar", "Apache-2.0", {"classes": ["background", "tire"]})
    model.write_manifest()
    model.weights.write_bytes(b"first")
    return tmp_path


def test_fingerprint_follows_the_weights(folder):
    before = ModelFolder.open(folder).fingerprint
    (folder / "weights.safetensors").write_bytes(b"second")
    assert ModelFolder.open(folder).fingerprint != before


def test_newer_format_is_refused_by_name(folder):
    (folder / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ModelError, match="model format 99"):
        ModelFolder.open(folder)


def test_model_of_another_stage_is_refused(folder):
    with pytest.raises(ModelError, match="holds a sonar model; expected camera"):
        ModelFolder.open(folder, ("camera",))
