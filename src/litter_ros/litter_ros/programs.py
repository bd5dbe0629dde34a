"""Starts the programs that the launchers run, as `python -m litter_ros.programs NAME` too.

Each takes charge of Ctrl-C first, and only then spends seconds on its imports.
"""

import importlib
import sys
from functools import partial

from litter_ros.signals import watch_for_stop


def _start(module: str) -> None:
    stop = watch_for_stop()
    importlib.import_module(f"litter_ros.{module}").main(stop)


enhancer = partial(_start, "enhancer_node")
camera_segmenter = partial(_start, "camera_node")
sonar_segmenter = partial(_start, "sonar_node")
fusion = partial(_start, "fusion_node")
heartbeat_monitor = partial(_start, "heartbeat_monitor")
wait_until_active = partial(_start, "monitor")

if __name__ == "__main__":
    globals()[sys.argv.pop(1)]()
