import io
import resource
import subprocess
import sys
import tarfile

import pytest

from command_line import litter
from litter_perception.errors import InputError

SONAR_ONLY = "camera:=none"


def test_exported_models_load_on_a_machine_that_prepared_none(tmp_path, monkeypatch):
    monkeypatch.setenv("LITTER_CACHE", str(tmp_path / "desk"))
    litter("models", "prepare", SONAR_ONLY)
    litter("models", "export", tmp_path / "models.tar", "--no-pretrained")

    monkeypatch.setenv("LITTER_CACHE", str(tmp_path / "vehicle"))
    assert "litter models prepare" in litter("doctor", SONAR_ONLY, status=1)
    whole = (tmp_path / "models.tar").read_bytes()
    (tmp_path / "cut.tar").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match="not a whole archive"):
        litter("models", "import", tmp_path / "cut.tar")
    litter("doctor", SONAR_ONLY, status=1)
    litter("models", "import", tmp_path / "models.tar")
    assert "debris loads on cpu" in litter("doctor", SONAR_ONLY)


def test_export_that_fills_the_disk_says_so_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("LITTER_CACHE", str(tmp_path / "cache"))
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "weights").write_bytes(bytes(2_000_000))
    result = subprocess.run(
        [sys.executable, "-m", "litter_cli", "models", "export", tmp_path / "models.tar"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (1, "litter: [Errno 27] File too large\n")
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("litter-models-2/cache/a", "upgrade litter"),
        ("litter-models-1/cache/../a", "no model file"),
    ],
)
def test_foreign_archive_is_refused(tmp_path, monkeypatch, name, cause):
    monkeypatch.setenv("LITTER_CACHE", str(tmp_path / "cache"))
    with tarfile.open(tmp_path / "models.tar", "w") as archive:
        archive.addfile(tarfile.TarInfo(name), io.BytesIO())
    with pytest.raises(InputError, match=cause):
        litter("models", "import", tmp_path / "models.tar")
    assert [path.name for path in tmp_path.iterdir()] == ["models.tar"]


def test_list_gives_each_models_terms():
    listing = litter("models")
    assert "debris (sonar; shipped)\n    academic research only" in listing
    assert "facebook/sam2.1-hiera-tiny" in listing
