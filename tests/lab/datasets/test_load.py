import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image

from litter_lab.datasets.coco import decode_region, encode_region
from litter_lab.datasets.load import load_dataset
from litter_perception.errors import InputError
from litter_perception.segmentation import Box, Region

MASK = np.zeros((6, 8), np.uint8)
MASK[1:3, 1:4], MASK[4:, 6:], MASK[5, 0] = 1, 1, 2


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(path)


def coco(file_name, **annotation):
    return {
        "images": [{"id": 7, "file_name": file_name, "width": 8, "height": 6}],
        "categories": [{"id": 0, "name": "déchet"}, {"id": 5, "name": "animal_crab"}],
        "annotations": [{"id": 1, "image_id": 7, "category_id": 0, **annotation}],
    }


@pytest.fixture
def mask_folder(tmp_path):
    for stem in "a", "b":
        save(tmp_path / "Images" / f"{stem}.JPG", MASK)
        save(tmp_path / "Masks" / f"{stem}.png", MASK)
    (tmp_path / "labels.json").write_text('["background", "can", "wall"]')
    return tmp_path


@given(arrays(bool, (7, 11)).filter(np.any))
def test_run_lengths_restore_the_mask(mask):
    shape = encode_region(Region.from_mask(mask), 11, 7)["segmentation"]
    assert np.array_equal(decode_region(shape, 11, 7).full_mask(11, 7), mask)


@pytest.mark.parametrize(
    "outline",
    [
        {"segmentation": [[1, 1, 4, 1, 4, 3, 1, 3]]},
        {"segmentation": {"size": [6, 8], "counts": [7, 2, 4, 2, 4, 2, 27]}},
        {"segmentation": [], "bbox": [1, 1, 3, 2]},
        {"bbox": ["1", "1", "3", "2.0"]},
        {"segmentation": [1, 1, 4, 1, 4, 3, 1, 3]},
        {"segmentation": [["1", "1", "4", "1", "4", "3", "1", "3"]]},
        {"segmentation": [[1, 1], [4, 1], [4, 3], [1, 3]]},
        {"segmentation": [], "bbox": [1.5, 0.5, 2, 3], "attributes": {"rotation": 90}},
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_kind_of_coco_outline_gives_the_same_object(tmp_path, outline, encoding):
    text = json.dumps(coco("a.png", **outline), ensure_ascii=False)
    (tmp_path / "labels.json").write_text(text, encoding)
    dataset = load_dataset(tmp_path)
    (instance,) = dataset.samples[0].truth().instances
    assert (instance.region.box, instance.region.area) == (Box(1, 1, 3, 2), 6)
    assert dataset.classes == ("background", "déchet", "animal_crab")
    assert dataset.not_litter == {"animal_crab"}


@pytest.mark.parametrize(
    ("labels", "file_name", "picture"),
    [
        ("instances_val_trashcan.json", "vid_000003_frame01.png", "val/vid_000003_frame01.png"),
        ("annotations/instances_default.json", "a.png", "images/default/a.png"),
        ("result.json", "images\\a.png", "images/a.png"),
        ("annotations.json", "batch_1/a.png", "batch_1/a.png"),
        ("annotations/instances_dive_2.json", "a.png", "images/dive_2/a.png"),
        ("dataset.json", "1.png", "Harbour/Front HD/1.png"),
    ],
    ids=["TrashCan", "CVAT", "Label Studio on Windows", "TACO", "CVAT subset", "SeaClear"],
)
def test_pictures_are_found_where_each_tool_puts_them(tmp_path, labels, file_name, picture):
    save(tmp_path / picture, MASK)
    (tmp_path / labels).parent.mkdir(exist_ok=True)
    (tmp_path / labels).write_text(json.dumps(coco(file_name, bbox=[0, 0, 1, 1])))
    assert load_dataset(tmp_path).samples[0].path == tmp_path / picture


def test_each_patch_of_a_mask_is_an_instance(mask_folder):
    truth = load_dataset(mask_folder).samples[0].truth()
    assert [one.region.area for one in truth.litter] == [6, 4]
    assert np.array_equal(truth.class_mask(), MASK)


def test_palette_mask_gives_its_indices(mask_folder):
    picture = Image.fromarray(MASK)
    picture.putpalette([0, 0, 0, 255, 0, 0, 0, 255, 0])
    save(mask_folder / "Masks/a.png", picture)
    assert np.array_equal(load_dataset(mask_folder).samples[0].class_mask(), MASK)


def test_splits_from_a_spreadsheet(mask_folder):
    table = "My splits\r\n\r\nFile;Split;Scene\r\na.JPG;train;quay\r\nb.JPG; Test ;reef\r\n;;\r\n"
    (mask_folder / "splits.csv").write_text(table, "utf-8-sig")
    (sample,) = load_dataset(mask_folder, "test").samples
    assert (sample.name, sample.group) == ("b.JPG", "reef")
    with pytest.raises(InputError, match="no split 'val'"):
        load_dataset(mask_folder, "val")


def test_splits_may_name_files_as_windows_and_macos_do(mask_folder):
    for picture in list(mask_folder.glob("*/a.*")):
        picture.rename(picture.with_stem("bai\N{COMBINING ACUTE ACCENT}a"))
    (mask_folder / "splits.csv").write_text(
        "file,split\nImages\\baía.JPG,test\nb.JPG,test\n", "utf-8"
    )
    assert len(load_dataset(mask_folder, "test").samples) == 2


@pytest.mark.parametrize("x", [1e9, float("nan")])
def test_an_outline_far_outside_its_picture_is_refused(tmp_path, x):
    labels = coco("a.png", segmentation=[[1, 1, x, 1, 4, 3]])
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    with pytest.raises(InputError, match="far outside the 8x6"):
        load_dataset(tmp_path).samples[0].truth()


def test_index_past_the_class_list_is_named(mask_folder):
    save(mask_folder / "Masks/a.png", MASK * 100)
    with pytest.raises(InputError, match=r"a\.png holds the index 200"):
        load_dataset(mask_folder).samples[0].truth()


@pytest.mark.parametrize(
    ("name", "split", "frames"),
    [("fls", "paper_split/test", 317), ("fls", "scene_split/val", 203), ("trashcan", "val", 231)],
)
def test_public_sets_have_their_stated_sizes(data, name, split, frames):
    samples = load_dataset(data / name, split).samples
    assert len(samples) == frames
    assert samples[0].image().shape[:2] == samples[0].class_mask().shape


def test_masks_never_stand_in_for_missing_pictures(mask_folder):
    (mask_folder / "Images").rename(mask_folder / "imgs")
    with pytest.raises(InputError, match=r"cannot read .*images/a\.png"):
        load_dataset(mask_folder).samples[0].image()


def test_a_misspelt_split_in_the_table_is_named(mask_folder):
    (mask_folder / "splits.csv").write_text("file,split\na.JPG,test\nb.JPG,tset\n")
    with pytest.raises(InputError, match="puts b in the split 'tset'; did you mean 'test'"):
        load_dataset(mask_folder, "test")


def test_a_picture_that_the_table_forgets_is_named(mask_folder, caplog):
    (mask_folder / "splits.csv").write_text("file,split\na.JPG,valid\nTotal,1\n")
    assert len(load_dataset(mask_folder, "val").samples) == 1
    assert "no split for 1 pictures, such as b" in caplog.text


def test_masks_may_lie_in_subfolders(mask_folder):
    save(mask_folder / "Images/day 2/a.png", MASK)
    save(mask_folder / "Masks/day 2/a.png", MASK * 0)
    objects = {one.name: len(one.truth().litter) for one in load_dataset(mask_folder).samples}
    assert objects == {"a.JPG": 2, "b.JPG": 2, "day 2/a.png": 0}
