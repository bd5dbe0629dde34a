"""Carries tracks across a restart of the node."""

from pathlib import Path

import numpy as np

from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.odometer import Odometer
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.state_file import SavedTarget, StateFile
from litter_perception.fusion.tracking.lifecycle import Lifecycle
from litter_perception.fusion.tracking.track import Estimate, Guess, LastSeen, Track
from litter_perception.labels import leader
from litter_perception.stamps import NS_PER_S

HEARTBEAT_S = 60.0
"""The file says this often that the dive goes on, even if nothing has changed."""


class Memory:
    def __init__(self, path: Path | None, settings: FusionSettings) -> None:
        self.file, self._settings = StateFile(path), settings
        self._keeps = path is not None and not settings.rides_on_vehicle
        self._restored = False

    def follow(self, lifecycle: Lifecycle, odometer: Odometer, now_ns: int) -> None:
        """Restores once the time is known, and from then on saves now and then."""
        if not self._restored:
            self._restore(lifecycle, odometer, now_ns)
        period_s = tuning.SAVE_PERIOD_S if lifecycle.changed_ids else HEARTBEAT_S
        if abs(now_ns - self.file.stamp_ns) >= period_s * NS_PER_S:
            self.save(lifecycle, odometer, now_ns)

    def save(
        self, lifecycle: Lifecycle, odometer: Odometer, now_ns: int, *, durable: bool = False
    ) -> None:
        changed_ids, lifecycle.changed_ids = lifecycle.changed_ids, {}
        if not (self._keeps and self._restored):
            return
        tracks = [lifecycle.by_id.get(one) for one in changed_ids]
        kept = [self._saved(track) for track in tracks if track and track.estimate.ranged]
        gone_ids = [one for one in changed_ids if one not in lifecycle.by_id]
        self.file.save(kept, gone_ids, now_ns, odometer.drift_m(now_ns), durable=durable)

    def forget(self) -> None:
        self._restored = True
        self.file.save([], list(self.file.targets), 0, 0.0, durable=True)

    def _restore(self, lifecycle: Lifecycle, odometer: Odometer, now_ns: int) -> None:
        file, settings = self.file, self._settings
        same_dive = -1 <= (now_ns - file.stamp_ns) / NS_PER_S <= settings.mark_lifetime_s
        # The first stamps may be a wrong clock's, so nothing goes before a new target shows.
        if file.targets and not same_dive and not lifecycle.by_id:
            return
        self._restored = True
        # Nobody watched odometry meanwhile, so each target must be known again by its looks.
        rebase_m = odometer.drift_m(now_ns) - file.drift_m - 2 * tuning.STALE_DRIFT_M
        for saved in file.targets.values():
            lifecycle.changed_ids[saved.id] = None
            if self._keeps and same_dive and saved.frame_id == settings.target_frame:
                lifecycle.restore(_track(saved, saved.drift_m + rebase_m))
        self.save(lifecycle, odometer, now_ns)

    def _saved(self, track: Track) -> SavedTarget:
        return SavedTarget(
            id=track.id,
            frame_id=self._settings.target_frame,
            position_m=track.position_m.tolist(),
            size_m=track.camera.size_m or track.size_m,
            stamp_ns=track.last_seen.stamp_ns,
            sigma_m=np.sqrt(track.estimate.covariance_m2.trace() / 3),
            drift_m=track.estimate.drift_m,
            seen_from_m=max(track.camera.farthest_m, track.sonar.farthest_m),
            camera_votes=track.camera.votes,
            sonar_votes=track.sonar.votes,
            kind=leader(track.opinion.kinds),
            handling=track.handling,
            present=track.camera.sure or track.sonar.sure,
            verdicts=track.verdicts,
            pointed_out=track.opinion.pointed_out,
        )


def _track(saved: SavedTarget, drift_m: float) -> Track:
    """Odometry may have started anew, so only hazards and a pilot's finds are listed unseen."""
    position_m, spread_m2 = np.array(saved.position_m), saved.sigma_m**2 * np.eye(3)
    ahead = np.eye(3)[0]
    track = Track(
        saved.stamp_ns,
        Estimate(
            position_m,
            spread_m2,
            spread_m2,
            drift_m,
            ranged=True,
            measured=bool(saved.camera_votes),
        ),
        Guess(position_m, ahead, saved.sigma_m, ranged=True),
        LastSeen(saved.stamp_ns, position_m - saved.seen_from_m * ahead, ahead, np.full(3, np.nan)),
        id=saved.id,
        handling=saved.handling,
        vouched_as=saved.handling,
        verdicts=list(saved.verdicts),
    )
    track.opinion.kinds = {saved.kind: 1.0} if saved.kind else {}
    track.opinion.pointed_out = saved.pointed_out
    held = saved.present and bool(
        saved.handling == "hazard" or track.verdict.mark or saved.pointed_out
    )
    for evidence, votes in ((track.camera, saved.camera_votes), (track.sonar, saved.sonar_votes)):
        if votes:
            evidence.hits, evidence.votes, evidence.size_m = 1, dict(votes), saved.size_m
            evidence.presence, evidence.sure = tuning.CERTAIN * held, held
            evidence.farthest_m = saved.seen_from_m
    return track
