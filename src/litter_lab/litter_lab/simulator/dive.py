"""One simulated dive: what each sensor and the odometry report at any time."""

from functools import cached_property

import numpy as np
from numpy.random import Generator

from litter_lab.simulator import courses
from litter_lab.simulator.bodies import Body
from litter_lab.simulator.camera import Camera
from litter_lab.simulator.odometry import Odometry
from litter_lab.simulator.photographer import Photographer
from litter_lab.simulator.poses import pose
from litter_lab.simulator.settings import DiveSettings
from litter_lab.simulator.sonar import LabelledPing, Sonar
from litter_lab.simulator.water import Water
from litter_lab.simulator.worlds import WORLDS
from litter_perception.arrays import Floats, Pixels
from litter_perception.stamps import NS_PER_S

START_NS = 1_700_000_000 * NS_PER_S
_FIRST_PING_S = 0.037
"""The sensors are not synchronised."""
_ALTITUDE_NOISE_M = 0.005


class Dive:
    """Times are true seconds from the start. Any of them can be asked for, in any order."""

    def __init__(self, settings: DiveSettings) -> None:
        self.settings = settings
        rng, world = self._rng("course"), WORLDS[settings.world]
        if settings.approach == "none":
            course = courses.survey(rng, settings.duration_s, world, settings.litter)
        else:
            course = courses.approach(rng, settings.duration_s, settings.approach)
        self.scene, self.world_tform_base = course.scene, course.world_tform_base
        self.camera = Camera(settings.width, settings.height)
        self.sonar = Sonar(beams=settings.sonar_beams, fan_deg=settings.sonar_fan_deg)
        self.frame_times_s = np.arange(0, settings.duration_s, 1 / settings.camera_hz).tolist()
        self.ping_times_s = np.arange(
            _FIRST_PING_S, settings.duration_s, 1 / settings.sonar_hz
        ).tolist()
        drift = world.drift if settings.drift is None else settings.drift
        self.odom_tform_world = Odometry(
            self._rng("odometry"),
            self.world_tform_base,
            settings.duration_s,
            drift,
            world.fix_period_s,
        ).odom_tform_world

    def stamp_ns(self, time_s: float) -> int:
        return START_NS + round(time_s * NS_PER_S)

    def time_s(self, stamp_ns: int) -> float:
        return (stamp_ns - START_NS) / NS_PER_S

    def ping_stamp_ns(self, time_s: float) -> int:
        return self.stamp_ns(time_s + self.settings.sonar_delay_s)

    def world_tform_camera(self, time_s: float) -> Floats:
        return self.world_tform_base(time_s) @ courses.BASE_TFORM_CAMERA

    def world_tform_sonar(self, time_s: float) -> Floats:
        error = pose((0, 0, 0), *np.radians(self.settings.mount_error_deg))
        return self.world_tform_base(time_s) @ courses.BASE_TFORM_SONAR @ error

    def odom_tform_body(self, body: Body, time_s: float) -> Floats:
        return self.odom_tform_world(time_s) @ body.world_tform_body(time_s)

    def odom_tform_base(self, time_s: float) -> Floats:
        return self.odom_tform_world(time_s) @ self.world_tform_base(time_s)

    def altitude_m(self, time_s: float) -> float:
        """The range to the seabed, down the z axis of `base_link`."""
        base = self.world_tform_base(time_s)
        range_m = self.scene.seabed.range_m(base[:3, 3], -base[:3, 2])
        return float(range_m + self._rng("altitude", time_s).normal(0, _ALTITUDE_NOISE_M))

    def image(self, time_s: float) -> Pixels:
        rng = self._rng("image", time_s)
        return self._photographer.shoot(self.world_tform_camera(time_s), rng, time_s)

    def ping(self, time_s: float) -> LabelledPing:
        rng = self._rng("ping", time_s)
        return self.sonar.ping(self.scene, self.world_tform_sonar(time_s), rng, time_s)

    @cached_property
    def _photographer(self) -> Photographer:
        water = Water(self.settings.turbidity)
        return Photographer(self.scene, self.camera, water, self._rng("light"))

    def _rng(self, purpose: str, time_s: float = 0) -> Generator:
        return np.random.default_rng([self.settings.seed, self.stamp_ns(time_s), *purpose.encode()])
