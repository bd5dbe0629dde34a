import pytest
from pydantic import Field

from litter_perception.errors import SettingsError
from litter_perception.settings import Settings


class Gripper(Settings):
    width_m: float = Field(0.1, gt=0, le=5)


def test_whole_number_serves_as_a_float():
    assert Gripper.parse({"width_m": 5}).width_m == 5.0


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"widht_m": 1}, "unknown setting 'widht_m', did you mean 'width_m'"),
        ({"width_m": 6}, "'width_m' is 6.*less than or equal to 5"),
        ({"width_m": float("nan")}, "'width_m' is nan"),
    ],
)
def test_bad_setting_is_named(values, cause):
    with pytest.raises(SettingsError, match=cause):
        Gripper.parse(values)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_from_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "gripper.yaml"
    path.write_bytes("# Größe\r\nwidth_m: 0.25\r\n".encode(encoding))
    assert Gripper.from_yaml(path).width_m == 0.25
