import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litter_lab.research.paper.algorithm import post_process, prompt_points, similarity_map
from litter_perception.errors import ModelError
from litter_perception.segmentation import Box, Region


def block(x, y, width, height):
    return Region(Box(x, y, width, height), np.ones((height, width), bool))


def test_points_are_the_patches_above_the_threshold_and_as_many_of_the_last():
    similarities = np.full((4, 5), 0.02, np.float32)
    similarities[1, 3], similarities[2, 3] = 0.1, 0.095
    similarities[0, 0], similarities[3, 1] = -0.05, -0.04
    itsm = similarity_map(similarities, 500, 200)
    object_xy, background_xy = prompt_points(itsm, 4, 5)
    assert (itsm.min(), itsm.max()) == pytest.approx((0, 1), abs=1e-6)
    assert sorted(object_xy.tolist()) == [[350, 75], [350, 125]]
    assert sorted(background_xy.tolist()) == [[50, 25], [150, 175]]


def test_masks_outside_the_area_limits_are_dropped():
    masks = [block(0, 0, 2, 2), block(10, 0, 5, 5), block(20, 0, 10, 10)]
    assert [members for _, members in post_process(masks, 5, 50, 0.8)] == [[1]]


def test_a_merged_mask_does_not_come_out_again():
    masks = [block(1, 0, 10, 10), block(5, 5, 10, 10), block(0, 0, 10, 10)]
    results = post_process(masks, 0, 1000, 0.8)
    assert [(mask.area, members) for mask, members in results] == [(110, [2, 0]), (100, [1])]


def test_only_the_largest_contour_is_kept_and_it_is_filled():
    mask = np.zeros((10, 20), bool)
    mask[:, :10] = mask[0, 19] = True
    mask[4:6, 4:6] = False
    ((kept, _),) = post_process([Region.from_mask(mask)], 0, 1000, 0.8)
    assert (kept.box, kept.area) == (Box(0, 0, 10, 10), 100)


@given(st.lists(st.builds(block, *[st.integers(1, 20)] * 4), max_size=8), st.floats(0.5, 1))
def test_each_mask_of_a_fitting_size_ends_in_exactly_one_result(masks, overlap):
    results = post_process(masks, 20, 200, overlap)
    members = sorted(itertools.chain.from_iterable(members for _, members in results))
    assert members == [index for index, mask in enumerate(masks) if 20 <= mask.area <= 200]
    for merged, members in results:
        assert all(merged.overlap(masks[index]) == masks[index].area for index in members)


@pytest.fixture(scope="module")
def original_sam():
    from litter_lab.research.paper.networks import SAM_BASE
    from litter_lab.research.paper.sam_modules import load_sam
    from litter_perception.inference.hub import downloads

    with downloads(allowed=True):
        return load_sam(SAM_BASE.folder() / "model.safetensors")


def test_the_hubs_weights_decode_as_in_transformers(original_sam):
    import torch
    from safetensors.torch import load_file
    from transformers import SamConfig, SamModel

    from litter_lab.research.paper.networks import PADDING, SAM_BASE
    from litter_lab.research.paper.sam_modules import Decoder

    weights = load_file(SAM_BASE.folder() / "model.safetensors")
    # The original's layer norms have PyTorch's default epsilon, which transformers changed.
    config = SamConfig(
        vision_config={"num_hidden_layers": 1}, mask_decoder_config={"layer_norm_eps": 1e-5}
    )
    reference = SamModel(config).eval()
    reference.load_state_dict(weights, strict=False)
    reference.prompt_encoder.shared_embedding = reference.shared_image_embedding
    encoding = torch.randn(1, 256, 64, 64, generator=torch.Generator().manual_seed(0)) / 8
    points = torch.tensor([[300.0, 200], [800, 600], [0, 0]])
    with torch.inference_mode():
        logits, _ = Decoder(original_sam, PADDING)(
            encoding, (points + 0.5) / 1024, torch.tensor([2, 1, 0])
        )
        expected = reference(
            image_embeddings=encoding,
            input_points=points[None, None, :2],
            input_labels=torch.tensor([[[1, 0]]]),
        )
    torch.testing.assert_close(logits, expected.pred_masks[0, 0], atol=0.02, rtol=0.01)


def test_an_original_checkpoint_loads_and_another_file_is_refused(original_sam, tmp_path):
    import torch

    from litter_lab.research.paper.sam_modules import load_sam

    path = tmp_path / "sam.pth"
    torch.save(original_sam.state_dict(), path)
    assert load_sam(path).image_encoder.pos_embed.equal(original_sam.image_encoder.pos_embed)
    path.write_text("not a checkpoint")
    with pytest.raises(ModelError, match="not a checkpoint of SAM"):
        load_sam(path)


def test_any_open_clip_vit_gives_a_unit_vector_for_each_patch(tmp_path):
    import json

    import open_clip
    import torch
    from safetensors.torch import save_file

    from litter_lab.research.paper.networks import Clip
    from litter_perception.inference.runtime import InferenceSettings, Runtime

    config = {
        "embed_dim": 16,
        "vision_cfg": {"image_size": 64, "patch_size": 16, "width": 64, "layers": 1},
        "text_cfg": {"width": 32, "heads": 1, "layers": 1},
    }
    torch.manual_seed(0)
    save_file(open_clip.CLIP(**config).state_dict(), tmp_path / "open_clip_model.safetensors")
    (tmp_path / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    clip = Clip(f"local-dir:{tmp_path}", Runtime(InferenceSettings(device="torch"), prepare=True))
    patches = clip.patches(np.zeros((90, 160, 3), np.uint8))
    assert (patches.shape, clip.texts(["a net", "a rope"]).shape) == ((4, 4, 16), (2, 16))
    np.testing.assert_allclose(np.linalg.norm(patches, axis=2), 1, atol=1e-5)
