"""Handlings and kinds, with the real text tower."""

import pytest

from litter_perception.camera.networks.text import TextEmbedder
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.vocabulary import MAX_CLASSES, shipped_vocabulary
from litter_perception.camera.zero_shot.lexicon import Lexicon, _phrases
from litter_perception.camera.zero_shot.meanings import embed_phrases, handlings_of
from litter_perception.inference.runtime import InferenceSettings, Runtime

MEANINGS = {
    "hazard": "gillnet, longline, lobster pot, nets, ghost gear, mooring line, wire, Fischernetz, "
    "fishing_gear, plastic net, a bag on a rope",
    "inspect": "fish, diver, crab, plant, bottlenose dolphin, glass sponge, a turtle in a bag, "
    "bomb, artillery shell, gas cylinder, amphora, xyzzy",
    "collect": "tire, tyre, plastic bottle, soda can, can, bag, trash",
}


@pytest.fixture(scope="module")
def embedder():
    return TextEmbedder(Runtime(InferenceSettings(), prepare=True))


def lexicon_of(text, folder, embedder):
    (folder / "words.yaml").write_text(text)
    return Lexicon(CameraSettings(vocabulary=str(folder / "words.yaml")), embedder)


def test_a_prompt_inherits_the_handling_of_what_it_means(embedder):
    expected = {name: one for one, names in MEANINGS.items() for name in names.split(", ")}
    assert dict(zip(expected, handlings_of(list(expected), embedder), strict=True)) == expected


def test_a_stated_handling_wins_and_one_doubtful_phrase_stops_collecting(embedder, tmp_path):
    text = """
classes: {pot: lobster pot, mixed: [tire, bomb], tire: , odd: xyzzy}
handling: {collect: odd}
"""
    assert lexicon_of(text, tmp_path, embedder).handlings[1:5] == (
        ("hazard", "inspect", "collect", "collect")
    )


def test_a_vocabulary_that_lists_fish_as_a_distractor_reports_it_as_an_animal(embedder, tmp_path):
    text = "format_version: 1\nclasses: {tire: }\ndistractors: [sand, a fish]"
    lexicon = lexicon_of(text, tmp_path, embedder)
    shares = lexicon.class_shares(embed_phrases(["a fish"], embedder))
    assert lexicon.classes[shares.argmax()] == "animal"
    assert "animal" in lexicon.not_litter


@pytest.mark.parametrize(
    ("seen", "kind"), [("a plastic bottle", "bottle"), ("a fishing net", "net"), ("a rope", "rope")]
)
def test_a_material_does_not_hide_an_entangling_kind(embedder, seen, kind):
    lexicon = Lexicon(CameraSettings(), embedder)
    assert (
        lexicon.kind(embed_phrases([seen], embedder)[0], lexicon.classes.index("plastic")) == kind
    )


def test_nor_does_a_prompt(embedder):
    lexicon = Lexicon(CameraSettings(prompts=("bag",)), embedder)
    assert lexicon.kind(embed_phrases(["a fishing net"], embedder)[0], 1) == "net"


def test_borrowed_classes_give_way_to_prompts():
    assert "animal" not in _phrases(shipped_vocabulary(), ("animal",)).not_litter
    full = _phrases(shipped_vocabulary(), tuple(f"thing {n}" for n in range(MAX_CLASSES)))
    assert not full.not_litter
    assert "a fish" in full.distractors
