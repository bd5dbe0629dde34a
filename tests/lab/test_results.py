from pathlib import Path

import pytest

from litter_lab.results import results_folder
from litter_perception.errors import InputError


def write(path, text, **options):
    with results_folder(path, **options) as folder:
        (folder / "targets.csv").write_text(text)


def test_results_are_replaced_only_when_asked(tmp_path):
    write(tmp_path / "out", "first")
    with pytest.raises(InputError, match="--overwrite"):
        write(tmp_path / "out", "second")
    assert (tmp_path / "out/targets.csv").read_text() == "first"
    write(tmp_path / "out", "second", overwrite=True)
    assert (tmp_path / "out/targets.csv").read_text() == "second"


def test_users_own_folder_is_never_replaced(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="did not write"):
        write(tmp_path, "first", overwrite=True)


def test_failure_leaves_the_earlier_results_whole(tmp_path):
    write(tmp_path / "out", "first")
    with pytest.raises(OSError), results_folder(tmp_path / "out", overwrite=True) as folder:
        (folder / "targets.csv").write_text("half")
        raise OSError("No space left on device")
    assert (tmp_path / "out/targets.csv").read_text() == "first"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_input_is_never_replaced_by_its_results(tmp_path):
    write(tmp_path / "dive", "first")
    with pytest.raises(InputError, match="holds the input"):
        write(tmp_path / "dive", "second", overwrite=True, reading=tmp_path / "dive/bag")


def test_the_current_folder_is_not_swapped_from_under_the_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="holds the current folder"):
        write(Path(), "first")
