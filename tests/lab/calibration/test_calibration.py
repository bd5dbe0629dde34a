import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from litter_lab.calibration.observations import Collector
from litter_lab.calibration.run import as_params_file
from litter_lab.calibration.solve import calibrate
from litter_lab.simulator.courses import BASE_TFORM_SONAR
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.messages import MOUNTINGS, message, schedule
from litter_lab.simulator.settings import DiveSettings
from litter_lab.simulator.true_masks import camera_masks, sonar_masks
from litter_perception.configuration import load_configuration
from litter_perception.errors import InputError
from litter_perception.fusion.stage import Fusion
from litter_perception.node_settings import FusionNodeSettings


def observe(**settings):
    dive = Dive(DiveSettings(camera_hz=2, width=640, height=360, **settings))
    collector = Collector(FusionNodeSettings())
    for event in schedule(dive):
        if event.topic.endswith("compressed"):
            collector.add_frame(camera_masks(dive, event.time_s))
        elif event.topic == "/sonar/image":
            collector.add_ping(sonar_masks(dive, event.time_s))
        else:
            collector.add_message(event.topic.rpartition("/")[2], message(dive, event))
    return collector.finish()


def degrees_between(first, second):
    return np.degrees(Rotation.from_matrix(first[:3, :3].T @ second[:3, :3]).magnitude())


def test_written_file_undoes_five_degrees_and_100_ms(tmp_path):
    error_deg = (3, -3, -3)
    seen = observe(seed=1, mount_error_deg=error_deg, sonar_delay_s=0.1)
    path = tmp_path / "calibration.yaml"
    path.write_text(as_params_file(seen, calibrate(seen), FusionNodeSettings()))

    settings = load_configuration([f"params_file:={path}"]).fusion
    lookup = Fusion(settings).transforms.lookup
    true_sonar = BASE_TFORM_SONAR[:3, :3] @ Rotation.from_euler("xyz", error_deg, True).as_matrix()
    assert degrees_between(lookup("base_link", "sonar", None), true_sonar) < 1
    camera = lookup("base_link", "camera_optical", None)
    assert degrees_between(camera, MOUNTINGS["camera_optical"]) < 1
    offset_s = settings.sonar_time_offset_s - settings.camera_time_offset_s
    assert offset_s == pytest.approx(-0.1, abs=0.02)


def test_too_few_objects_give_no_calibration():
    with pytest.raises(InputError, match="calibration needs 6"):
        calibrate(observe(duration_s=3))
