"""The fusion stage: segmentations, TF, calibration and altitude in; targets out."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.errors import InputError
from litter_perception.fusion import tuning
from litter_perception.fusion.clock import ODOMETRY, Clock
from litter_perception.fusion.fused_mask import relabel
from litter_perception.fusion.geometry.fields_of_view import FieldOfView
from litter_perception.fusion.geometry.rig import Rig, world_pixels
from litter_perception.fusion.inbox import Inbox
from litter_perception.fusion.listing import Shortlist
from litter_perception.fusion.looks import Looks
from litter_perception.fusion.memory import Memory
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.target import Action, Decision, Mark, Target, TargetEvent, TargetList
from litter_perception.fusion.tracking import decisions
from litter_perception.fusion.tracking.describe import after_drift
from litter_perception.fusion.tracking.lifecycle import Lifecycle
from litter_perception.fusion.tracking.track import Track
from litter_perception.fusion.tracking.tracker import Tracker
from litter_perception.geometry.altitude import Altitude
from litter_perception.geometry.lens import Lens
from litter_perception.geometry.transforms import Transform
from litter_perception.labels import LabelTable
from litter_perception.segmentation import Segmentation


class Fusion:
    """Takes time from its inputs alone, so the same inputs always give the same targets.

    A segmentation that cannot be used raises nothing, since it may first wait for its transform.
    The cause becomes its sensor's status in `targets`.
    """

    def __init__(
        self, settings: FusionSettings, state_path: Path | None = None, off: Collection[str] = ()
    ) -> None:
        """`off` names the sensors that the vehicle does not use."""
        self.settings = settings
        self.revision = 0
        """Grows with each look and decision."""
        self._clock, self._rig = Clock(), Rig(settings)
        self.transforms = self._rig.transforms
        self._memory = Memory(state_path, settings)
        table = LabelTable.load(settings.label_table)
        self._lifecycle = Lifecycle(settings, table, self._memory.file.new_id)
        self._tracker = Tracker(settings, self._lifecycle)
        self._looks = Looks(settings, self._rig, self._tracker)
        self._camera = Inbox("camera", settings.camera_time_offset_s, settings, off="camera" in off)
        self._sonar = Inbox("sonar", settings.sonar_time_offset_s, settings, off="sonar" in off)
        self._listed, self._rejected = (
            Shortlist(settings.max_tracks),
            Shortlist(settings.max_tracks),
        )
        self._sonar_classes: tuple[str, ...] = ()

    @property
    def now_ns(self) -> int:
        """The newest stamp that was accepted; 0 before the first."""
        return self._clock.now_ns

    @property
    def z_down(self) -> bool:
        """Whether Z of `target_frame` points down, as far as the sensors have shown."""
        return bool(self._rig.down[2] > 0)

    def stamp_at(self, clock_ns: int) -> int:
        """A node's time on the messages' clock. Ask after each message, to keep the two in step."""
        return self._clock.stamp_at(clock_ns)

    def add_transforms(self, transforms: Iterable[Transform], *, static: bool = False) -> None:
        """Raises for a bad transform, once it has taken all the good ones."""
        errors = []
        for transform in transforms:
            try:
                self.transforms.add(transform, static=static)
            except InputError as error:
                errors.append(error)
        self._follow_odometry()
        self._advance(self.now_ns)
        if errors:
            raise errors[0]

    def add_camera_info(self, lens: Lens) -> None:
        self._rig.lens = replace(lens, refractive_index=self.settings.port_refractive_index)

    def add_altitude(self, altitude: Altitude) -> None:
        self._rig.add_altitude(altitude)

    def add_camera(self, segmentation: Segmentation) -> None:
        self._receive(self._camera, segmentation)

    def add_sonar(self, segmentation: Segmentation) -> None:
        self._sonar_classes = segmentation.classes
        self._receive(self._sonar, segmentation)

    def targets(self, stamp_ns: int) -> TargetList:
        """The listed targets, as uncertain as they are at that time on the sensors' clock."""
        self._clock.asked_ns = stamp_ns
        self._advance(max(stamp_ns, self.now_ns))
        lifecycle, here_m = self._lifecycle, self._rig.odometer.position_m
        if self._rig.boxes:
            with suppress(InputError):  # without the boxes' frames no look is applied, and says so
                self._tracker.exclude(self._rig.volumes(None), here_m)
        return TargetList(
            stamp_ns,
            self.settings.target_frame,
            self._as_of(self._listed.choose(lifecycle.listed, here_m, stamp_ns), stamp_ns),
            self._camera.status(stamp_ns),
            self._sonar.status(stamp_ns),
            self._as_of(self._rejected.choose(lifecycle.rejected, here_m, stamp_ns), stamp_ns),
            self._rig.boxes,
        )

    def take_events(self) -> list[TargetEvent]:
        """Every change of a target's fate since the last call."""
        events = list(self._lifecycle.events)
        self._lifecycle.events.clear()
        return events

    def history(self) -> tuple[Target, ...]:
        """Every target that was ever listed, as it stood when it was last seen."""
        return tuple(sorted(self._lifecycle.history(), key=lambda target: target.id))

    def mark(self, target_id: int, mark: Mark) -> Decision:
        """Takes a target off the list."""
        if mark not in get_args(Mark):
            raise InputError(f"the mark is '{mark}'; expected 'collected' or 'ignored'")
        return self.decide(target_id, mark)

    def decide(self, target_id: int, action: Action, label: str = "") -> Decision:
        track = decisions.find_by_id(self._lifecycle, target_id)
        before = self._lifecycle.describe(track)
        self._decide(track, action, label)
        return Decision(self.now_ns, self.settings.target_frame, action, before, label.strip())

    def apply(self, decision: Decision) -> None:
        """Repeats a decision of another run, whose ids were others."""
        track = decisions.find_by_place(self._lifecycle, decision.target)
        self._decide(track, decision.action, decision.label)

    def reset(self, cause: str = "the targets were reset") -> None:
        """Forgets all tracks and decisions. Ids carry on."""
        self._tracker.clear(cause)
        self._memory.forget()
        self.revision += 1

    def save(self) -> None:
        """Writes what has changed to the state file now."""
        self._memory.save(self._lifecycle, self._rig.odometer, self.now_ns, durable=True)

    def problems(self) -> list[str]:
        """What is wrong besides the camera and the sonar."""
        return list(filter(None, (self._rig.altitude_problem, self._memory.file.problem)))

    def project(self, points_m: Floats, segmentation: Segmentation) -> Floats:
        """Points of `target_frame` as pixels of a camera's frame; NaN where it cannot see them."""
        return self._project(points_m, segmentation, segmentation.stamp_ns + self._camera.offset_ns)

    def footprint(self, segmentation: Segmentation, reach_m: float = np.inf) -> Floats | None:
        """The outline of the seabed that a frame or ping shows well enough to find litter on."""
        field: FieldOfView
        try:
            if segmentation.sonar:
                field = self._looks.fan(segmentation, segmentation.stamp_ns + self._sonar.offset_ns)
            else:
                stamp_ns = segmentation.stamp_ns + self._camera.offset_ns
                field = self._looks.frustum(segmentation, stamp_ns)
                reach_m = min(reach_m, tuning.LEGIBLE_M / tuning.LEGIBLE_PX / field.lens.pixel_rad)
        except InputError:
            return None
        seabed = self._looks.seabed(field.viewpoint)
        field = replace(field, reach_m=min(reach_m, field.reach_m))
        return field.footprint_m(seabed) if seabed else None

    def relabel(self, segmentation: Segmentation) -> Segmentation:
        """A camera's result in which each target's instance bears the target's label."""
        nearby = self._lifecycle.store.near(
            self._rig.odometer.position_m, self.settings.max_range_m
        )
        tracks = [track for track in nearby if track in self._lifecycle.listed]
        positions_m = np.reshape([track.position_m for track in tracks], (-1, 3))
        pixels_xy = np.full((len(tracks), 2), np.nan)
        # The newest pose serves a frame whose own has not arrived yet.
        for stamp_ns in (segmentation.stamp_ns + self._camera.offset_ns, None):
            with suppress(InputError):
                pixels_xy = self._project(positions_m, segmentation, stamp_ns)
                break
        return relabel(segmentation, tracks, pixels_xy, self._sonar_classes)

    def _project(self, points_m: Floats, frame: Segmentation, stamp_ns: int | None) -> Floats:
        viewpoint = self._rig.camera_viewpoint(frame.frame_id, stamp_ns)
        return world_pixels(self._rig.lens_for(frame), viewpoint, points_m)

    def _as_of(self, tracks: list[Track], stamp_ns: int) -> tuple[Target, ...]:
        now_m = self._rig.odometer.drift_m(stamp_ns) if tracks else 0.0
        return tuple(
            after_drift(
                self._lifecycle.describe(track), now_m - track.estimate.drift_m, self.settings
            )
            for track in tracks
        )

    def _decide(self, track: Track, action: Action, label: str) -> None:
        decisions.decide(track, action, label, self._lifecycle)
        self.revision += 1
        self.save()

    def _receive(self, inbox: Inbox, segmentation: Segmentation) -> None:
        self._follow_odometry()
        # With odometry, it alone says when time has jumped, so a straggler cannot wipe the map.
        if segmentation.stamp_ns > 0 and not self._rig.odometer.stamps_ns():
            stamp_ns = segmentation.stamp_ns + inbox.offset_ns
            self._restart_if_jumped(f"the {inbox.name}", stamp_ns, segmentation.carried)
        if segmentation.handlings:
            self._lifecycle.stated |= zip(segmentation.classes, segmentation.handlings, strict=True)
        inbox.receive(segmentation, self._clock)
        self._advance(self.now_ns)

    def _follow_odometry(self) -> None:
        if stamps_ns := self._rig.odometer.stamps_ns():
            self._restart_if_jumped(ODOMETRY, stamps_ns[-1])
            self._clock.admit(ODOMETRY, stamps_ns[-1])
            for jump in self._rig.follow():
                self._tracker.follow(jump)

    def _restart_if_jumped(self, source: str, stamp_ns: int, carried: bool = False) -> None:
        if self._clock.jumped_back(source, stamp_ns, carried):
            self.reset("time jumped back")
            self._clock = Clock()
            self._looks.pings.clear()
            for part in (self._rig, self._camera, self._sonar):
                part.restart()

    def _advance(self, now_ns: int) -> None:
        self._lifecycle.now_ns = now_ns
        if self.now_ns:
            self._memory.follow(self._lifecycle, self._rig.odometer, self.now_ns)
        self._rig.sound(now_ns)
        self._tracker.expire(now_ns)
        self._sonar.release(self._apply_ping, now_ns)
        self._camera.release(self._apply_keyframe, now_ns)

    def _apply_ping(self, segmentation: Segmentation, stamp_ns: int) -> None:
        self._sonar.blocked_share = self._looks.apply_ping(segmentation, stamp_ns).blocked_share()
        self.revision += 1

    def _apply_keyframe(self, segmentation: Segmentation, stamp_ns: int) -> None:
        frustum = self._looks.apply_keyframe(segmentation, stamp_ns)
        if segmentation.carried:  # A pilot has pointed something out.
            self.save()
        self._camera.blocked_share, unsure = frustum.blocked_share(), self._tracker.behind_boxes
        remark = (
            f"{unsure} of its finds may be inside an exclusion box; their range is not measured"
        )
        self._camera.remark = remark if unsure else ""
        self.revision += 1
