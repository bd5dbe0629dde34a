"""The cut and converted networks against the libraries' own whole models."""

import cv2
import numpy as np
import pytest

from litter_perception.camera.networks.pixels import network_input
from litter_perception.camera.networks.sam import Sam
from litter_perception.camera.networks.siglip import SIGLIP, Siglip
from litter_perception.camera.networks.text import TOKENIZER, TextEmbedder
from litter_perception.inference.hub import downloads
from litter_perception.inference.runtime import InferenceSettings, Runtime


@pytest.fixture(scope="module")
def runtime():
    return Runtime(InferenceSettings(), prepare=True)


@pytest.fixture(scope="module")
def open_clip_model():
    from litter_perception.camera.networks.siglip_modules import load_siglip

    with downloads(allowed=True):
        return load_siglip(SIGLIP.folder()).requires_grad_(False)


def test_an_image_embedding_agrees_with_open_clips(runtime, open_clip_model, tire_view):
    import torch

    image, clip = network_input(tire_view.frame.image_bgr, 224, 224), Siglip(runtime)
    pixels = torch.tensor(image).permute(0, 3, 1, 2) / 127.5 - 1
    expected = open_clip_model.encode_image(pixels, normalize=True).numpy()[0]
    assert clip.embed(clip.tokens(image), np.ones((1, 1, 196)))[0, 0] @ expected > 0.98


def test_a_text_embedding_agrees_with_open_clips(runtime, open_clip_model):
    from open_clip.tokenizer import canonicalize_text
    from transformers import PreTrainedTokenizerFast

    text, embedder = "A torn  fishing_net, half-buried!", TextEmbedder(runtime)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(TOKENIZER.folder() / "tokenizer.json"), pad_token="<pad>"
    )
    tokens = tokenizer(
        canonicalize_text(text), padding="max_length", max_length=64, return_tensors="pt"
    ).input_ids
    expected = open_clip_model.encode_text(tokens, normalize=True).numpy()[0]
    assert embedder([text])[0] @ expected > 0.995


def test_sam_outlines_what_is_in_a_box(runtime, tire_view):
    truths = [tire_view.bodies[kind][0] for kind in ("bag", "rock")]
    regions = Sam(runtime).regions_in_boxes(tire_view.frame.image_bgr, [one.box for one in truths])
    assert min(found.iou(truth) for found, truth in zip(regions, truths, strict=True)) > 0.7


def test_sam_outlines_the_whole_object_at_a_point(runtime, tire_view):
    sam = Sam(runtime)
    for kind in ("bag", "tire"):
        truth = tire_view.bodies[kind][0]
        depths = cv2.distanceTransform(np.pad(truth.mask, 1).view(np.uint8), cv2.DIST_L2, 3)
        x, y = np.add(cv2.minMaxLoc(depths)[3], truth.box[:2]) - 1
        assert sam.region_at(tire_view.frame.image_bgr, x, y).iou(truth) > 0.6
