import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_wheel_segments_and_replays_without_the_checkout(short_dive, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in "src", "standalone":
        shutil.copytree(CHECKOUT / folder, source / folder, symlinks=True)
    for file in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(CHECKOUT / file, source)
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--no-compile", "--target"]
    subprocess.run([sys.executable, "-m", *install, site, source], check=True)
    shutil.rmtree(source)

    def run(*words):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert str(site) in run(sys.executable, "-c", "import litter_lab; print(litter_lab.__file__)")
    litter = site / "bin/litter"
    assert "42 frames" in run(litter, "segment", short_dive, "--sensor", "sonar", "--out", "masks")
    run(litter, "replay", short_dive, "camera:=none", "--no-video", "--out", "replayed")
    assert "inspect" in (tmp_path / "replayed/targets.csv").read_text()
