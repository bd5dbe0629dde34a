import json

import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from typer.testing import CliRunner

from litter_cli.main import build_app
from litter_lab.datasets.coco import encode_region
from litter_lab.datasets.load import load_dataset
from litter_lab.training.sonar.batches import Batches
from litter_lab.training.sonar.recipe import PRESETS, SonarRecipe
from litter_lab.training.sonar.splits import load_splits
from litter_lab.training.sonar.train import TrainingData, train_sonar
from litter_perception.errors import InputError
from litter_perception.sonar.model import SonarModel
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings

QUICK = SonarRecipe().changed(
    design={"encoder_depth": 3, "decoder_channels": (16, 8), "input_scale": 0.4},
    augmentation={"crop_px": 160},
    pretrained=False,
    simulated_pings=0,
    bottom_pings=0,
    batch=4,
    steps=4,
    rounds=2,
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A user's own data: bright discs on speckle, with palette masks and a class of their own."""
    folder, rng = tmp_path_factory.mktemp("site"), np.random.default_rng(0)
    for name in ("images", "masks"):
        (folder / name).mkdir()
    for index in range(8):
        mask = np.zeros((240, 160), np.uint8)
        cv2.circle(mask, rng.integers(40, 120, 2).tolist(), 18, 1, cv2.FILLED)
        echoes = rng.normal(70, 10, mask.shape) + 120 * mask
        cv2.imwrite(str(folder / "images" / f"{index}.png"), echoes.astype(np.uint8))
        palette = Image.fromarray(mask)
        palette.putpalette([0, 0, 0, 200, 30, 30])
        palette.save(folder / "masks" / f"{index}.png")
    (folder / "labels.json").write_text('["background", "mooring", "tire"]')
    return folder


def train(site, recipe, out, **options):
    data = TrainingData(*load_splits(site, None, None))
    return train_sonar(data, recipe, out, device="torch", **options)


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


def test_a_trained_folder_finds_the_users_class(site, tmp_path):
    figures = train(site, QUICK.changed(steps=80, learning_rate=0.01), tmp_path / "model")
    assert figures["IoU of mooring"] > 0.7
    segmenter = SonarSegmenter(SonarSettings(model=str(tmp_path / "model"), device="torch"))
    result = segmenter(Ping(cv2.imread(str(site / "images" / "0.png"), cv2.IMREAD_GRAYSCALE)))
    assert [result.label(one) for one in result.instances] == ["mooring"]
    assert "IoU of mooring" in (tmp_path / "model" / "README.md").read_text()
    assert cv2.imread(str(tmp_path / "model" / "curves.png")) is not None


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(site, tmp_path, monkeypatch):
    train(site, QUICK, tmp_path / "unbroken")
    draw, draws = Batches.draw, []

    def draw_until_killed(batches, step):
        draws.append(1)
        if len(draws) == 4:
            raise KeyboardInterrupt
        return draw(batches, step)

    monkeypatch.setattr(Batches, "draw", draw_until_killed)
    with pytest.raises(KeyboardInterrupt):
        train(site, QUICK, tmp_path / "broken")
    assert not (tmp_path / "broken").exists()
    with pytest.raises(InputError, match="unfinished run with other settings"):
        train(site, QUICK.changed(seed=1), tmp_path / "broken")
    train(site, QUICK, tmp_path / "broken")
    assert len(draws) == 6
    assert weights(tmp_path / "broken") == weights(tmp_path / "unbroken")
    assert not (tmp_path / "broken.checkpoint").exists()


def test_fine_tuning_keeps_the_outputs_of_known_classes_and_the_terms(site, tmp_path):
    shipped = SonarModel.open("debris")
    barely = PRESETS["fine-tune"].changed(steps=1, batch=2, learning_rate=1e-9)
    train(
        site, barely.changed(simulated_pings=0, bottom_pings=0), tmp_path / "model", start=shipped
    )
    tuned = SonarModel.open(tmp_path / "model")
    before, after = (one.build().body.segmentation_head[0].weight for one in (shipped, tuned))
    torch.testing.assert_close(after[2], before[shipped.config.classes.index("tire")])
    assert shipped.folder.terms in tuned.folder.terms


def test_the_command_fine_tunes_on_coco_with_clean_and_boxed_bottoms(site, tmp_path):
    samples = load_dataset(site).samples[:3]
    coco = {
        "images": [
            {"id": id, "file_name": f"images/{one.name}", "width": 160, "height": 240}
            for id, one in enumerate(samples)
        ],
        "categories": [{"id": 7, "name": "mooring"}],
        "annotations": [
            {
                "id": id,
                "image_id": id,
                "category_id": 7,
                **encode_region(one.truth().instances[0].region, 160, 240),
            }
            for id, one in enumerate(samples)
        ],
    }
    (site / "site.json").write_text(json.dumps(coco))
    (tmp_path / "recipe.yaml").write_text("batch: 2\nsimulated_pings: 2\nbottom_pings: 2")
    cv2.imwrite(str(tmp_path / "sand.png"), np.full((240, 160), 70, np.uint8))
    options = {"from": "debris", "steps": 2, "clean": tmp_path / "sand.png"}
    options |= {
        "seabed": site / "site.json",
        "recipe": tmp_path / "recipe.yaml",
        "out": tmp_path / "model",
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    result = CliRunner().invoke(
        build_app(), ["train", "sonar", str(site / "site.json"), *arguments], catch_exceptions=False
    )
    assert result.exit_code == 0
    assert SonarModel.open(tmp_path / "model").config.classes == (
        "background",
        "mooring",
        "unknown",
    )
    assert "4 of real bottoms, 2 simulated" in (tmp_path / "model" / "README.md").read_text()


def test_data_with_splits_is_never_fitted_whole(data):
    with pytest.raises(InputError, match="test frames must stay unseen"):
        load_splits(data / "fls", None, None)
    assert [len(one.samples) for one in load_splits(data / "fls", "scene_split/train", None)] == [
        944,
        203,
    ]
