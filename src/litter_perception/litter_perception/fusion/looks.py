"""Places a keyframe or a ping in the world, measures it, and hands it to the tracker."""

from collections import deque
from functools import partial

import numpy as np

from litter_perception.errors import InputError
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.fields_of_view import Fan, FieldOfView, Frustum
from litter_perception.fusion.geometry.rig import Rig
from litter_perception.fusion.geometry.seabed import Seabed
from litter_perception.fusion.geometry.viewpoint import Viewpoint
from litter_perception.fusion.measurement.camera import Keyframe, measure_keyframe
from litter_perception.fusion.measurement.ranging import CameraInFan, Pairings, Ranges
from litter_perception.fusion.measurement.sonar import MeasuredPing, measure_ping
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.tracking.track import Track
from litter_perception.fusion.tracking.tracker import Tracker
from litter_perception.segmentation import Segmentation
from litter_perception.stamps import NS_PER_S


class Looks:
    def __init__(self, settings: FusionSettings, rig: Rig, tracker: Tracker) -> None:
        self._settings, self._rig, self._tracker = settings, rig, tracker
        self.pings: deque[tuple[MeasuredPing, list[Track]]] = deque()
        """They wait, with their instances' tracks, to range the keyframes that arrive later."""

    def apply_ping(self, segmentation: Segmentation, stamp_ns: int) -> FieldOfView:
        fan = self.fan(segmentation, stamp_ns)
        seabed = self.seabed(fan.viewpoint) if segmentation.instances else None
        ping = measure_ping(segmentation, fan, seabed, self._settings.mounting_error_rad)
        self.pings.append((ping, self._tracker.add_ping(ping)))
        oldest_ns = stamp_ns - (self._settings.history_s + tuning.PING_REACH_S) * NS_PER_S
        while self.pings[0][0].detections.viewpoint.stamp_ns < oldest_ns:
            self.pings.popleft()
        return fan

    def apply_keyframe(self, segmentation: Segmentation, stamp_ns: int) -> FieldOfView:
        frustum = self.frustum(segmentation, stamp_ns)
        seabed = self.seabed(frustum.viewpoint) if segmentation.instances else None
        keyframe = measure_keyframe(
            segmentation, frustum, seabed, self._settings.mounting_error_rad
        )
        gaps_ns = [abs(ping.detections.viewpoint.stamp_ns - stamp_ns) for ping, _ in self.pings]
        range_by_sonar = None
        if gaps_ns and min(gaps_ns) < tuning.PING_REACH_S * NS_PER_S:
            range_by_sonar = partial(self._pair, keyframe, *self.pings[int(np.argmin(gaps_ns))])
        self._tracker.add_keyframe(keyframe, range_by_sonar, seabed, -self._rig.down)
        return frustum

    def frustum(self, segmentation: Segmentation, stamp_ns: int) -> Frustum:
        lens = self._rig.lens_for(segmentation)
        viewpoint = self._rig.camera_viewpoint(segmentation.frame_id, stamp_ns)
        boxes_px = np.reshape([one.region.box for one in segmentation.instances], (-1, 4))
        volumes = self._rig.volumes(stamp_ns)
        return Frustum(viewpoint, volumes, self._settings.max_range_m, lens, boxes_px)

    def fan(self, segmentation: Segmentation, stamp_ns: int) -> Fan:
        if (view := segmentation.sonar) is None:
            raise InputError("its ranges are unknown; give them in the sonar_profile")
        viewpoint = self._rig.sonar_viewpoint(segmentation.frame_id, view, stamp_ns)
        return Fan(viewpoint, self._rig.volumes(stamp_ns), view.range_limits_m[1], view)

    def seabed(self, viewpoint: Viewpoint) -> Seabed | None:
        points = self._rig.soundings.points(viewpoint.drift_m)
        for track in self._tracker.landmarks(viewpoint.origin_m):
            drifted_m = abs(viewpoint.drift_m - track.estimate.drift_m)
            height_m = float(track.shape.extent_m[2]) if track.shape else track.size_m
            sigma_m = np.hypot(tuning.CENTRE_HEIGHT_M, height_m / 2) + drifted_m / 2
            points.append((track.position_m, sigma_m + np.sqrt(track.estimate.covariance_m2[2, 2])))
        if not points:
            return None
        points_m, sigmas_m = map(np.array, zip(*points, strict=True))
        return Seabed(points_m, sigmas_m, self._settings.seabed_slope)

    def _pair(
        self, keyframe: Keyframe, ping: MeasuredPing, owners: list[Track], expected: Ranges
    ) -> Pairings:
        # Odometry may have jumped since the ping, so its pose is asked for again.
        stamp_ns = ping.detections.viewpoint.stamp_ns
        sonar = self._rig.sonar_viewpoint(ping.frame_id, ping.view, stamp_ns)
        owners_m = np.full((len(owners), 3), np.nan)
        for row, owner in enumerate(owners):
            if owner.estimate.measured:
                owners_m[row] = owner.position_m
        in_fan = CameraInFan(keyframe.silhouettes, expected, ping, sonar)
        return in_fan.pair(owners_m, self._settings.max_range_m)
