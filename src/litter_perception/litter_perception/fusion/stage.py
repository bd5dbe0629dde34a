"""The fusion stage: segmentations, TF, calibration and altitude in; targets out."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from litter_perception.arrays import Array, Floats
from litter_perception.errors import InputError
from litter_perception.fusion.camera_sightings import sight_frame
from litter_perception.fusion.describe import describe
from litter_perception.fusion.exclusions import contained, exclude
from litter_perception.fusion.fused_mask import relabel
from litter_perception.fusion.labels import LabelTable
from litter_perception.fusion.marks import Ledger, mark_track, restore_marks
from litter_perception.fusion.rig import Rig
from litter_perception.fusion.seabed import seabed_of_targets
from litter_perception.fusion.sensors import ODOMETRY, Clock, Sensor
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.shape import update_shapes
from litter_perception.fusion.sightings import CAMERA
from litter_perception.fusion.sonar_sightings import SeenPing, sight_ping
from litter_perception.fusion.target import Mark, Status, Target, TargetList
from litter_perception.fusion.tracker import Tracker
from litter_perception.fusion.tracks import Tracks, drift_m2
from litter_perception.geometry.altitude import Altitude
from litter_perception.geometry.lens import Lens
from litter_perception.geometry.transforms import Transform, apply, invert
from litter_perception.segmentation import Segmentation
from litter_perception.stamps import NS_PER_S

PING_REACH_NS = NS_PER_S
"""How far in time a ping may be from the keyframe that it ranges."""


class Fusion:
    """Takes time from its inputs alone, so the same inputs always give the same targets.

    A segmentation that cannot be used raises nothing, since it may first wait for its transform.
    The cause becomes its sensor's status in `targets`.
    """

    def __init__(self, settings: FusionSettings, state_path: Path | None = None) -> None:
        self.settings = settings
        self._table = LabelTable.load(settings.label_table)
        self._ledger = Ledger(state_path)
        self._rig = Rig(settings)
        self.transforms = self._rig.transforms
        self._tracker = Tracker(settings, self._table, self._ledger.new_id)
        self._marks_restored = False
        self._sonar_classes: tuple[str, ...] = ()
        self._clock = Clock()
        self._camera = Sensor("camera", settings.camera_time_offset_s, settings)
        self._sonar = Sensor("sonar", settings.sonar_time_offset_s, settings)
        self._pings: deque[tuple[SeenPing, Array]] = deque()

    @property
    def now_ns(self) -> int:
        """The newest stamp that was accepted; 0 before the first."""
        return self._clock.now_ns

    def add_transforms(self, transforms: Iterable[Transform], *, static: bool = False) -> None:
        """Raises for a bad transform, once it has taken all the good ones."""
        errors = []
        for transform in transforms:
            try:
                self.transforms.add(transform, static=static)
            except InputError as error:
                errors.append(error)
        self._follow_odometry()
        self._release(self.now_ns)
        if errors:
            raise errors[0]

    def add_camera_info(self, camera: Lens) -> None:
        self._rig.camera = replace(camera, refractive_index=self.settings.port_refractive_index)

    def add_altitude(self, altitude: Altitude) -> None:
        self._rig.add_altitude(altitude)

    def add_camera(self, segmentation: Segmentation) -> None:
        self._receive(self._camera, segmentation)

    def add_sonar(self, segmentation: Segmentation) -> None:
        self._sonar_classes = segmentation.classes
        self._receive(self._sonar, segmentation)

    def targets(self, stamp_ns: int) -> TargetList:
        """The confirmed targets, as uncertain as they are at that time on the sensors' clock."""
        self._clock.asked_ns = stamp_ns
        self._release(max(stamp_ns, self.now_ns))
        self._tracker.forget(stamp_ns)
        tracks = self._tracker.tracks
        tracks = tracks[tracks["live"] & ~tracks["marked"]]
        with suppress(InputError):  # without the boxes' frames no look is applied, and says so
            boxed = contained(self._rig.volumes(None), tracks["position_m"])
            tracks = tracks[~(boxed & tracks["ranged"])]
        drift = drift_m2(tracks, stamp_ns, self._rig.odometer.travelled_m, self.settings)
        targets = describe(tracks, drift, self._rig.target_tform_map, self._table)
        return TargetList(
            stamp_ns,
            self.settings.target_frame,
            tuple(sorted(targets, key=lambda target: target.id)),
            self._camera.status(stamp_ns),
            self._sonar.status(stamp_ns),
        )

    def history(self) -> tuple[Target, ...]:
        """Every target that was ever confirmed, as it stood when it was last seen.

        One that the camera ever vouched for keeps that handling, so that no false target hides.
        """
        tracks, pose = self._tracker.tracks, self._rig.target_tform_map
        groups: list[tuple[Tracks, Status | None]] = [(tracks[tracks["id"] > 0], None)]
        groups += [
            (one.copy(), "merged" if merged else "lost") for one, merged in self._tracker.retired
        ]
        targets = []
        for group, gone_as in groups:
            group["vouched"] = group["established"][:, CAMERA]
            targets += describe(group, np.zeros(len(group)), pose, self._table, gone_as)
        return tuple(sorted(targets, key=lambda target: target.id))

    def project(self, points_m: Floats, segmentation: Segmentation) -> Floats:
        """Points of `target_frame` as pixels of a camera's frame; NaN where it cannot see them."""
        in_map_m = apply(invert(self._rig.target_tform_map), points_m)
        return self._rig.project(
            in_map_m, segmentation, segmentation.stamp_ns + self._camera.offset_ns
        )

    def relabel(self, segmentation: Segmentation) -> Segmentation:
        """A camera's result in which each target's instance bears the target's label."""
        tracks = self._tracker.tracks
        tracks = tracks[tracks["live"]]
        pixels_xy = np.full((len(tracks), 2), np.nan)
        # The newest pose serves a frame whose own has not arrived yet.
        for stamp_ns in (segmentation.stamp_ns + self._camera.offset_ns, None):
            with suppress(InputError):
                pixels_xy = self._rig.project(tracks["position_m"], segmentation, stamp_ns)
                break
        return relabel(segmentation, tracks, pixels_xy, self._table, self._sonar_classes)

    def mark(self, target_id: int, mark: Mark) -> None:
        """Takes a target off the list for good."""
        mark_track(self._tracker, self._ledger, self._rig, target_id, mark, self.now_ns)

    def reset(self) -> None:
        """Forgets all tracks and marks. Ids carry on."""
        self._tracker.clear()
        self._ledger.save([])

    def problems(self) -> list[str]:
        """What is wrong besides the camera and the sonar."""
        return [
            problem for problem in (self._rig.altitude_problem, self._ledger.problem) if problem
        ]

    def _reset_if_jumped(self, source: str, stamp_ns: int, carried: bool = False) -> None:
        if self._clock.jumped_back(source, stamp_ns, carried):
            self.reset()
            self._clock = Clock()
            self._pings.clear()
            for part in (self._rig, self._camera, self._sonar):
                part.restart()

    def _receive(self, sensor: Sensor, segmentation: Segmentation) -> None:
        self._follow_odometry()
        # With odometry, it alone says when time has jumped, so a straggler cannot wipe the map.
        if segmentation.stamp_ns > 0 and not self._rig.odometer.stamps_ns():
            stamp_ns = segmentation.stamp_ns + sensor.offset_ns
            self._reset_if_jumped(f"the {sensor.name}", stamp_ns, segmentation.carried)
        sensor.receive(segmentation, self._clock)
        self._release(self.now_ns)

    def _follow_odometry(self) -> None:
        if stamps_ns := self._rig.odometer.stamps_ns():
            self._reset_if_jumped(ODOMETRY, stamps_ns[-1])
            self._clock.admit(ODOMETRY, stamps_ns[-1])
            self._rig.odometer.follow()

    def _release(self, now_ns: int) -> None:
        if self.now_ns and not self._marks_restored:
            restore_marks(self._tracker, self._ledger, self._rig, self.now_ns)
            self._marks_restored = True
        self._sonar.release(self._apply_ping, now_ns)
        self._camera.release(self._apply_keyframe, now_ns)

    def _apply_ping(self, segmentation: Segmentation, stamp_ns: int) -> None:
        view = segmentation.sonar
        if view is None:
            raise InputError("its ranges are unknown; give them in the sonar_profile")
        look = self._rig.sonar_look(segmentation.frame_id, view, stamp_ns)
        volumes, seabed = self._rig.volumes(stamp_ns), self._rig.seabed(stamp_ns)
        ping = sight_ping(segmentation, view, look, seabed, self.settings.mounting_error_rad)
        self._pings.append((ping, self._tracker.update(exclude(ping.sightings, volumes))))
        oldest_ns = stamp_ns - self.settings.history_s * NS_PER_S - PING_REACH_NS
        while self._pings[0][0].sightings.look.stamp_ns < oldest_ns:
            self._pings.popleft()

    def _apply_keyframe(self, segmentation: Segmentation, stamp_ns: int) -> None:
        camera = self._rig.camera_for(segmentation)
        look = self._rig.camera_look(segmentation.frame_id, stamp_ns)
        volumes, seabed = self._rig.volumes(stamp_ns), self._rig.seabed(stamp_ns)
        if seabed is None:
            placed_m = self._tracker.placed_positions_m()
            seabed = seabed_of_targets(placed_m, look.origin_m, self.settings.seabed_slope)
        held = [one.region.box for one in segmentation.instances if one.carried]
        if held:
            fresh = tuple(one for one in segmentation.instances if not one.carried)
            segmentation = replace(segmentation, instances=fresh)
        ping, ping_serials = self._ping_near(stamp_ns)
        owners_m = self._tracker.vouched_positions_m(ping_serials)
        frame = sight_frame(segmentation, held, camera, look, ping, owners_m, seabed, self.settings)
        echo_serials = np.append(ping_serials, -1)[frame.sonar_instances]
        serials = self._tracker.update(exclude(frame.sightings, volumes), echo_serials)
        rows = self._tracker.rows_of(serials)
        update_shapes(self._tracker.tracks, rows, segmentation.instances, frame.sightings, camera)

    def _ping_near(self, stamp_ns: int) -> tuple[SeenPing | None, Array]:
        gaps_ns = [abs(ping.sightings.look.stamp_ns - stamp_ns) for ping, _ in self._pings]
        if min(gaps_ns, default=PING_REACH_NS) >= PING_REACH_NS:
            return None, np.empty(0, int)
        return self._pings[int(np.argmin(gaps_ns))]
