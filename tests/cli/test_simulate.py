import pytest

from command_line import litter
from litter_lab.recordings.bags import BagReader
from litter_perception.errors import SettingsError


def test_litter_free_dive_writes_a_bag_and_an_empty_truth(tmp_path):
    options = "--no-litter --duration-s 1 --camera-hz 3 --width 65 --height 49"
    litter("simulate", *options.split(), "--mount-error-deg", 0, -2, 1, "--out", tmp_path / "dive")
    assert (tmp_path / "dive" / "truth.csv").read_text() == "id,label,x,y,z\n"
    with BagReader(tmp_path / "dive" / "bag") as bag:
        assert bag.topics["/camera/image_raw/compressed"].messages == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--seed -1", "seed"),
        ("--duration-s 86400", "duration_s"),
        ("--turbidity nan", "turbidity"),
        ("--approach sofa", "'bottle'"),
        ("--approach can --no-litter", "no can to approach"),
    ],
)
def test_bad_option_is_named_and_nothing_is_written(tmp_path, options, cause):
    with pytest.raises(SettingsError, match=cause):
        litter("simulate", *options.split(), "--out", tmp_path / "dive")
    assert not any(tmp_path.iterdir())
