"""Labels in the layouts that Roboflow, Ultralytics, CVAT and Label Studio export."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from litter_lab.datasets.litter_classes import choose_litter, is_living
from litter_lab.datasets.load import load_dataset
from litter_lab.datasets.relabel import relabel
from litter_lab.datasets.splits import load_training, load_validation
from litter_lab.datasets.writers import label_writer
from litter_perception.errors import InputError, SettingsError
from litter_perception.segmentation import Box, Instance, Region, Segmentation

BOX = Box(8, 6, 40, 30)
YOLO_BOX = "1 0.35 0.35 0.5 0.5\n"
YOLO_POLYGON = "1 0.1 0.1 0.6 0.1 0.6 0.6 0.1 0.6\n"
NAMES = "names: [rov_cable, bottle]\n"


def write(root, files):
    """None stands for a picture of 80 by 60."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (80, 60)).save(root / name)
        else:
            (root / name).write_text(content, "utf-8")
    return root


def write_turned(path):
    """Stored as 60 by 80, and shown as 80 by 60."""
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (60, 80)).save(path, exif=exif)


def coco(names, shape=None, categories=("bottle",), size=(80, 60), **more):
    shape = shape or {"bbox": list(BOX)}
    images = [
        {"id": id, "file_name": name, "width": size[0], "height": size[1]}
        for id, name in enumerate(names)
    ]
    kinds = [{"id": id, "name": name, "supercategory": "all"} for id, name in enumerate(categories)]
    kinds.append({"id": 99, "name": "all", "supercategory": "none"})
    annotations = [{"image_id": one["id"], "category_id": 0, **shape} for one in images]
    return json.dumps({"images": images, "categories": kinds, "annotations": annotations, **more})


def only_bottle(dataset):
    (sample,) = dataset.samples
    (instance,) = (truth := sample.truth()).instances
    assert (truth.label(instance), sample.image().shape[:2]) == ("bottle", (truth.height, 80))
    return instance.region.box


def split_files(layout, line):
    """`layout` has a place for the split, and one for `images` or `labels`."""
    return {
        layout.format(split, kind) + f"/{split}.{suffix}": content
        for split in ("train", "valid")
        for kind, suffix, content in (("images", "jpg", None), ("labels", "txt", line))
    }


@pytest.mark.parametrize(
    "line", [YOLO_BOX, YOLO_POLYGON, "\ufeff1.0 0.35 0.35 0.5 0.5 0.9\r\n\r\n"]
)
@pytest.mark.parametrize(
    ("layout", "listing"),
    [
        ("{}/{}", {"data.yaml": f"train: ../train/images\nval: ../valid/images\n{NAMES}"}),
        ("{1}/{0}", {"my.yml": f"path: /far\ntrain: images/train\nval: [images/valid]\n{NAMES}"}),
        (
            "{}/{}",
            {"data.yaml": f"train: D:\\a\\train\\images\nval: D:\\a\\valid\\images\n{NAMES}"},
        ),
        (
            "{1}/{0}",
            {
                "data.yaml": "names: {0: rov_cable, 1: bottle}\nTrain: t.txt\nValidation: v.txt\n",
                "t.txt": "data/images/train/train.jpg\n",
                "v.txt": "data/images/valid/valid.jpg\n",
            },
        ),
        ("obj_{}_data", {"obj.names": "rov_cable\nbottle\n"}),
        ("{1}/{0}", {"classes.txt": "rov_cable\nbottle\n", "notes.json": "{}"}),
    ],
    ids=["Roboflow", "Ultralytics", "from Windows", "CVAT", "CVAT's Darknet", "classes.txt"],
)
def test_yolo_exports_give_their_splits(tmp_path, layout, listing, line):
    write(tmp_path, split_files(layout, line) | listing)
    for path in (tmp_path, *tmp_path.glob("*.y*ml")):
        validation = load_dataset(path, "val")
        assert (only_bottle(validation), validation.not_litter) == (BOX, {"rov_cable"})
        assert validation.samples[0].path.name == "valid.jpg"
        assert load_training(path).samples[0].path.name == "train.jpg"
        with pytest.raises(InputError, match=r"has no split 'vla'; it has [Tt]rain, "):
            load_dataset(path, "vla")


def test_one_splits_folder_takes_its_names_from_above(tmp_path):
    write(tmp_path, split_files("{}/{}", YOLO_BOX) | {"data.yaml": NAMES})
    assert only_bottle(load_dataset(tmp_path / "valid")) == BOX


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2 0.5 0.5 0.1 0.1", "class 2, but only 2 are named"),
        ("1 28 21 40 30", "shares from 0 to 1"),
        ("bottle 0.5 0.5 0.1 0.1", "expected a class and its outline"),
    ],
)
def test_a_faulty_yolo_line_is_named(tmp_path, line, cause):
    write(tmp_path, {"data.yaml": NAMES, "images/a.jpg": None, "labels/a.txt": line})
    with pytest.raises(InputError, match=rf"a\.txt has .*{cause}"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_yolo_labels_are_of_the_upright_photo(tmp_path, suffix):
    write(tmp_path, {"data.yaml": NAMES, "a.txt": YOLO_BOX})
    write_turned(tmp_path / f"a.{suffix}")
    assert only_bottle(load_dataset(tmp_path)) == BOX


@pytest.mark.parametrize(
    ("shape", "info"),
    [
        ({"bbox": list(BOX)}, {"contributor": "Label Studio"}),
        ({"segmentation": [[6, 8, 36, 8, 36, 48, 6, 48]]}, {"contributor": "Label Studio"}),
        ({"segmentation": [[8, 6, 48, 6, 48, 36, 8, 36]]}, {}),
    ],
    ids=["box", "polygon scaled by the unturned size", "upright polygon"],
)
def test_an_unturned_size_is_turned(tmp_path, shape, info):
    write(tmp_path, {"result.json": coco(["a.jpg"], shape, size=(60, 80), info=info)})
    write_turned(tmp_path / "a.jpg")
    assert only_bottle(load_dataset(tmp_path)) == BOX


def test_an_outline_on_the_unturned_photo_is_refused(tmp_path):
    write(tmp_path, {"a.json": coco(["a.jpg"], {"bbox": [5, 65, 9, 9]}, size=(60, 80))})
    write_turned(tmp_path / "a.jpg")
    with pytest.raises(InputError, match=r"a\.jpg, which its EXIF turns"):
        load_dataset(tmp_path).samples[0].truth()


def test_stray_files_do_not_make_a_coco_folder_yolo(tmp_path):
    strays = {"classes.txt": "can", "labels/notes.txt": "", "camera.yaml": "%YAML:1.0"}
    write(tmp_path, {"a.json": coco(["a.jpg"]), "a.jpg": None, **strays})
    assert only_bottle(load_dataset(tmp_path)) == BOX


def test_cvat_turns_a_box_clockwise(tmp_path):
    shape = {"bbox": [20, 28, 40, 4], "attributes": {"rotation": 45}}
    mask = load_dataset(write(tmp_path, {"a.json": coco(["a.jpg"], shape)})).samples[0].class_mask()
    assert (mask[40, 50], mask[20, 50]) == (1, 0)


def test_copies_of_a_picture_stay_on_one_side_of_roboflows_split(tmp_path, caplog):
    train = ["a_jpg.rf.01.jpg", "a_jpg.rf.02.jpg", "b_jpg.rf.03.jpg", "c_jpg.rf.04.jpg"]
    parts = {"train": train, "valid": ["b_jpg.rf.05.jpg"], "test": ["c_jpg.rf.06.jpg"]}
    write(tmp_path, {f"{name}/_annotations.coco.json": coco(parts[name]) for name in parts})
    for dataset in (load_training(tmp_path), load_training(tmp_path / "train")):
        assert [one.group for one in dataset.samples] == ["a_jpg", "a_jpg"]
    assert "Left out 2 training pictures" in caplog.text
    assert load_validation(tmp_path).classes == ("background", "bottle")
    with pytest.raises(InputError, match=r"holds test, train, valid; .* --split"):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    ("choice", "litter"),
    [
        ("", "bottle, trash_wood, fish trap"),
        ("+rov_cable, -trash_*", "bottle, fish trap, rov_cable"),
        ("Bottle,crab", "bottle, crab"),
    ],
)
def test_the_litter_classes_are_printed_and_can_be_changed(tmp_path, caplog, choice, litter):
    names = ("bottle", "trash_wood", "fish trap", "rov_cable", "crab")
    write(tmp_path, {"a.json": coco(["a.jpg"], categories=names)})
    with caplog.at_level("INFO"):
        (dataset,) = relabel(choose_litter(choice, load_dataset(tmp_path)), {})
    assert f"Litter: {litter}" in caplog.messages
    assert dataset.samples[0].truth().not_litter == set(names) - set(litter.split(", "))
    assert [name for name in names if is_living(name)] == ["crab"]
    with pytest.raises(SettingsError, match="'botle'; expected bottle, "):
        choose_litter("botle", dataset)


@pytest.mark.parametrize("label_format", ["coco", "yolo"])
def test_written_labels_read_back_with_holes_and_parts(tmp_path, label_format):
    mask = cv2.circle(np.zeros((60, 80), np.uint8), (30, 30), 20, 1, 9)
    mask[5:15, 65:78] = 1
    tire = Instance(Region.from_mask(mask > 0), 2, 0.9, np.eye(3)[2])
    labels = Segmentation(80, 60, ("background", "no", "pneu é"), (tire,), frozenset({"no"}))
    writer = label_writer(label_format, tmp_path, "a test")
    writer.add("day 1/a.png", np.zeros((60, 80, 3), np.uint8), labels)
    writer.save()
    (sample,) = load_training(tmp_path / writer.labels_file).samples
    (instance,) = (truth := sample.truth()).instances
    assert (truth.classes, truth.not_litter) == (labels.classes, labels.not_litter)
    assert (sample.name, instance.class_index) == ("day 1/a.png", 2)
    assert instance.region.iou(tire.region) > 0.93
