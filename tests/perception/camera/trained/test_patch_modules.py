import torch

from litter_perception.camera.trained.config import FEATURES, PatchConfig
from litter_perception.camera.trained.patch_modules import Head, from_cells, neighbours, to_cells


def test_a_patch_holds_its_own_square_of_the_picture():
    picture = torch.arange(2 * 14 * 21).view(1, 2, 14, 21)
    cells = to_cells(picture)
    assert torch.equal(cells[0, 1, 2, :, 1], picture[0, 1, 7:14, 14:21].flatten())
    assert torch.equal(from_cells(cells), picture)


def test_neighbours_are_in_reading_order_and_repeat_the_edge():
    around = neighbours(torch.arange(12).view(1, 3, 4, 1))[0, ..., 0]
    assert around[1, 1].tolist() == [0, 1, 2, 4, 5, 6, 8, 9, 10]
    assert around[0, 0].tolist() == [0, 0, 1, 0, 0, 1, 4, 4, 5]


def test_a_fully_centred_head_ignores_what_all_patches_share():
    torch.manual_seed(0)
    head = Head(PatchConfig(classes=("background", "can"), centring=1))
    features, blend = torch.randn(1, 3, 4, FEATURES), torch.rand(1, 3, 4, 49, 9).softmax(4)
    tinted = features + torch.randn(FEATURES)
    torch.testing.assert_close(head(tinted, blend), head(features, blend), atol=1e-5, rtol=0)
