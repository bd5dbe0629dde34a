"""Training batches, made on the training device: real pairs, modelled pairs and clean pictures."""

import torch
from torch import Tensor

from litter_lab.training.enhancer.recipe import EnhancerRecipe
from litter_lab.training.enhancer.water import submerge, uniform
from litter_perception.enhance.head import view_of


class Batches:
    """Takes square pictures as bytes, (count, side, side, 3); `photos` may be empty."""

    def __init__(
        self, recipe: EnhancerRecipe, raws: Tensor, references: Tensor, photos: Tensor
    ) -> None:
        self._pairs = torch.cat([raws, references], dim=3)
        self._clean_sets = [references, photos] if len(photos) else [references]
        self._recipe = recipe

    def draw(self) -> tuple[Tensor, Tensor]:
        """Inputs as bytes, and their targets from 0 to 1."""
        recipe = self._recipe
        modelled_count = round(recipe.batch * recipe.modelled_share)
        clean_count = round(recipe.batch * recipe.clean_share)
        real = self._real(recipe.batch - modelled_count - clean_count)
        modelled = submerge(_with_full_contrast(self._clean(modelled_count)))
        clean = self._clean(clean_count)
        inputs = torch.cat([real[0], modelled[0], clean])
        return (255 * inputs).round().byte(), torch.cat([real[1], modelled[1], clean])

    def _real(self, count: int) -> tuple[Tensor, Tensor]:
        """Real pairs; most as another camera in another water would have seen them."""
        raw, reference = self._crops(self._pairs, count).chunk(2, dim=3)
        varied = uniform(raw, 0, 1) < self._recipe.varied_share
        # Exchanging blue and green turns coastal water into ocean water.
        exchanged = varied & (uniform(raw, 0, 1) < 0.5)
        raw, reference = (
            torch.where(exchanged, torch.cat([one[..., :2].flip(3), one[..., 2:]], dim=3), one)
            for one in (raw, reference)
        )
        blue, green, red = raw.split(1, dim=3)
        raw = torch.cat([blue, green.lerp(blue, exchanged * uniform(raw, 0, 0.8)), red], dim=3)
        other = raw.lerp(reference, uniform(raw, -0.6, 0.6).clamp(min=0))
        exposure = uniform(raw, -0.3, 0.3) + uniform(raw, -0.15, 0.15, channels=3)
        other = other * exposure.exp() + uniform(raw, -0.06, 0.06, channels=3)
        return torch.where(varied, other.clamp(0, 1), raw), reference

    def _clean(self, count: int) -> Tensor:
        sets = self._clean_sets
        counts = [len(range(start, count, len(sets))) for start in range(len(sets))]
        return torch.cat([self._crops(*job) for job in zip(sets, counts, strict=True)])

    def _crops(self, pictures: Tensor, count: int) -> Tensor:
        """Random crops, half of them mirrored, sampled without blur as a thumbnail is."""
        device, side = pictures.device, pictures.shape[1]
        extent = 1 - 0.4 * torch.rand(2, count, 1, device=device) ** 2
        start = (1 - extent) * torch.rand(2, count, 1, device=device)
        steps = torch.linspace(0, 1, self._recipe.side_px, device=device)
        rows, columns = ((start + extent * steps) * (side - 1)).round().long()
        mirrored = torch.rand(count, 1, device=device) < 0.5
        columns = torch.where(mirrored, columns.flip(1), columns)
        chosen = torch.randint(len(pictures), (count, 1, 1), device=device)
        pixels = (chosen * side + rows[:, :, None]) * side + columns[:, None]
        sampled = pictures.flatten(0, 2).index_select(0, pixels.flatten())
        return sampled.view(*pixels.shape, pictures.shape[3]) / 255


def _with_full_contrast(pictures: Tensor) -> Tensor:
    """Haze cannot be told from a dull subject, so a target must not be dull."""
    stretched = view_of(255 * pictures).stretched.permute(0, 2, 3, 1) + 0.5
    return pictures.lerp(stretched, uniform(pictures, 0.6, 1))
