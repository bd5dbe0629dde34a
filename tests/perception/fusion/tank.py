"""Balls on a level seabed, as a camera and a sonar see them, worked out without fusion's code.

The seabed is z = 0. The vehicle is 1 m above it, looks along x, and has both sensors pitched down.
"""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.stage import Fusion
from litter_perception.geometry.altitude import Altitude
from litter_perception.geometry.lens import Lens
from litter_perception.geometry.sonar import PolarGrid, SonarView
from litter_perception.geometry.transforms import Transform
from litter_perception.segmentation import Instance, Region, Segmentation

START_NS = 1_700_000_000 * 10**9
WIDTH, HEIGHT, FOCAL_PX = 640, 480, 500.0
CAMERA = Lens(WIDTH, HEIGHT, np.array([[FOCAL_PX, 0, 319.5], [0, FOCAL_PX, 239.5], [0, 0, 1]]))
PITCHED = Rotation.from_euler("y", 22, degrees=True)
TO_OPTICAL = Rotation.from_quat([-0.5, 0.5, -0.5, 0.5])
CAMERA_AT_M, SONAR_AT_M = np.array([0.2, 0.1, 0.0]), np.array([0.1, -0.15, 0.05])
RANGES_M, BEARINGS_RAD = np.linspace(0.7, 5, 431), np.radians(np.linspace(-20, 20, 161))
SPECKLE = np.random.default_rng(0).integers(50, 70, (431, 161), np.uint8)
APERTURE_RAD = np.radians(20)
CAMERA_CLASSES = ("background", "plastic", "metal", "rubber", "rope", "animal")
SONAR_CLASSES = ("background", "bottle", "can", "tire", "chain", "wall")


@dataclass
class Ball:
    position_m: tuple
    camera: str | None = "plastic"
    """What each model calls it; None if it does not mark it."""
    sonar: str | None = "bottle"
    echoes: bool = True
    radius_m: float = 0.05


def stamp_ns(time_s):
    return START_NS + round(time_s * 1e9)


def mountings():
    return [
        Transform("base_link", "camera_optical", CAMERA_AT_M, (PITCHED * TO_OPTICAL).as_quat()),
        Transform("base_link", "sonar", SONAR_AT_M, PITCHED.as_quat()),
        Transform("base_link", "altimeter", (0, 0, 0), (0, 0.5**0.5, 0, 0.5**0.5)),
    ]


def instance(mask, classes, label):
    region = Region.from_mask(mask > 0)
    index = classes.index(label)
    return region and Instance(region, index, 0.9, np.eye(len(classes))[index])


def frame(balls, vehicle_m, time_s):
    instances = []
    for ball in balls:
        ahead, port, up = PITCHED.inv().apply(np.subtract(ball.position_m, vehicle_m) - CAMERA_AT_M)
        if ball.camera and ahead > 0.1:
            centre = np.array([319.5 - FOCAL_PX * port / ahead, 239.5 - FOCAL_PX * up / ahead])
            radius = FOCAL_PX * ball.radius_m / ahead
            mask = np.zeros((HEIGHT, WIDTH), np.uint8)
            cv2.circle(mask, np.rint(centre * 16).astype(int), round(radius * 16), 1, -1, shift=4)
            instances.append(instance(mask, CAMERA_CLASSES, ball.camera))
    return Segmentation(
        WIDTH,
        HEIGHT,
        CAMERA_CLASSES,
        tuple(filter(None, instances)),
        frozenset({"animal"}),
        stamp_ns(time_s),
        "camera_optical",
    )


def ping(balls, vehicle_m, time_s):
    echoes = SPECKLE.copy()
    instances = []
    for ball in balls:
        ahead, port, up = PITCHED.inv().apply(np.subtract(ball.position_m, vehicle_m) - SONAR_AT_M)
        range_m = np.sqrt(ahead**2 + port**2 + up**2)
        if abs(np.arcsin(up / range_m)) < APERTURE_RAD / 2:
            rows = np.abs(RANGES_M - range_m + ball.radius_m / 4) < ball.radius_m * 0.75
            columns = np.abs(BEARINGS_RAD - np.arctan2(port, ahead)) < ball.radius_m / range_m
            mask = np.outer(rows, columns)
            echoes[mask & ball.echoes] = 200
            if ball.sonar:
                instances.append(instance(mask, SONAR_CLASSES, ball.sonar))
    grid, limits_rad = PolarGrid(RANGES_M, BEARINGS_RAD), (BEARINGS_RAD[0], BEARINGS_RAD[-1])
    return Segmentation(
        161,
        431,
        SONAR_CLASSES,
        tuple(filter(None, instances)),
        frozenset({"wall"}),
        stamp_ns(time_s),
        "sonar",
        sonar=SonarView(grid, "x_forward", APERTURE_RAD, echoes[::2, ::2], (0.7, 5), limits_rad),
    )


def same(value):
    return value


@dataclass
class Tank:
    """Odometry and pings come at 10 Hz, and keyframes at 1 Hz."""

    balls: list
    settings: dict = field(default_factory=dict)
    state_path: object = None
    off: tuple = ()
    vehicle_m: tuple = (0.0, 0.0, 1.0)
    odometry_error_m: tuple = (0.0, 0.0, 0.0)
    mounted: list = field(default_factory=mountings)
    camera_info: Lens | None = CAMERA
    # Each of these edits what a source sends, or is None if it sends nothing.
    odometry: object = same
    camera: object = same
    sonar: object = same
    altitude: object = None
    keyframe_delay_ticks: int = 0
    every_frame: bool = False
    tick: int = 0

    def __post_init__(self):
        self.fusion = Fusion(FusionSettings(**self.settings), self.state_path, self.off)
        self.fusion.add_transforms(self.mounted, static=True)
        if self.camera_info:
            self.fusion.add_camera_info(self.camera_info)
        self._keyframes = {}

    def run(self, seconds, velocity_m_s=(0, 0, 0)):
        for _ in range(round(seconds * 10)):
            self.tick += 1
            self.vehicle_m = np.add(self.vehicle_m, np.divide(velocity_m_s, 10))
            self._send(self.tick / 10)
        return self.targets

    def travel(self, velocity_m_s, seconds, drift_m):
        """With the sensors off, while odometry drifts steadily."""
        sensors, ticks = (self.camera, self.sonar, self.altitude), round(seconds * 10)
        self.camera = self.sonar = self.altitude = None
        for _ in range(ticks):
            self.odometry_error_m = np.add(self.odometry_error_m, np.divide(drift_m, ticks))
            self.run(0.1, velocity_m_s)
        self.run(0.3)
        self.camera, self.sonar, self.altitude = sensors

    def excursion(self, distance_m, drift_m):
        for speed_m_s in (-2, 2):
            self.travel((speed_m_s, 0, 0), distance_m / 2, np.divide(drift_m, 2))

    @property
    def list(self):
        return self.fusion.targets(stamp_ns(self.tick / 10))

    @property
    def targets(self):
        return self.list.targets

    def _send(self, time_s):
        fusion, position_m = self.fusion, np.add(self.vehicle_m, self.odometry_error_m)
        if self.odometry:
            pose = Transform("odom", "base_link", position_m, (0, 0, 0, 1), stamp_ns(time_s))
            fusion.add_transforms([self.odometry(pose)])
        if self.altitude:
            altitude = Altitude(self.vehicle_m[2], stamp_ns(time_s), "altimeter")
            fusion.add_altitude(self.altitude(altitude))
        if self.sonar:
            fusion.add_sonar(self.sonar(ping(self.balls, self.vehicle_m, time_s)))
        if self.camera and (self.every_frame or self.tick % 10 == 5):
            keyframe = self.camera(frame(self.balls, self.vehicle_m, time_s))
            self._keyframes[self.tick + self.keyframe_delay_ticks] = keyframe
        if keyframe := self._keyframes.pop(self.tick, None):
            fusion.add_camera(keyframe)


def changed(**fields):
    return lambda value: replace(value, **fields)


def shifted(seconds):
    return lambda value: replace(value, stamp_ns=value.stamp_ns + round(seconds * 1e9))


def error_m(target, position_m):
    return np.linalg.norm(target.position_m - position_m)
