"""The weights that training starts from: random, ImageNet's, or another sonar model's."""

from litter_lab.training.imagenet import RESNETS, resnet_weights
from litter_lab.training.sonar.recipe import SonarRecipe
from litter_perception.errors import ModelError
from litter_perception.sonar.model import SonarConfig, SonarModel
from litter_perception.sonar.network import SonarNetwork


def initial_network(
    config: SonarConfig, recipe: SonarRecipe, start: SonarModel | None
) -> SonarNetwork:
    if recipe.pretrained:
        return _from_imagenet(config)
    network = SonarNetwork(config.design, len(config.classes))
    if start is None:
        return network
    weights, known = start.build().state_dict(), start.config.classes
    for name, head in network.state_dict().items():
        if "segmentation_head" in name:
            # A class that the model knows keeps its output; a new one starts as any object's.
            outputs = weights[name][1:].mean(dim=0) + 0.1 * head
            for index, label in enumerate(config.classes):
                if label in known:
                    outputs[index] = weights[name][known.index(label)]
            weights[name] = outputs
    network.load_state_dict(weights)
    return network


def _from_imagenet(config: SonarConfig) -> SonarNetwork:
    encoder = config.design.encoder
    source = {"file": str(resnet_weights(encoder))} if encoder in RESNETS else {}
    try:
        return SonarNetwork(config.design, len(config.classes), source)
    except (OSError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        raise ModelError(f"no ImageNet weights for {encoder} ({reason}); pass --scratch") from None
