import signal
import subprocess
import sys

import pytest

from litter_perception.files import staged

WRITER = """
import os, pathlib, sys
from litter_cli.options import exit_when_terminated
from litter_perception.files import staged
exit_when_terminated()
with staged(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    os.kill(os.getpid(), int(sys.argv[2]))
"""


def write_until(path, number):
    return subprocess.run([sys.executable, "-c", WRITER, path, str(int(number))]).returncode


def test_a_terminated_command_leaves_nothing(tmp_path):
    assert write_until(tmp_path / "out", signal.SIGTERM) == 143
    assert not list(tmp_path.iterdir())


def test_the_draft_of_a_killed_command_goes_with_the_next_attempt(tmp_path):
    write_until(tmp_path / "out", signal.SIGKILL)
    assert len(list(tmp_path.iterdir())) == 1
    with staged(tmp_path / "out") as draft:
        draft.write_text("whole")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("other", ["out", "another"])
def test_a_draft_in_use_is_left_alone(tmp_path, other):
    with staged(tmp_path / "out") as first:
        first.write_text("first")
        with staged(tmp_path / other) as second:
            second.write_text("second")
    assert (tmp_path / "out").read_text() == "first"
