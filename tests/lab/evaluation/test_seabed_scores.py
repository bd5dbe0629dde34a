import math

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from litter_cli.main import build_app
from litter_lab.datasets.coco_writer import CocoWriter
from litter_lab.evaluation.seabed import score_seabed
from litter_perception.segmentation import Box, Instance, Region, Segmentation
from litter_perception.sonar.ping import Ping
from perception.sonar import scenes


def boxes(*each, size=(100, 100)):
    regions = [Region(Box(*one), np.ones(one[:1:-1], bool)) for one in each]
    instances = tuple(Instance(one, 1, 1.0, np.array([0, 1.0])) for one in regions)
    return Segmentation(*size, ("background", "object"), instances)


@pytest.mark.parametrize(
    ("finds", "false", "found", "whole"),
    [
        ([(12, 12, 36, 36)], 0, 1, 1),
        ([(10, 10, 40, 30), (10, 42, 40, 8)], 0, 1, 0),
        ([(10, 10, 10, 10), (70, 70, 5, 5)], 1, 1, 0),
        ([(0, 0, 100, 100)], 1, 0, 0),
    ],
)
def test_finds_are_false_outside_the_box_and_whole_if_one_fills_it(finds, false, found, whole):
    pings = [(Ping(np.zeros((100, 100), np.uint8)), boxes((10, 10, 40, 40)))]
    figures = score_seabed(lambda _: boxes(*finds), pings)
    names = "false_finds_per_ping", "boxed_found", "boxed_found_whole"
    assert [figures[name] for name in names] == [false, found, whole]
    assert math.isnan(figures["laid_found"])


def test_the_command_finds_a_plain_object_laid_on_a_plain_bottom(tmp_path):
    tank = np.full((480, 320), 80, np.uint8)
    tank[200:220, 150:170], tank[165:200, 150:170] = 200, 20
    bottom = scenes.seabed_with([(2, 0)], *scenes.axes())
    rows, columns = np.nonzero(bottom == 200)
    box = cv2.boundingRect(np.column_stack([columns, rows]))
    for name, picture, one in (("tank", tank, (150, 200, 20, 20)), ("bottom", bottom, box)):
        writer = CocoWriter(tmp_path / name, "made up")
        writer.add("0.png", picture, boxes(one, size=picture.shape[::-1]))
        writer.save()
    (tmp_path / "sonar.yaml").write_text("{image_layout: polar, min_range_m: 0.7, max_range_m: 4}")
    options = {"lay": tmp_path / "tank", "profile": tmp_path / "sonar.yaml", "model": "highlights"}
    arguments = [str(tmp_path / "bottom"), *(f"--{name}={one}" for name, one in options.items())]
    output = CliRunner().invoke(build_app(), ["seabed", *arguments], catch_exceptions=False).output
    figures = {name: float(value) for name, value in map(str.split, output.splitlines())}
    assert (figures["false_finds_per_ping"], figures["boxed_found_whole"]) == (0, 1)
    assert figures["laid_found"] > 0.6
