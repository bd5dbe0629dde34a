"""Where the vehicle's sensors, its exclusion volumes and the seabed were at any recent stamp."""

from collections import deque

import numpy as np
from scipy.spatial.transform import Rotation

from litter_perception.arrays import Floats
from litter_perception.errors import InputError
from litter_perception.fusion.exclusions import Volume
from litter_perception.fusion.odometry import Odometer
from litter_perception.fusion.seabed import Seabed, Soundings
from litter_perception.fusion.settings import (
    EXCLUSION_FORM,
    MOUNTING_FORM,
    FusionSettings,
    split_line,
)
from litter_perception.fusion.sightings import Look
from litter_perception.fusion.silhouettes import OPTICAL_ROT_CAMERA, frame_rot_camera
from litter_perception.geometry.altitude import Altitude
from litter_perception.geometry.lens import Lens
from litter_perception.geometry.transforms import (
    Transform,
    TransformBuffer,
    TransformError,
    apply,
    invert,
)
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.geometry import SonarView, frame_rot_sonar


class Rig:
    def __init__(self, settings: FusionSettings) -> None:
        self.settings = settings
        self.transforms = TransformBuffer()
        for line in settings.mountings:
            (parent, child), numbers = split_line(line, MOUNTING_FORM)
            quaternion = Rotation.from_euler("xyz", numbers[3:]).as_quat()
            self.transforms.mount(Transform(parent, child, numbers[:3], quaternion))
        self._boxes = [split_line(line, EXCLUSION_FORM) for line in settings.exclusions]
        self.camera: Lens | None = None
        self.restart()

    def restart(self) -> None:
        """Forgets the path and the seabed, for a time that starts anew."""
        settings = self.settings
        self.odometer = Odometer(self.transforms, settings.target_frame, settings.vehicle_frame)
        self._soundings = Soundings(settings.seabed_slope)
        self._altitudes: deque[Altitude] = deque(maxlen=64)
        self.altitude_problem = ""

    @property
    def target_tform_map(self) -> Floats:
        return invert(self.odometer.map_tform_target)

    def add_altitude(self, altitude: Altitude) -> None:
        self._altitudes.append(altitude)

    def seabed(self, stamp_ns: int) -> Seabed | None:
        """To be asked once TF has reached the stamp, so that the altitudes before it have poses."""
        while self._altitudes and self._altitudes[0].stamp_ns <= stamp_ns:
            altitude = self._altitudes.popleft()
            try:
                pose = self.odometer.map_tform(altitude.frame_id, altitude.stamp_ns)
                self._soundings.add(altitude, pose)
                self.altitude_problem = ""
            except InputError as error:
                self.altitude_problem = f"altitude is not used: {error}"
        if len(self._altitudes) == self._altitudes.maxlen:
            self.altitude_problem = "altitude is not used: its stamps are ahead of the sensors'"
        return self._soundings.seabed(stamp_ns)

    def volumes(self, stamp_ns: int | None) -> list[Volume]:
        volumes = []
        for (frame,), numbers in self._boxes:
            box_tform_map = invert(self.odometer.map_tform(frame, stamp_ns))
            box_tform_map[:3, 3] -= numbers[:3]
            volumes.append(Volume(box_tform_map, np.array(numbers[3:]) / 2))
        return volumes

    def camera_for(self, segmentation: Segmentation) -> Lens:
        if self.camera is None:
            raise InputError("no usable CameraInfo has arrived; check camera_info:=")
        return self.camera.for_image(segmentation.width, segmentation.height)

    def camera_look(self, frame_id: str, stamp_ns: int) -> Look:
        return self._look(self._map_tform_camera(frame_id, stamp_ns), stamp_ns)

    def sonar_look(self, frame_id: str, view: SonarView, stamp_ns: int) -> Look:
        pose = self.odometer.map_tform(frame_id, stamp_ns)
        pose[:3, :3] = pose[:3, :3] @ frame_rot_sonar(view.axes)
        return self._look(pose, stamp_ns)

    def project(self, points_m: Floats, segmentation: Segmentation, stamp_ns: int | None) -> Floats:
        camera_tform_map = invert(self._map_tform_camera(segmentation.frame_id, stamp_ns))
        optical_m = apply(camera_tform_map, points_m) @ OPTICAL_ROT_CAMERA.T
        return self.camera_for(segmentation).project(optical_m)

    def _map_tform_camera(self, frame_id: str, stamp_ns: int | None) -> Floats:
        pose = self.odometer.map_tform(frame_id, stamp_ns)
        mounting = self._map_tform_vehicle(stamp_ns)[:3, :3].T @ pose[:3, :3]
        pose[:3, :3] = pose[:3, :3] @ frame_rot_camera(
            self.settings.camera_axes, frame_id, mounting
        )
        return pose

    def _map_tform_vehicle(self, stamp_ns: int | None) -> Floats:
        try:
            return self.odometer.map_tform(self.settings.vehicle_frame, stamp_ns)
        except TransformError as error:
            raise TransformError(f"{error}; or set vehicle_frame") from None

    def _look(self, map_tform_sensor: Floats, stamp_ns: int) -> Look:
        map_tform_vehicle = self._map_tform_vehicle(stamp_ns)
        return Look(stamp_ns, map_tform_sensor, map_tform_vehicle, self.odometer.travelled_m)
