"""What perfect segmenters would publish on a dive, so that fusion can be judged on its own.

Each instance's `id` is its body's.
"""

from collections.abc import Mapping

import cv2
import numpy as np
from scipy import ndimage

from litter_lab.simulator.dive import Dive
from litter_lab.simulator.messages import CAMERA_FRAME, SONAR_FRAME
from litter_perception.arrays import Array
from litter_perception.geometry.sonar import PolarGrid, SonarView
from litter_perception.segmentation import BACKGROUND, Instance, Region, Segmentation

CAMERA_LABELS = {
    "bottle": "plastic",
    "bag": "plastic",
    "standing bottle": "plastic",
    "bucket": "plastic",
    "sheet": "plastic",
    "can": "metal",
    "tire": "rubber",
    "rope": "rope",
    "chain": "chain",
}
SONAR_LABELS = {
    "bottle": "bottle",
    "standing bottle": "standing-bottle",
    "can": "can",
    "tire": "tire",
    "chain": "chain",
}
"""The sonar model has no class for a rope, a bag, a sheet or a bucket."""
_MIN_PIXELS = 12


def camera_masks(
    dive: Dive, time_s: float, labels: Mapping[str, str] = CAMERA_LABELS
) -> Segmentation:
    """`labels` gives the class of each kind of body that is to be masked."""
    ids = dive.camera.ids(dive.scene, dive.world_tform_camera(time_s), time_s)
    return _segmentation(dive, ids, labels, dive.stamp_ns(time_s), CAMERA_FRAME, None)


def sonar_masks(
    dive: Dive, time_s: float, labels: Mapping[str, str] = SONAR_LABELS
) -> Segmentation:
    ping = dive.ping(time_s)
    # Halving averages pairs, so the outer rows and columns lie between two samples.
    view = SonarView(
        PolarGrid(ping.ranges_m, ping.bearings_rad),
        axes="x_forward",
        aperture_rad=ping.aperture_rad,
        echoes=cv2.resize(ping.echoes, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
        range_limits_m=(float(ping.ranges_m[:2].mean()), float(ping.ranges_m[-2:].mean())),
        bearing_limits_rad=(
            float(ping.bearings_rad[:2].mean()),
            float(ping.bearings_rad[-2:].mean()),
        ),
    )
    return _segmentation(dive, ping.ids, labels, dive.ping_stamp_ns(time_s), SONAR_FRAME, view)


def _segmentation(
    dive: Dive,
    ids: Array,
    labels: Mapping[str, str],
    stamp_ns: int,
    frame_id: str,
    view: SonarView | None,
) -> Segmentation:
    classes = (BACKGROUND, *dict.fromkeys(labels.values()))
    instances = []
    for id, window in enumerate(ndimage.find_objects(ids), start=1):
        label = labels.get(dive.scene.body(id).kind)
        if window is None or label is None:
            continue
        region = Region.from_mask(ids[window] == id, window[1].start, window[0].start)
        if region and region.area >= _MIN_PIXELS:
            index = classes.index(label)
            scores = np.eye(len(classes), dtype=np.float32)[index]
            instances.append(Instance(region, index, 1.0, scores, looked_ns=stamp_ns, id=id))
    height, width = ids.shape
    return Segmentation(
        width, height, classes, tuple(instances), stamp_ns=stamp_ns, frame_id=frame_id, sonar=view
    )
