"""What runs on the vehicle: enhancement, segmentation and fusion, with no ROS import."""

import os

# OpenVINO and NNCF report usage on import unless this is set first.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
