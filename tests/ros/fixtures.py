"""Fixtures for every test that uses DDS."""

import os
import subprocess
from contextlib import contextmanager
from functools import cache

import domain_coordinator
import pytest
import rclpy

from litter_ros.environment import dds_environment
from ros.live import LITTER, Probe


@contextmanager
def own_domain():
    """A ROS domain that no other test uses, for this process and its children."""
    with domain_coordinator.domain_id() as domain, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_DOMAIN_ID", str(domain))
        for name, value in dds_environment(os.environ).items():
            patch.setenv(name, value)
        context = rclpy.Context()
        context.init(domain_id=domain)
        yield context
        context.shutdown()


@pytest.fixture(scope="module")
def ros_context():
    with own_domain() as context:
        yield context


@pytest.fixture
def probe(ros_context):
    with Probe(ros_context) as probe:
        yield probe


@cache
def prepare(*assignments):
    subprocess.run([*LITTER, "models", "prepare", *assignments], check=True)
