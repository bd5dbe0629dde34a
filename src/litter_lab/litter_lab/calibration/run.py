"""`litter calibrate`: a bag in, a parameter file with the corrections and their residuals out."""

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from litter_lab.calibration.fitting import OFFSET, rotation_of
from litter_lab.calibration.observations import Collector, Observations
from litter_lab.calibration.solve import MAX_SIGMA, Calibration
from litter_lab.recordings.bags import BagReader
from litter_lab.replay.feed import Excerpt, Feed, Rejections, with_progress
from litter_lab.replay.inputs import SENSORS, choose_topics
from litter_lab.segmenting.stages import load_stage
from litter_perception.arrays import Floats
from litter_perception.configuration import CALIBRATION_REPORT, Configuration
from litter_perception.errors import InputError
from litter_perception.fusion.settings import FusionSettings
from litter_perception.geometry.sonar import frame_rot_sonar
from litter_perception.messages.images import read_frame
from litter_perception.messages.pings import read_ping
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import HIGHLIGHTS_MODEL

QUANTITIES = ("roll_deg", "pitch_deg", "yaw_deg", "time_offset_ms")
UNITS = np.array([*np.degrees(np.ones(3)), 1000])


def observe_bag(bag: BagReader, configuration: Configuration, excerpt: Excerpt) -> Observations:
    topics, rejections = choose_topics(bag, configuration), Rejections()
    configuration = configuration.for_camera(topics.get("camera"))
    if missing := [role for role in SENSORS if role not in topics]:
        raise InputError(f"{bag.path} has no {' and no '.join(missing)}, which calibration needs")
    collector = Collector(configuration.fusion)
    camera = load_stage("camera", configuration, sequence=True)
    # Only raw echoes are used, so this works for a sonar that no model knows yet.
    sonar = SonarSegmenter(
        configuration.sonar_segmenter.model_copy(update={"model": HIGHLIGHTS_MODEL})
    )
    feed = Feed(bag, topics, configuration, rejections, excerpt)
    for role, message, *_ in with_progress(feed, feed, "Observing"):
        with rejections.counting(role):
            if role == "camera":
                collector.add_frame(camera(read_frame(message)))
            elif role == "sonar":
                collector.add_ping(sonar(read_ping(message, sonar.profile)))
            else:
                collector.add_message(role, message)
    try:
        return collector.finish()
    except InputError as error:
        causes = [next(iter(causes)) for causes in rejections.counts.values()]
        raise InputError("; ".join([str(error), *causes])) from None


def as_params_file(
    observed: Observations, calibration: Calibration, settings: FusionSettings
) -> str:
    """Mountings of other frames are kept, since this list takes the place of the user's."""
    camera, sonar = calibration.camera.correction, calibration.sonar.correction
    sonar_rotation = observed.vehicle_tform_sonar[:3, :3] @ rotation_of(sonar).as_matrix()
    poses = {
        observed.camera_frame: (
            observed.camera_m,
            rotation_of(camera).as_matrix() @ observed.vehicle_rot_camera,
        ),
        observed.sonar_frame: (
            observed.vehicle_tform_sonar[:3, 3],
            sonar_rotation @ frame_rot_sonar(observed.views[-1].axes).T,
        ),
    }
    fusion = {
        "mountings": [
            *(line for line in settings.mountings if line.split()[1].lstrip("/") not in poses),
            *(f"{settings.vehicle_frame} {frame} {_numbers(*poses[frame])}" for frame in poses),
        ],
        "camera_time_offset_s": round(settings.camera_time_offset_s + float(camera[OFFSET]), 4),
        "sonar_time_offset_s": round(settings.sonar_time_offset_s + float(sonar[OFFSET]), 4),
    }
    sections = {
        "/**/fusion": {"ros__parameters": fusion},
        CALIBRATION_REPORT: {"ros__parameters": _report(calibration)},
    }
    return yaml.safe_dump(sections, sort_keys=False, width=100)


def _numbers(position_m: Floats, rotation: Floats) -> str:
    angles_rad = Rotation.from_matrix(rotation).as_euler("xyz")
    return " ".join(f"{value:.5f}" for value in (*position_m, *angles_rad))


def _report(calibration: Calibration) -> dict[str, object]:
    report: dict[str, object] = {
        "objects": calibration.objects,
        "ray_miss_deg": _before_and_after(np.degrees(calibration.ray_misses_rad)),
        "echo_correlation": _before_and_after(np.array(calibration.echo_correlations)),
    }
    for sensor, estimate in ("camera", calibration.camera), ("sonar", calibration.sonar):
        report[f"{sensor}_change"] = {
            name: f"{value * unit:+.2f} +- {sigma * unit:.2f}"
            + ("" if sigma <= limit else ", too unsure to apply")
            for name, value, sigma, unit, limit in zip(
                QUANTITIES, estimate.values, estimate.sigmas, UNITS, MAX_SIGMA, strict=True
            )
        }
    return report


def _before_and_after(values: Floats) -> dict[str, float]:
    return dict(zip(("before", "after"), values.round(3).tolist(), strict=True))
