"""The ImageNet weights that training may start from, pinned by revision."""

from pathlib import Path

from litter_perception.inference import hub

RESNETS = {
    name: hub.HubModel(f"timm/{name}.a1_in1k", revision, ("model.safetensors",), "Apache-2.0")
    for name, revision in {
        "resnet18": "491b427b45c94c7fb0e78b5474cc919aff584bbf",
        "resnet34": "0e8757122c4c09b15fb9300c0fd09b3fe89e28bf",
        "resnet50": "767268603ca0cb0bfe326fa87277f19c419566ef",
    }.items()
}


def resnet_weights(name: str) -> Path:
    """A safetensors file, downloaded if need be."""
    with hub.downloads(allowed=True):
        return RESNETS[name].folder() / "model.safetensors"
