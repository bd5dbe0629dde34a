"""A parameter file means to the launchers what it means to rclpy."""

import itertools

import pytest
import rclpy
from rclpy.node import Node

from litter_perception.parameter_file import read_sections
from litter_ros.parameters import from_parameters

NAMES = [
    *("/**", "/*", "/**/fusion", "**/fusion", "/*/fusion", "/*/*/fusion", "/**/*", "fusion"),
    *("/auv/**", "/auv/*", "/auv/*/fusion", "/auv/**/fusion", "/**/litter/fusion", "/aft/fusion"),
    *("/auv/litter/fusion", "auv/litter/fusion", "/litter/fusion", "/**/Fusion"),
]
SCALARS = """5 -5 5.0 1e-3 010 0x1F 1_000 y N off True "off" '5' null ~ 2026-05-01 12:30 none"""
FILES = {
    "each section alone": "".join(
        f"'{name}': {{ros__parameters: {{p{index}: 1}}}}\n" for index, name in enumerate(NAMES)
    ),
    "each pair of sections": "".join(
        f"'{name}':\n  ros__parameters:\n    p{index}: {order}\n"
        for index, pair in enumerate(itertools.permutations(NAMES[::2], 2))
        for order, name in enumerate(pair)
    ),
    "nested names": "auv:\n  litter:\n    fusion: {ros__parameters: {a: {b: 1}, c: 2}}\n"
    "/**:\n  fusion: {ros__parameters: {d: [x, z], e: [''], c: 3}}",
    "two documents": "/**: {ros__parameters: {a: 1, a: 2}}\n---\n/**: {ros__parameters: {b: 3}}",
    "scalars": "/**:\n  ros__parameters:\n"
    + "".join(f"    p{index}: {text}\n" for index, text in enumerate(SCALARS.split())),
}


@pytest.mark.parametrize("name", FILES)
def test_node_gets_what_rclpy_would_give_it(ros_context, tmp_path, name):
    (path := tmp_path / "params.yaml").write_text(FILES[name])
    context = rclpy.Context()
    context.init(["--ros-args", "--params-file", str(path)])
    for namespace in ("/", "/litter", "/auv/litter"):
        node = Node(
            "fusion",
            namespace=namespace,
            context=context,
            automatically_declare_parameters_from_overrides=True,
        )
        expected = from_parameters(node.get_parameters_by_prefix("").values())
        found = {}
        for section in read_sections(path):
            found |= section.parameters if section.matches(node.get_fully_qualified_name()) else {}
        node.destroy_node()
        assert expected
        assert repr(sorted(found.items())) == repr(sorted(expected.items()))
    context.shutdown()
