"""What calibration needs of a dive: the vehicle's path, camera rays and sonar echoes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation, Slerp

from litter_perception import wiring
from litter_perception.arrays import Array, Floats
from litter_perception.errors import InputError
from litter_perception.fusion.geometry.rig import OPTICAL_ROT_CAMERA, frame_rot_camera
from litter_perception.fusion.stage import Fusion
from litter_perception.geometry.sonar import SonarView, frame_rot_sonar
from litter_perception.geometry.transforms import TransformError
from litter_perception.messages.factory import Message
from litter_perception.node_settings import FusionNodeSettings
from litter_perception.segmentation import Instance, Segmentation
from litter_perception.stamps import NS_PER_S

EDGE_PX = 2
PING_PERIOD_NS = 150_000_000
"""Pings closer than this add memory and no new view."""


class VehiclePath:
    """Poses at any time. Before the first and after the last, the vehicle stands still."""

    def __init__(self, times_s: Floats, odom_tform_vehicle: Floats) -> None:
        self.limits_s = times_s[0], times_s[-1]
        self._rotation = Slerp(times_s, Rotation.from_matrix(odom_tform_vehicle[:, :3, :3]))
        self._position = make_interp_spline(times_s, odom_tform_vehicle[:, :3, 3], k=1)

    def at(self, times_s: Floats) -> tuple[Rotation, Floats]:
        times_s = times_s.clip(*self.limits_s)
        return self._rotation(times_s), self._position(times_s)


@dataclass(frozen=True, eq=False)
class Observations:
    path: VehiclePath
    ray_times_s: Floats
    rays: Floats
    """Towards the centre of each whole mask, in the vehicle's frame."""
    ray_objects: Array
    """The id that the camera stage followed it under."""
    camera_m: Floats
    vehicle_rot_camera: Floats
    """Of `camera_frame`, whatever its axes."""
    camera_frame: str
    ping_times_s: Floats
    views: tuple[SonarView, ...]
    vehicle_tform_sonar: Floats
    """With X forward and Z across the fan, whatever the axes of `sonar_frame`."""
    sonar_frame: str


class Collector:
    """Takes a dive's messages and results in the order of their stamps."""

    def __init__(self, settings: FusionNodeSettings) -> None:
        if settings.rides_on_vehicle:
            raise InputError("calibration needs odometry; set target_frame:= to its frame")
        self._settings, self._fusion = settings, Fusion(settings)
        self._inputs = wiring.FusionInputs(self._fusion, settings)
        self._poses: dict[int, Floats] = {}
        self._sightings: list[tuple[int, int, Floats]] = []
        self._views: dict[int, SonarView] = {}
        self._frame: Segmentation | None = None
        self._sonar_frame = ""

    def add_message(self, role: str, message: Message) -> None:
        self._inputs.feed(role, message)
        if role in ("tf", "pose"):
            frames = self._settings.target_frame, self._settings.vehicle_frame
            with suppress(TransformError):
                for stamp_ns in self._fusion.transforms.stamps_ns(*frames)[-1:]:
                    self._poses[stamp_ns] = self._fusion.transforms.lookup(*frames, None)

    def add_frame(self, result: Segmentation) -> None:
        if self._inputs.lens is None:
            return
        lens = replace(self._inputs.lens, refractive_index=self._settings.port_refractive_index)
        camera, self._frame = lens.for_image(result.width, result.height), result
        for instance in result.litter:
            if not instance.carried and _is_whole(instance, result):
                centre_xy = np.mean(instance.region.pixels(), axis=1)[::-1]
                self._sightings.append((result.stamp_ns, instance.id, camera.rays(centre_xy)))

    def add_ping(self, result: Segmentation) -> None:
        if result.sonar is None:
            raise InputError("the sonar's ranges are unknown; give them in the sonar_profile")
        self._sonar_frame = result.frame_id.lstrip("/")
        if result.stamp_ns >= next(reversed(self._views), 0) + PING_PERIOD_NS:
            self._views[result.stamp_ns] = result.sonar

    def finish(self) -> Observations:
        settings, frame, views = self._settings, self._frame, tuple(self._views.values())
        if len(self._poses) < 2:
            raise InputError(
                f"no odometry from '{settings.vehicle_frame}' to '{settings.target_frame}'"
            )
        if self._inputs.lens is None:
            raise InputError("no usable CameraInfo; check camera_info:=")
        if not (frame and self._sightings and views):
            raise InputError(
                f"the camera saw litter {len(self._sightings)} times and {len(views)} pings "
                "came; calibration needs objects that both sensors see"
            )
        lookup = self._fusion.transforms.lookup
        camera = lookup(settings.vehicle_frame, frame.frame_id, None)
        upright = lookup(settings.target_frame, frame.frame_id, None)[:3, :3]
        frame_rot_flu = frame_rot_camera(settings.camera_axes, frame.frame_id, upright)
        vehicle_rot_optical = camera[:3, :3] @ frame_rot_flu @ OPTICAL_ROT_CAMERA.T
        sonar = lookup(settings.vehicle_frame, self._sonar_frame, None)
        sonar[:3, :3] = sonar[:3, :3] @ frame_rot_sonar(views[-1].axes)

        stamps_ns = sorted(self._poses)

        def seconds(stamps: Sequence[int]) -> Floats:
            return (np.array(stamps) - stamps_ns[0]) / NS_PER_S

        ray_stamps, objects, rays = zip(*self._sightings, strict=True)
        return Observations(
            VehiclePath(seconds(stamps_ns), np.array([self._poses[ns] for ns in stamps_ns])),
            seconds(ray_stamps) + settings.camera_time_offset_s,
            np.array(rays) @ vehicle_rot_optical.T,
            np.array(objects),
            camera[:3, 3],
            camera[:3, :3],
            frame.frame_id.lstrip("/"),
            seconds(list(self._views)) + settings.sonar_time_offset_s,
            views,
            sonar,
            self._sonar_frame,
        )


def _is_whole(instance: Instance, frame: Segmentation) -> bool:
    x, y, width, height = instance.region.box
    return min(x, y, frame.width - x - width, frame.height - y - height) >= EDGE_PX
