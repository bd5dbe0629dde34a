from litter_cli.commands import transplant
from litter_lab.datasets.load import load_dataset
from litter_lab.transplant.folder import open_by_hand
from painted_site import write_clean, write_site


def test_a_batch_is_coco_whose_masks_lie_on_the_pasted_litter(tmp_path):
    litter, clean = write_site(tmp_path / "litter", 2), write_clean(tmp_path / "clean", 2)
    transplant.command(litter, clean, tmp_path / "out", count=5)
    samples = load_dataset(tmp_path / "out").samples
    assert len(samples) == 5
    for sample in samples:
        truth, image = sample.truth(), sample.image().astype(int)
        assert {truth.label(one) for one in truth.instances} == {"crate"}
        red, labelled = image[..., 2] > image[..., 1], sample.class_mask() > 0
        assert (red & labelled).sum() / (red | labelled).sum() > 0.75


def test_an_earlier_folder_of_transplants_is_added_to_and_never_replaced(tmp_path):
    litter, clean = write_site(tmp_path / "litter", 2), write_clean(tmp_path / "clean", 2)
    transplant.command(litter, clean, tmp_path / "out", count=2)
    open_by_hand(tmp_path / "out", overwrite=True, reading=[litter, clean])
    assert len(load_dataset(tmp_path / "out").samples) == 2
