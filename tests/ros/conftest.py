import pytest

pytest.importorskip("litter_msgs", reason="the messages are not built; run ./litter test")

from ros.fixtures import probe, ros_context

__all__ = ["probe", "ros_context"]
