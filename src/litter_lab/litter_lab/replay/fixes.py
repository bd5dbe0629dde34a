"""Pairs each position fix with where odometry had the receiver at that moment."""

import math
from contextlib import suppress

from litter_lab.survey.earth import UNSTATED_SIGMA_M, Fix
from litter_perception.fusion.stage import Fusion
from litter_perception.geometry.transforms import TransformError
from litter_perception.messages.factory import Message, read_time

NO_FIX, COVARIANCE_UNKNOWN = -1, 0
MAX_FIXES = 4000


class FixLog:
    """Thinned evenly as it grows."""

    def __init__(self) -> None:
        self.fixes: list[Fix] = []
        self.received = 0
        self._paired, self._stride = 0, 1

    def add(self, message: Message, fusion: Fusion) -> None:
        """Takes a `NavSatFix`, once the transforms around its stamp have come."""
        self.received += 1
        degrees = message.latitude, message.longitude
        # Drivers without a fix send NaN or zeros, and do not all say so.
        valid = abs(degrees[0]) <= 90 and abs(degrees[1]) <= 360 and any(degrees)
        if message.status.status <= NO_FIX or not valid:
            return
        variance_m2 = max(message.position_covariance[0], message.position_covariance[4])
        stated = message.position_covariance_type != COVARIANCE_UNKNOWN
        sigma_m = (
            math.sqrt(variance_m2) if stated and 0 < variance_m2 < math.inf else UNSTATED_SIGMA_M
        )
        settings, stamp_ns = fusion.settings, read_time(message.header.stamp)
        # An antenna that TF does not know is taken to be at the vehicle's origin.
        for frame in (message.header.frame_id, settings.vehicle_frame):
            if frame.lstrip("/") in ("", settings.target_frame):
                continue
            with suppress(TransformError):
                x_m, y_m = fusion.transforms.lookup(settings.target_frame, frame, stamp_ns)[:2, 3]
                self._keep(Fix(*degrees, sigma_m, x_m, y_m))
                return

    def _keep(self, fix: Fix) -> None:
        if self._paired % self._stride == 0:
            self.fixes.append(fix)
        self._paired += 1
        if len(self.fixes) > MAX_FIXES:
            del self.fixes[1::2]
            self._stride *= 2
