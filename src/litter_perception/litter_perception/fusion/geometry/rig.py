"""Where the vehicle's sensors and exclusion boxes were at any recent stamp."""

from collections import deque

import numpy as np
from scipy.spatial.transform import Rotation

from litter_perception.arrays import Floats
from litter_perception.errors import InputError
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.exclusions import Volume
from litter_perception.fusion.geometry.odometer import Jump, Odometer
from litter_perception.fusion.geometry.seabed import Soundings
from litter_perception.fusion.geometry.viewpoint import Viewpoint
from litter_perception.fusion.settings import (
    EXCLUSION_FORM,
    MOUNTING_FORM,
    FusionSettings,
    split_line,
)
from litter_perception.fusion.target import ExclusionBox
from litter_perception.geometry.altitude import Altitude
from litter_perception.geometry.lens import Lens
from litter_perception.geometry.sonar import SonarView, frame_rot_sonar
from litter_perception.geometry.transforms import Transform, TransformBuffer, TransformError, invert
from litter_perception.segmentation import Segmentation
from litter_perception.stamps import NS_PER_S

OPTICAL_ROT_CAMERA = np.array([[0.0, -1.0, 0.0], [0.0, 0.0, -1.0], [1.0, 0.0, 0.0]])
"""Turns forward-port-up coordinates into optical ones."""
FRAME_ROT_CAMERA = {"optical": OPTICAL_ROT_CAMERA, "flu": np.eye(3), "frd": np.diag([1.0, -1, -1])}
ALTITUDE_PERIOD_NS = NS_PER_S // 20
"""A faster altimeter adds work and no knowledge."""


class Rig:
    def __init__(self, settings: FusionSettings) -> None:
        self._settings = settings
        self.transforms = TransformBuffer()
        for line in settings.mountings:
            (parent, child), numbers = split_line(line, MOUNTING_FORM)
            quaternion = Rotation.from_euler("xyz", numbers[3:]).as_quat()
            self.transforms.mount(Transform(parent, child, numbers[:3], quaternion))
        self.boxes = tuple(
            ExclusionBox(frame, np.array(numbers[:3]), np.array(numbers[3:]))
            for (frame,), numbers in (
                split_line(one, EXCLUSION_FORM) for one in settings.exclusions
            )
        )
        self.lens: Lens | None = None
        self._down_z = 0.0
        self.restart()

    def restart(self) -> None:
        """Forgets the path and the seabed, for a time that starts anew."""
        self.odometer = Odometer(self.transforms, self._settings)
        self.soundings = Soundings()
        self._altitudes: deque[Altitude] = deque(maxlen=256)
        self._altitude_ns = 0
        self.altitude_problem = ""

    @property
    def down(self) -> Floats:
        """`target_frame` may have Z up or down. The sensors, which look below, tell which."""
        return np.array([0.0, 0.0, 1.0 if self._down_z > 0 else -1.0])

    def follow(self) -> list[Jump]:
        jumps = self.odometer.follow()
        for jump in jumps:
            self.soundings.move(jump.new_tform_old)
        return jumps

    def add_altitude(self, altitude: Altitude) -> None:
        if abs(altitude.stamp_ns - self._altitude_ns) >= ALTITUDE_PERIOD_NS:
            self._altitude_ns = altitude.stamp_ns
            self._altitudes.append(altitude)

    def sound(self, now_ns: int) -> None:
        """Turns the altitudes whose poses have arrived into soundings."""
        while self._altitudes:
            altitude = self._altitudes[0]
            try:
                self._sound(altitude)
                self.altitude_problem = ""
            except InputError as error:
                waited_s = abs(max(now_ns, self._altitude_ns) - altitude.stamp_ns) / NS_PER_S
                if isinstance(error, TransformError) and waited_s < self._settings.transform_wait_s:
                    return
                self.altitude_problem = f"altitude is not used: {error}"
            self._altitudes.popleft()

    def volumes(self, stamp_ns: int | None) -> list[Volume]:
        volumes = []
        for box in self.boxes:
            box_tform_world = invert(self.odometer.world_tform(box.frame_id, stamp_ns))
            box_tform_world[:3, 3] -= box.centre_m
            volumes.append(Volume(box_tform_world, box.size_m / 2))
        return volumes

    def lens_for(self, segmentation: Segmentation) -> Lens:
        if self.lens is None:
            raise InputError("no usable CameraInfo has arrived; check camera_info:=")
        return self.lens.for_image(segmentation.width, segmentation.height)

    def camera_viewpoint(self, frame_id: str, stamp_ns: int | None) -> Viewpoint:
        pose, vehicle = self._poses(frame_id, stamp_ns)
        mounting = vehicle[:3, :3].T @ pose[:3, :3]
        pose[:3, :3] = pose[:3, :3] @ frame_rot_camera(
            self._settings.camera_axes, frame_id, mounting
        )
        return self._viewpoint(pose, vehicle, stamp_ns)

    def sonar_viewpoint(self, frame_id: str, view: SonarView, stamp_ns: int) -> Viewpoint:
        pose, vehicle = self._poses(frame_id, stamp_ns)
        pose[:3, :3] = pose[:3, :3] @ frame_rot_sonar(view.axes)
        port_rise = abs(vehicle[:3, 2] @ pose[:3, 1])
        if port_rise > tuning.MIN_BEAM_COSINE and not self._settings.sonar_on_edge:
            raise InputError(
                f"TF stands the fan of '{frame_id}' on edge; check `axes` in the sonar_profile, "
                "or set sonar_on_edge if it is mounted so"
            )
        return self._viewpoint(pose, vehicle, stamp_ns)

    def _poses(self, frame_id: str, stamp_ns: int | None) -> tuple[Floats, Floats]:
        pose = self.odometer.world_tform(frame_id, stamp_ns)
        try:
            return pose, self.odometer.world_tform(self._settings.vehicle_frame, stamp_ns)
        except TransformError as error:
            raise TransformError(f"{error}; or set vehicle_frame") from None

    def _viewpoint(self, pose: Floats, vehicle: Floats, stamp_ns: int | None) -> Viewpoint:
        if stamp_ns is None:
            return Viewpoint(0, pose, vehicle, 0.0)
        # Down is a sensor's own down, unless it is pitched by over 18°: it may be upside down.
        self._hear_down(3 * pose[2, 0] - pose[2, 2])
        return Viewpoint(stamp_ns, pose, vehicle, self.odometer.drift_m(stamp_ns))

    def _hear_down(self, z: float) -> None:
        self._down_z += (z - self._down_z) / 100

    def _sound(self, altitude: Altitude) -> None:
        pose = self.odometer.world_tform(altitude.frame_id, altitude.stamp_ns)
        beam = self.down if altitude.vertical else pose[:3, 0]
        if abs(beam[2]) < tuning.MIN_BEAM_COSINE:
            raise InputError(
                f"altitude is measured along X of '{altitude.frame_id}', which does not point "
                "down; give the altimeter a frame that does"
            )
        if not altitude.vertical:
            self._hear_down(10 * beam[2])
        elif not self._down_z:
            return
        point_m = pose[:3, 3] + (altitude.range_m - tuning.CENTRE_HEIGHT_M) * beam
        self.soundings.add(point_m, self.odometer.drift_m(altitude.stamp_ns))


def frame_rot_camera(axes: str, frame_id: str, vehicle_rot_frame: Floats) -> Floats:
    """Turns forward-port-up coordinates into those of the image's frame."""
    if axes != "auto":
        return FRAME_ROT_CAMERA[axes]
    # A body frame has Y level. An optical frame has X level, and Y too only if it looks down.
    x_rise, y_rise, _ = np.abs(vehicle_rot_frame[2])
    if "optical" not in frame_id.lower() and y_rise < max(x_rise, 0.3):
        raise InputError(
            f"the image's frame '{frame_id}' may not be optical (Z forward, Y down); stamp images "
            "with the optical frame, or set camera_axes to optical, flu or frd"
        )
    return OPTICAL_ROT_CAMERA


def world_rays(lens: Lens, viewpoint: Viewpoint, pixels_xy: Floats) -> Floats:
    return lens.rays(pixels_xy) @ (OPTICAL_ROT_CAMERA @ viewpoint.rotation.T)


def world_pixels(lens: Lens, viewpoint: Viewpoint, points_m: Floats) -> Floats:
    return lens.project(viewpoint.to_sensor(points_m) @ OPTICAL_ROT_CAMERA.T)
